#include "base/prose.h"

#include <string.h>

/* Controls, and the marks that break a line or turn its direction. */
static bool steers(uint32_t code)
{
	return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* 0 unless a harmless character of several bytes begins there. */
static size_t character_size(const uint8_t *at, size_t left)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t size = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
	uint32_t code = *at & 0x7fU >> size;

	if (!size || size > left)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}

	bool is_valid = code >= least[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
	return is_valid && !steers(code) ? size : 0;
}

static bool is_printable(char byte)
{
	return byte >= ' ' && byte <= '~';
}

void prose_add_visible(struct text *out, const char *bytes, size_t size, enum alphabet alphabet)
{
	bool has_lines = alphabet != UNICODE_LINE;

	for (const char *at = bytes, *end = bytes + size; at < end;) {
		size_t good = is_printable(*at) || (has_lines && (*at == '\n' || *at == '\t'));

		if (!good && alphabet != ASCII_LINES)
			good = character_size((const uint8_t *)at, (size_t)(end - at));
		if (good)
			text_add_bytes(out, at, good);
		else if (!has_lines || *at != '\r' || at + 1 == end || at[1] != '\n')
			text_add(out, "\\x%02x", (uint8_t)*at);
		at += good ?: 1;
	}
}

void prose_add_wrapped(struct text *out, const char *words, size_t indent)
{
	const char *all = text_string(out), *line_end = memrchr(all, '\n', out->length);
	size_t column = out->length - (line_end ? (size_t)(line_end + 1 - all) : 0);

	for (bool is_first = true; *(words += strspn(words, " ")); is_first = false) {
		size_t size = strcspn(words, " ");

		if (!is_first && column + 1 + size > PROSE_WIDTH) {
			text_add(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (!is_first) {
			text_add(out, " ");
			column++;
		}
		text_add_bytes(out, words, size);
		column += size;
		words += size;
	}
	text_add(out, "\n");
}

void prose_add_shell_word(struct text *out, const char *word)
{
	static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				       "0123456789_-+=.,:/@%";
	bool needs_escapes = false;

	if (*word && !word[strspn(word, harmless)]) {
		text_add(out, "%s", word);
		return;
	}
	for (const char *at = word; *at; at++)
		needs_escapes |= !is_printable(*at);
	text_add(out, needs_escapes ? "$'" : "'");
	for (const char *at = word; *at; at++) {
		if (needs_escapes && (!is_printable(*at) || *at == '\\' || *at == '\''))
			text_add(out, "\\%03o", (uint8_t)*at);
		else if (*at == '\'')
			text_add(out, "'\\''");
		else
			text_add_bytes(out, at, 1);
	}
	text_add(out, "'");
}
