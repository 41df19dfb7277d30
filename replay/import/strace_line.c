#include "replay/import/strace_line.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "replay/import/formats.h"
#include "replay/import/syscalls.h"

#define SPACE " \t"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS
#define LONGEST_STAMP 256

static const char *after_space(const char *at)
{
	return at + strspn(at, SPACE);
}

/* Where the word before `at` begins, or the group in brackets. */
static const char *word_before(const char *line, const char *at)
{
	const char *end = at;

	while (end > line && strchr(SPACE, end[-1]))
		end--;
	if (end > line && strchr("])>", end[-1]))
		end = memrchr(line,
			      end[-1] == ']'   ? '['
			      : end[-1] == ')' ? '('
					       : '<',
			      (size_t)(end - line))
			      ?: end;
	while (end > line && (end == at || *end != '[') && !strchr(SPACE, end[-1]))
		end--;
	return end;
}

/* A time (-t, -r), the call's number (-n) or the instruction pointer (-i). */
static bool is_own_stamp(const char *word)
{
	if (*word == '[' || starts_with(word, "(+"))
		return strchr("])", word[1 + strspn(word + 1, DIGITS "abcdef?+. ")]);
	return isdigit((unsigned char)*word) && strchr(SPACE, word[strspn(word, DIGITS ":.")]);
}

/* "[pid 7]" or "7", with -Y "7<name>", lies before those. What lies before it is not strace's. */
static void find_pid(const char *text, const char *end, struct strace_line *line)
{
	line->stamp_length = (size_t)(end - text);
	for (const char *word, *next = end; next > text; next = word) {
		word = word_before(text, next);

		const char *digits =
			starts_with(word, "[pid") ? after_space(word + strlen("[pid")) : word;
		size_t length = strspn(digits, DIGITS);
		bool is_day = digits == word && word > text && length <= 2 && next < end &&
			      isalpha((unsigned char)*word_before(text, word));

		if (length && length < 9 && strchr(SPACE "<]", digits[length]) && !is_day) {
			line->pid = (int)strtol(digits, NULL, 10);
			line->stamp_length = (size_t)(word - text);
			return;
		}
		if (!is_own_stamp(word))
			return;
	}
}

static enum strace_kind kind_of(const char **body)
{
	const char *at = *body, *resumed;
	size_t length = strspn(at, NAME_CHARACTERS);

	if (length && !isdigit((unsigned char)*at) && at[length] == '(')
		return STRACE_CALL;
	if (starts_with(at, "<... ") && (resumed = strstr(at, " resumed>"))) {
		*body = resumed + strlen(" resumed>");
		return STRACE_RESUMED;
	}
	if (starts_with(at, "--- SIG") || starts_with(at, "--- stopped by"))
		return STRACE_SIGNAL;
	if (starts_with(at, "+++ exited") || starts_with(at, "+++ killed"))
		return STRACE_EXIT;
	return STRACE_OTHER;
}

/* Behind unknown text, a call has to be more than a word and a parenthesis. */
static bool is_surely_call(const char *at)
{
	char name[CALL_NAME_SIZE];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(at, "("), at);
	return syscall_named(name) || strace_result_in(at) || strace_break_in(at);
}

/* Output that lacks a line end comes in front of strace's next line. */
static bool may_begin(const char *text, const char *at)
{
	return at == text || strchr(SPACE "]|>", at[-1]) || starts_with(at, "perf_event_open(") ||
	       starts_with(at, "ioctl(");
}

struct strace_line strace_line_split(const char *text)
{
	const char *end = text + strnlen(text, LONGEST_STAMP);
	struct strace_line line = { 0 };

	for (const char *at = text; at < end; at++) {
		if (!may_begin(text, at))
			continue;
		line.body = at;
		line.kind = kind_of(&line.body);
		if (line.kind == STRACE_CALL && at > text && !is_surely_call(at))
			line.kind = STRACE_OTHER;
		if (line.kind != STRACE_OTHER) {
			line.name = line.kind == STRACE_RESUMED ? at + strlen("<... ") : NULL;
			find_pid(text, at, &line);
			return line;
		}
	}
	line.body = text;
	/* A mailer may have put the call on a line of its own. */
	if (!*end)
		find_pid(text, end, &line);
	return line;
}

const char *strace_result_in(const char *text)
{
	for (const char *sign = strchr(text, '\0');
	     (sign = memrchr(text, '=', (size_t)(sign - text)));) {
		const char *before = sign, *result = after_space(sign + 1);

		while (before > text && strchr(SPACE, before[-1]))
			before--;
		if (before > text && before < sign && before[-1] == ')' && *result &&
		    strchr(DIGITS "-?", *result))
			return result;
	}
	return NULL;
}

const char *strace_break_in(const char *text)
{
	return ends_with(text, " ...>") ? strrchr(text, '<') : NULL;
}

bool is_strace_line(const char *text)
{
	struct strace_line line = strace_line_split(text);

	if (line.kind == STRACE_CALL)
		return strace_result_in(line.body) || strace_break_in(line.body);
	return line.kind != STRACE_OTHER;
}
