#include "replay/emit/checkpatch.h"

#include <regex.h>
#include <string.h>

#define DECLARATION                                                                                \
	"^\t+((const|static|struct|union|unsigned|volatile) )*(\\w+|struct \\{.*\\}) \\**"         \
	"(\\w+ *[=,;[]|\\(\\*)"

static bool is_declaration(const regex_t *pattern, const char *line)
{
	const char *word = line + strspn(line, "\t");

	return regexec(pattern, line, 0, NULL, 0) == 0 && !starts_with(word, "return ") &&
	       !starts_with(word, "goto ") && !starts_with(word, "else ");
}

/* These accesses are the workload itself, which checkpatch knows only by the other spelling. */
static void add_line(const char *line, struct text *out)
{
	const char *end = line + strcspn(line, "\"");

	for (const char *word; (word = strstr(line, "volatile ")) && word < end;
	     line = word + strlen("volatile"))
		text_add(out, "%.*s__volatile__", (int)(word - line), line);
	text_add(out, "%s\n", line);
}

/* So that it can be searched for. Only a string that has its line to itself may be too long. */
static void add_whole_string(char *line, char **rest, struct text *out)
{
	int tabs = (int)strspn(line, "\t");
	char *part = strchr(line, '"') + 1, *end = strchr(part, '"');

	text_add(out, "%.*s\n%.*s     \"", (int)(part - line) - 2, line, tabs, line);
	for (; !end[1]; end = strchr(part, '"')) {
		text_add(out, "%.*s", (int)(end - part), part);
		part = strchr(strsep(rest, "\n"), '"') + 1;
	}
	if (starts_with(end, "\", "))
		text_add(out, "%.*s\",\n%.*s     %s\n", (int)(end - part), part, tabs, line,
			 end + 3);
	else
		text_add(out, "%s\n", part);
}

void add_for_checkpatch(const char *source, struct text *out)
{
	AUTO_FREE char *copy = format("%s", source);
	const char *declaration = NULL; /* the line before, if it is one */
	regex_t pattern;

	regcomp(&pattern, DECLARATION, REG_EXTENDED | REG_NOSUB);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && rest;) {
		size_t tabs = strspn(line, "\t");
		bool declares = is_declaration(&pattern, line);

		if (declaration && !declares && tabs == strspn(declaration, "\t") &&
		    !strchr(" }", line[tabs]))
			text_add(out, "\n");
		declaration = declares && !ends_with(line, "{") ? line : NULL;
		if (tabs && ends_with(line, "\"") && starts_with(line + tabs, "err"))
			add_whole_string(line, &rest, out);
		else
			add_line(line, out);
	}
	regfree(&pattern);
}
