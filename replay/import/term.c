#include "replay/import/term.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_DEPTH 32

struct parser {
	struct terms *terms;
	enum dialect dialect;
	char *at;
	int depth;
};

static const struct term absent = { .key = "", .bytes = "" };

static bool parse_value(struct parser *parser, struct term *term);

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static void skip_space(struct parser *parser)
{
	for (;;) {
		while (*parser->at == ' ' || *parser->at == '\t')
			parser->at++;
		if (parser->at[0] != '/' || parser->at[1] != '*')
			return;

		char *end = strstr(parser->at + 2, "*/");
		parser->at = end ? end + 2 : strchr(parser->at, '\0');
	}
}

static bool take(struct parser *parser, const char *token)
{
	skip_space(parser);
	if (*parser->at != *token || !starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static struct term *term_new(struct parser *parser)
{
	if (parser->terms->count == MAX_TERMS)
		return NULL;

	struct term *term = &parser->terms->items[parser->terms->count++];
	*term = absent;
	return term;
}

/* With -y, strace says in angle brackets what a descriptor is. A socket's has an arrow. */
static void skip_annotation(struct parser *parser)
{
	int depth = 0;

	if (parser->at[0] != '<' || parser->at[1] == '<')
		return;
	do {
		depth += *parser->at == '<';
		depth -= *parser->at == '>' && parser->at[-1] != '-';
	} while (*++parser->at && depth);
	take(parser, "(deleted)");
}

/* The comment says "Bits 63..38" or "Bits 931..959". */
static unsigned lowest_bit_in(const char *comment)
{
	static const char opening[] = " /* Bits ";
	char *end;

	if (!starts_with(comment, opening))
		return 0;

	unsigned long first = strtoul(comment + strlen(opening), &end, 10);
	unsigned long last = starts_with(end, "..") ? strtoul(end + 2, NULL, 10) : 0;
	return (unsigned)MIN(first, last);
}

static bool parse_atom(struct parser *parser, struct term *term, uint64_t *value)
{
	skip_space(parser);

	char *start = parser->at, *end;
	size_t sign = *start == '-', length = sign + name_length(start + sign);
	int64_t constant = 0;

	parser->at += length;
	if (isdigit((unsigned char)start[sign])) {
		*value = strtoull(start, &end, 0);
		term->lowest_bit = lowest_bit_in(end);
	} else if (parser->dialect == DIALECT_SYZKALLER && *start == 'r') {
		*value = FIRST_MADE_UP + strtoull(start + 1, &end, 10) % MADE_UP_RANGE;
		term->is_resource = true;
	} else {
		term->has_unknown_name |= !constant_named(start, length, &constant);
		*value = (uint64_t)constant;
		end = length > sign ? parser->at : NULL;
	}

	bool is_whole = end == parser->at;
	skip_annotation(parser);
	return is_whole;
}

/* Flags and shifted fields, or the sums and quotients of syzkaller's resources and addresses. */
static bool parse_number(struct parser *parser, struct term *term)
{
	uint64_t part, operand;

	term->kind = TERM_NUMBER;
	do {
		if (!parse_atom(parser, term, &part))
			return false;
		while (take(parser, "<<")) {
			if (!parse_atom(parser, term, &operand))
				return false;
			part <<= operand % 64;
		}
		term->number |= (int64_t)part;
	} while (take(parser, "|"));
	while (parser->dialect == DIALECT_SYZKALLER &&
	       (take(parser, "/") || take(parser, "+") || take(parser, "-")))
		if (!parse_atom(parser, term, &operand))
			return false;
	return true;
}

static char take_digits(struct parser *parser, int most, int base)
{
	char digits[4] = "", *end;

	memcpy(digits, parser->at, strnlen(parser->at, (size_t)most));

	char byte = (char)strtol(digits, &end, base);
	parser->at += MAX(end - digits, *parser->at != '\0');
	return byte;
}

static char take_escaped(struct parser *parser)
{
	static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";

	if (isdigit((unsigned char)*parser->at))
		return take_digits(parser, 3, 8);

	char letter = *parser->at++;
	const char *known = strchr(letters, letter);
	if (letter == 'x')
		return take_digits(parser, 2, 16);
	return (char)(known ? meanings[known - letters] : letter);
}

/* Decodes in place, over the opening quote. syzkaller's double quotes hold hexadecimal. */
static bool parse_string(struct parser *parser, struct term *term)
{
	char *start = parser->at++, *end = start, quote = *start;

	while (*parser->at && *parser->at != quote) {
		if (parser->dialect == DIALECT_SYZKALLER && quote == '"') {
			*end++ = take_digits(parser, 2, 16);
		} else {
			char letter = *parser->at++;

			*end++ = (char)(letter == '\\' && *parser->at ? take_escaped(parser)
								      : letter);
		}
	}
	if (!*parser->at)
		return false;
	parser->at++;
	*end = '\0';
	term->kind = TERM_STRING;
	term->bytes = start;
	term->size = (size_t)(end - start);
	term->is_cut = take(parser, "...");
	if (!term->is_cut && take(parser, "/")) {
		term->zeroes = MAX(strtoull(parser->at, NULL, 0), term->size) - term->size;
		parser->at += name_length(parser->at);
	}
	return true;
}

static bool parse_item(struct parser *parser, struct term *term)
{
	bool is_option = take(parser, "@");
	char *key = parser->at, *end = key + name_length(key);

	if (end > key && end[0] == '=' && end[1] != '>') {
		*end = '\0';
		term->key = key;
		parser->at = end + 1;
	} else if (is_option) {
		/* An option at its default. The key moves over the "@" to make room for a NUL. */
		term->key = memmove(key - 1, key, (size_t)(end - key));
		end[-1] = '\0';
		term->kind = TERM_LIST;
		parser->at = end;
		return true;
	}

	/* After an arrow comes what the kernel wrote back. */
	struct term written_back = absent;
	return parse_value(parser, term) &&
	       (!take(parser, "=>") || parse_value(parser, &written_back));
}

static bool parse_list(struct parser *parser, struct term *list, const char *closer)
{
	list->kind = TERM_LIST;
	for (struct term **link = &list->first; !take(parser, closer); link = &(*link)->next) {
		if (!*parser->at)
			return *closer == ')';
		if (!(*link = term_new(parser)) || !parse_item(parser, *link))
			return false;
		take(parser, ",");
	}
	return true;
}

/* "&(ADDRESS/SIZE)=VALUE", where the size and a value at its default are left out. */
static bool parse_pointer(struct parser *parser, struct term *term)
{
	struct term address = absent, *target = term_new(parser);

	if (!target ||
	    !(take(parser, "AUTO") ||
	      (take(parser, "(") && parse_number(parser, &address) && take(parser, ")"))))
		return false;
	if (take(parser, "=") && !take(parser, "nil") && !parse_item(parser, target))
		return false;
	term->kind = TERM_LIST;
	term->number = address.number;
	if (target->kind == TERM_NUMBER) {
		term->first = target;
	} else if (target->kind != TERM_ABSENT) {
		*term = *target;
		term->number = address.number;
	}
	return true;
}

static bool parse_unnested(struct parser *parser, struct term *term)
{
	if (take(parser, "<")) {
		struct term resource = absent;
		bool parsed = parse_number(parser, &resource) && take(parser, "=>") &&
			      parse_value(parser, term);

		term->defines = resource.number;
		return parsed;
	}
	if (take(parser, "{"))
		return parse_list(parser, term, "}");
	if (take(parser, "["))
		return parse_list(parser, term, "]");
	if (take(parser, "&"))
		return parse_pointer(parser, term);
	if (take(parser, "...") || take(parser, "???")) {
		term->kind = TERM_ELLIPSIS;
		return true;
	}
	if (*parser->at == '@')
		return parse_item(parser, term);
	if (*parser->at == '"' || *parser->at == '\'')
		return parse_string(parser, term);
	return parse_number(parser, term);
}

static bool parse_value(struct parser *parser, struct term *term)
{
	bool parsed = ++parser->depth < MAX_DEPTH && parse_unnested(parser, term);

	parser->depth--;
	return parsed;
}

const struct term *terms_parse(struct terms *terms, char *text, enum dialect dialect)
{
	struct parser parser = { .terms = terms, .dialect = dialect, .at = text };

	terms->count = 1;
	terms->items[0] = absent;
	return parse_list(&parser, terms->items, ")") ? terms->items : NULL;
}

const struct term *term_at(const struct term *list, size_t index)
{
	const struct term *term = list->first;

	while (term && index--)
		term = term->next;
	return term ?: &absent;
}

const struct term *term_field(const struct term *list, const char *key, size_t index)
{
	for (const struct term *term = list->first; term; term = term->next)
		if (is_named(term->key, key))
			return term;
	return *term_at(list, index)->key ? &absent : term_at(list, index);
}

size_t term_count(const struct term *list)
{
	size_t count = 0;

	for (const struct term *term = list->first; term; term = term->next)
		count++;
	return count;
}
