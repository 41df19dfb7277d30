#include "vm/klog.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define SPECIAL "*?[\\" /* in a pattern */

enum {
	LONGEST_TIMESTAMP = 24,
	FRACTION_DIGITS = 6,
};

bool klog_matches(const char *text, const char *pattern)
{
	/* Each line meets whole tables of patterns, and fnmatch() is slow to start. */
	if (*pattern != *text && !strchr(SPECIAL, *pattern))
		return false;

	const char *first = pattern + strspn(pattern, "*?");
	return memmem(text, strlen(text), first, strcspn(first, SPECIAL)) &&
	       fnmatch(pattern, text, 0) == 0;
}

bool klog_matches_any(const char *text, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (klog_matches(text, patterns[i]))
			return true;
	return false;
}

bool klog_is_timestamp(const char *at, size_t length)
{
	char stamp[LONGEST_TIMESTAMP + 1] = "";

	memcpy(stamp, at, MIN(length, (size_t)LONGEST_TIMESTAMP));

	const char *point = stamp + 1 + strspn(stamp + 1, " " DIGITS);
	return *point == '.' && strspn(point + 1, DIGITS) == FRACTION_DIGITS &&
	       point[1 + FRACTION_DIGITS] == ']';
}

const char *klog_read_caller(const char *at, char caller[CALLER_SIZE])
{
	if (*at != '[')
		return NULL;
	at += 1 + strspn(at + 1, " ");
	if (*at != 'T' && *at != 'C')
		return NULL;

	size_t length = 1 + strspn(at + 1, DIGITS);
	if (length == 1 || at[length] != ']')
		return NULL;
	snprintf(caller, CALLER_SIZE, "%.*s", (int)length, at);
	return at + length + 1;
}

/* Skips "<4>", "[   12.345678]" and "[  T123]". */
static const char *after_prefixes(const char *line, char caller[CALLER_SIZE])
{
	for (;;) {
		line += strspn(line, " ");

		const char *rest = klog_read_caller(line, caller);
		if (!rest && (*line == '<' || *line == '[')) {
			const char *end = line + 1 + strspn(line + 1, " ." DIGITS);

			rest = *end == (*line == '<' ? '>' : ']') ? end + 1 : NULL;
		}
		if (!rest)
			return line;
		line = rest;
	}
}

static void copy_line(struct klog_reader *reader)
{
	size_t length = 0;

	reader->start = reader->position;
	while (reader->position < reader->length) {
		char byte = reader->text[reader->position];

		if (byte == '[' && length &&
		    klog_is_timestamp(reader->text + reader->position,
				      reader->length - reader->position))
			break;
		reader->position++;
		if (byte == '\n')
			break;
		if (byte != '\r' && length < sizeof(reader->line) - 1)
			reader->line[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : ' ');
	}
	reader->line[length] = '\0';
}

bool klog_next_line(struct klog_reader *reader)
{
	while (reader->position < reader->length) {
		copy_line(reader);
		reader->caller[0] = '\0';

		const char *content = after_prefixes(reader->line, reader->caller);
		if (*content) {
			memmove(reader->line, content, strlen(content) + 1);
			return true;
		}
	}
	return false;
}
