#include "replay/import/strace_line.h"

#include <ctype.h>
#include <stdlib.h>

#include "replay/import/formats.h"

#define SPACE " \t"
#define DIGITS "0123456789"

static const char *after_space(const char *at)
{
	return at + strspn(at, SPACE);
}

/* With -Y, the task's name follows in angle brackets. */
static const char *after_pid(const char *at, int *pid)
{
	char *end;
	long number = strtol(at, &end, 10);

	*pid = number > 0 && number < FIRST_MADE_UP ? (int)number : 0;
	return *end == '<' && strchr(end, '>') ? strchr(end, '>') + 1 : end;
}

/* Times (-t, -r), the call's number (-n) and the instruction pointer (-i). */
static const char *after_stamps(const char *at)
{
	for (;;) {
		size_t length = 0;

		at = after_space(at);
		if (isdigit((unsigned char)*at))
			length = strspn(at, DIGITS ":.");
		else if (*at == '[' || starts_with(at, "(+"))
			length = 2 + strspn(at + 1, DIGITS "abcdef?+. ");
		if (!length || !at[length - 1] || (at[length] != ' ' && at[length] != '\t'))
			return at;
		at += length;
	}
}

static enum strace_kind kind_of(const char **body)
{
	const char *at = *body, *resumed;
	size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz_" DIGITS);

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

static struct strace_line split_at(const char *at)
{
	struct strace_line line = { 0 };
	size_t digits = strspn(at, DIGITS);

	if (starts_with(at, "[pid")) {
		at = after_pid(at + strlen("[pid"), &line.pid);
		at += *at == ']';
	} else if (digits && digits < 9 && at[digits] && strchr(SPACE "<", at[digits])) {
		at = after_pid(at, &line.pid);
	}
	line.body = after_stamps(at);
	if (starts_with(line.body, "<... "))
		line.name = line.body + strlen("<... ");
	line.kind = kind_of(&line.body);
	return line;
}

/* Output that lacks a line end comes in front of strace's next line. */
struct strace_line strace_line_split(const char *text)
{
	static const char *const landmarks[] = { "[pid ", "perf_event_open(", "ioctl(" };
	struct strace_line line = split_at(text);
	const char *end = line.kind == STRACE_CALL ? strchr(line.body, '(') : NULL;

	if (line.kind != STRACE_OTHER && (!end || line.body != text))
		return line;
	for_each_in_array(landmark, landmarks) {
		const char *start =
			end ? memmem(text, (size_t)(end + 1 - text), *landmark, strlen(*landmark))
			    : strstr(text, *landmark);

		if (start && (**landmark == '[' || strace_result_in(start)))
			return split_at(start);
	}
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
