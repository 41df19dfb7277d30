#include "vm/klog_prefix.h"

#include <stdio.h>
#include <string.h>

#include "vm/klog.h"

#define DIGITS "0123456789"
#define SPACES " \t"

enum {
	LONGEST_STAMP = 48,
	LONGEST_LINE = 1200, /* the kernel prints up to 1,024 bytes */
	LONGEST_SYSLOG_PREFIX = 120,
};

/* Each of these returns what follows the prefix, or NULL if the line does not start with one. */

static const char *after_word(const char *at)
{
	at += strcspn(at, SPACES);
	return at + strspn(at, SPACES);
}

/* "4,1234,5678901,-,caller=T12;" from /dev/kmsg or an extended netconsole. */
static const char *after_record_header(const char *at, char caller[CALLER_SIZE])
{
	size_t length = strcspn(at, "; ");

	if (at[length] != ';' || !klog_matches(at, "[0-9]*,[0-9]*,[0-9]*,*;*"))
		return NULL;

	const char *field = memmem(at, length, "caller=", strlen("caller="));
	if (field) {
		field += strlen("caller=");
		snprintf(caller, CALLER_SIZE, "%.*s", (int)strspn(field, "TC" DIGITS), field);
	}
	return at + length + 1;
}

/* "<4>" from dmesg -r. */
static const char *after_level(const char *at)
{
	size_t digits = *at == '<' ? strspn(at + 1, DIGITS) : 0;

	return digits && at[1 + digits] == '>' ? at + digits + 2 : NULL;
}

/* "kern  :warn  : " from dmesg -x. */
static const char *after_level_name(const char *at)
{
	if (!starts_with(at, "kern"))
		return NULL;
	at += strlen("kern");
	at += strspn(at, " ");
	if (*at != ':')
		return NULL;
	at += 1 + strspn(at + 1, " abcdefghijklmnopqrstuvwxyz");
	return *at == ':' ? at + 1 : NULL;
}

/* A time in brackets, in any of dmesg's styles, or an old kernel's "[<ffffffff81000000>]". */
static const char *after_brackets(const char *at)
{
	size_t length = *at == '[' ? strcspn(at, "]") : 0;

	return at[length] == ']' && length <= LONGEST_STAMP && strcspn(at, DIGITS) < length
		       ? at + length + 1
		       : NULL;
}

/* "DATE HOST kernel: ". In a message that has "kernel: ", another colon comes first. */
static const char *after_syslog_tag(const char *at)
{
	const char *colon = memmem(at, strnlen(at, LONGEST_SYSLOG_PREFIX), ": ", 2);
	size_t tag = strlen("kernel");

	if (!colon && ends_with(at, "kernel:"))
		colon = strrchr(at, ':');
	if (!colon || (size_t)(colon - at) < tag || !starts_with(colon - tag, "kernel"))
		return NULL;
	return colon - tag == at || *(colon - tag - 1) == ' ' ? colon + 1 : NULL;
}

/* A date with no tag: dmesg --time-format iso, or syslog with a netconsole sender's address. */
static const char *after_date(const char *at)
{
	if (klog_matches(at, "[A-Z][a-z][a-z] [ 0-9][0-9] [0-9][0-9]:[0-9][0-9]:*"))
		return after_word(after_word(at + strlen("Jan 31 ")));
	if (!klog_matches(at, "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]T[0-9]*"))
		return NULL;

	bool is_from_dmesg = at[strcspn(at, ", ")] == ',';
	return is_from_dmesg ? after_word(at) : after_word(after_word(at));
}

/* Syslog and /dev/kmsg spell a tab out. */
static size_t space_length(const char *at)
{
	if (*at == ' ' || *at == '\t')
		return 1;
	return starts_with(at, "#011") || starts_with(at, "\\x09") ? 4 : 0;
}

static const char *after_quoting(const char *at)
{
	size_t length = *at == '>' || *at == '|' ? 1 : space_length(at);

	return length ? at + length : NULL;
}

static const char *after_prefix(const char *at, char caller[CALLER_SIZE])
{
	static const char *(*const others[])(const char *) = {
		after_level, after_level_name, after_brackets, after_syslog_tag, after_date,
	};
	const char *rest = after_quoting(at) ?: klog_read_caller(at, caller);

	for_each_in_array(other, others)
		rest = rest ?: (*other)(at);
	return rest ?: after_record_header(at, caller);
}

void klog_add_without_prefixes(struct text *out, const char *line)
{
	char start[LONGEST_LINE], caller[CALLER_SIZE] = "";
	const char *at = start;

	snprintf(start, sizeof(start), "%s", line);
	for (const char *rest; (rest = after_prefix(at, caller));)
		at = rest;
	if (!*at)
		return;
	if (*caller)
		text_add(out, "[%6s] ", caller);
	for (size_t length; *at; at += MAX(length, (size_t)1)) {
		length = space_length(at);
		*text_extend(out, 1) = (char)(length ? ' ' : *at < ' ' || *at > '~' ? '.' : *at);
	}
	while (out->data[out->length - 1] == ' ')
		text_truncate(out, out->length - 1);
	text_add(out, "\n");
}
