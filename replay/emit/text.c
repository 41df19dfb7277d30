#include "replay/emit/text.h"

#include <string.h>

enum {
	TAB = 8,
	CODE_WIDTH = 100,
	SHORTEST_START = 10,
	SHORTEST_REST = 20,
	COMMENT_WIDTH = 97,
	LONGEST_LOOP = 6, /* lines */
};

const char *phrase(struct emitter *emitter, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	char *string = format_list(pattern, arguments);
	va_end(arguments);
	return *vector_add(&emitter->strings) = string;
}

const char *phrase_from(struct emitter *emitter, struct text *text)
{
	const char *string = phrase(emitter, "%s", text_string(text));

	text_free(text);
	return string;
}

const char *quoted(struct emitter *emitter, const char *foreign)
{
	struct text text = { 0 };

	for (const unsigned char *at = (const unsigned char *)foreign; *at; at++) {
		bool is_plain = *at >= ' ' && *at <= '~' && !strchr("\"\\?", *at);

		text_add(&text, is_plain ? "%c" : "\\%03o", *at);
	}
	return phrase_from(emitter, &text);
}

/* How good a place the space at `at` is to fold a line; 0 if it is none. */
static int fold_merit(const char *at, int depth)
{
	static const char *const after[] = { " -", " +", " |", " <", " >", "!=", "==", "&&" };

	if (at[-1] == ',')
		return 1000 - 20 * depth + (int)ARRAY_SIZE(after);
	for (int i = 0; i < (int)ARRAY_SIZE(after); i++)
		if (strncmp(at - 2, after[i], 2) == 0)
			return 1000 - 20 * depth + MAX(i, 2);
	return 0;
}

/* Alone on a line, checkpatch.pl takes them for two statements. */
static bool is_two_names(const char *rest)
{
	return strchr(rest, ',') && strchr(rest, ',') == strrchr(rest, ',') &&
	       !strpbrk(rest, ")}") && ends_with(rest, ";");
}

/* The best space within `room`, or else the first one past it. NULL if there is none. */
static const char *find_fold(const char *line, size_t room)
{
	const char *best = NULL;
	int depth = 0, best_merit = 1;
	bool in_string = false;

	for (const char *at = line; *at && (!best || at <= line + room); at++) {
		in_string ^= *at == '"';
		if (best && strnlen(at, SHORTEST_REST) < SHORTEST_REST)
			break;
		if (in_string)
			continue;
		depth += (*at == '(') - (*at == ')');
		if (*at == ' ' && at >= line + SHORTEST_START && !is_two_names(at) &&
		    fold_merit(at, depth) >= best_merit) {
			best_merit = fold_merit(at, depth);
			best = at;
		}
	}
	return best;
}

static void fold_line(const char *line, struct text *out)
{
	int tabs = (int)strspn(line, "\t");
	const char *rest = line + tabs, *fold;
	size_t room = CODE_WIDTH - TAB * (size_t)tabs;

	text_add(out, "%.*s", tabs, line);
	while (strnlen(rest, room + 1) > room && (fold = find_fold(rest, room))) {
		text_add(out, "%.*s\n%.*s%s", (int)(fold - rest), rest, tabs, line,
			 tabs ? "     " : "\t");
		room = CODE_WIDTH - (tabs ? TAB * (size_t)tabs + 5 : TAB);
		rest = fold + 1;
	}
	text_add(out, "%s\n", rest);
}

void fold_lines(const char *code, struct text *out)
{
	while (*code) {
		size_t length = strcspn(code, "\n");
		AUTO_FREE char *line = format("%.*s", (int)length, code);

		fold_line(line, out);
		code += length + (code[length] == '\n');
	}
}

/* How often the code begins with the same `*length` bytes of a function's own statements. */
static size_t repeats_at(const char *code, size_t *length)
{
	*length = 0;
	for (int lines = 0; lines < LONGEST_LOOP; lines++) {
		const char *line = code + *length, *end = strchr(line, '\n');
		size_t times = 1;

		if (!end ||
		    (end == line ? !lines : line[0] != '\t' || line[1] == '\t' || end[-1] != ';'))
			break;
		*length = (size_t)(end + 1 - code);
		while (strncmp(code, code + times * *length, *length) == 0)
			times++;
		if (times > 2)
			return times;
	}
	*length = strcspn(code, "\n");
	*length += code[*length] == '\n';
	return 1;
}

void roll_into_loops(const char *code, struct text *out)
{
	for (size_t length, times; *code; code += times * length) {
		times = repeats_at(code, &length);
		if (times == 1) {
			text_add_bytes(out, code, length);
			continue;
		}

		bool is_block = strcspn(code, "\n") + 1 < length;
		say(out, "\tfor (int i = 0; i < %zu; i++)%s", times, is_block ? " {" : "");
		for (const char *line = code; line < code + length; line = strchr(line, '\n') + 1)
			if (*line != '\n')
				say(out, "\t%.*s", (int)strcspn(line, "\n"), line);
		if (is_block)
			say(out, "\t}");
	}
}

void say(struct text *out, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	text_add_list(out, pattern, arguments);
	va_end(arguments);
	text_add(out, "\n");
}

void say_blank(struct text *out)
{
	const char *end = text_string(out) + out->length - MIN(out->length, 2);

	if (out->length && strcmp(end, "\n\n") != 0 && strcmp(end, "{\n") != 0)
		text_add(out, "\n");
}

void say_comment(struct text *out, const char *foreign)
{
	AUTO(text) plain = { 0 };

	text_add_plain(&plain, foreign);
	for (const char *rest = text_string(&plain); *rest; rest += strspn(rest, " ")) {
		size_t length = strlen(rest);
		const char *space =
			length > COMMENT_WIDTH ? memrchr(rest, ' ', COMMENT_WIDTH) : NULL;

		length = space ? (size_t)(space - rest) : length;
		text_add(out, " * %.*s\n", (int)length, rest);
		rest += length;
	}
}
