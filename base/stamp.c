#include "base/stamp.h"

#include <ctype.h>
#include <string.h>

enum {
	LONGEST_GROUP = 48, /* in brackets */
	HAS_DIGIT = 0x100,
};

static const char *after_space(const char *at)
{
	return at + strspn(at, " \t");
}

/* Takes a run of letters and digits, a group in brackets or one sign, and returns its kind. */
static int take_token(const char **text)
{
	const char *start = *text, *end = start;
	int kind = isalnum((unsigned char)*start) ? 'a' : (unsigned char)*start;

	while (isalnum((unsigned char)*end))
		end++;
	if (kind == '[')
		end = memchr(start, ']', strnlen(start, LONGEST_GROUP)) ?: start;
	end += kind != 'a';
	for (; *text < end; ++*text)
		kind |= isdigit((unsigned char)**text) ? HAS_DIGIT : 0;
	return kind;
}

struct stamp_match stamp_match(const char *stamp, const char *line)
{
	const char *rest = line = after_space(line);

	for (stamp = after_space(stamp); *stamp; stamp = after_space(stamp)) {
		if (!*line || take_token(&stamp) != take_token(&line))
			return (struct stamp_match){ rest, false };
		if (!*line || after_space(line) > line)
			rest = line = after_space(line);
	}
	return (struct stamp_match){ line, true };
}
