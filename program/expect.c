#include "program/expect.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/intern.h"
#include "program/claim_parse.h"

#define PIN '#' /* which no line has, since it begins a comment */

enum {
	MAX_EXPECTS = 100,
	LONGEST_EXPECT = 200, /* so that a key holds it */
};

/* "r4" or "t1", with a value's name to follow. */
static bool begins_reference(const char *line, const char *at)
{
	return (*at == 'r' || *at == 't') && isdigit((unsigned char)at[1]) &&
	       (at == line || !strchr(VALUE_LETTERS, at[-1]));
}

/* False if there are no more. */
static bool pin(struct program *program, struct op *op)
{
	unsigned highest = 0;

	for_each(other, program)
		highest = MAX(highest, other->pin);
	op->pin = op->pin ?: (uint8_t)(highest + 1);
	return op->pin;
}

static bool add_pinned(struct program *program, const char *line, struct text *out)
{
	for (const char *at = line; *at; at++) {
		text_add(out, "%c", *at == '\t' ? ' ' : *at);
		if (!begins_reference(line, at))
			continue;

		char *end;
		size_t number = strtoul(at + 1, &end, 10);
		if (*at == 't' && !number)
			continue;

		struct op *op =
			&program->items[*at == 't' ? program_birth(program, number) : number];
		if (!pin(program, op))
			return false;
		text_add(out, "%c%d", PIN, op->pin);
		at = end - 1;
	}
	return true;
}

bool program_add_expect(struct program *program, const char *line, struct text *why)
{
	AUTO(text) pinned = { 0 };
	struct claim claim;
	size_t count = 0;

	for (const char *at = program->expects; at && (at = strchr(at, '\n')); at++)
		count++;
	if (count == MAX_EXPECTS || strlen(line) > LONGEST_EXPECT)
		text_add(why, "a program has at most %d expect lines, of %d characters",
			 MAX_EXPECTS, LONGEST_EXPECT);
	else if (claim_parse(&claim, line, program, why) && !add_pinned(program, line, &pinned))
		text_add(why, "the expect lines name more than %d operations", UINT8_MAX);
	if (why->length)
		return false;
	if (!program->check[0])
		snprintf(program->check, sizeof(program->check), EXPECT_ORACLE);
	program->expects = intern("%s%s\n", program->expects ?: "", text_string(&pinned));
	return true;
}

static const struct op *op_pinned(const struct program *program, unsigned long pin)
{
	for_each(op, program)
		if (op->pin == pin)
			return op;
	return NULL;
}

/* With each operation's place, or else its name. False if one is gone. */
static bool render(const struct program *program, const char *line, bool by_name, struct text *out)
{
	for (const char *at = line; *at; at++) {
		if (at[1] != PIN) {
			text_add_bytes(out, at, 1);
			continue;
		}

		char *end;
		const struct op *op = op_pinned(program, strtoul(at + 2, &end, 10));
		if (!op)
			return false;
		if (by_name)
			text_add(out, "%s", op_spec(op)->name);
		else
			text_add(out, "%c%ld", *at, *at == 't' ? op->arg[0] : op - program->items);
		at = end - 1;
	}
	return *line;
}

void program_print_expects(const struct program *program, struct text *out)
{
	for_each_part(line, program->expects ?: "", "\n") {
		AUTO(text) text = { 0 };

		if (render(program, line, false, &text))
			text_add(out, "expect %s\n", text.data);
	}
}

/* The complaint has no number of an operation in it, so that it outlasts minimizing. */
static bool claim_of(const struct program *program, const char *line, struct claim *claim)
{
	AUTO(text) text = { 0 }, named = { 0 }, ignored = { 0 };

	if (!render(program, line, false, &text) || !render(program, line, true, &named) ||
	    !claim_parse(claim, text.data, program, &ignored))
		return false;
	claim->oracle = EXPECT_ORACLE;
	claim->complaint = intern("%s does not hold", named.data);
	return true;
}

struct claims program_expects(const struct program *program)
{
	struct claims claims = { 0 };
	struct claim claim;

	for_each_part(line, program->expects ?: "", "\n")
		if (claim_of(program, line, &claim))
			*vector_add(&claims) = claim;
	return claims;
}

void program_keep_expect(struct program *program, const struct claim *claim)
{
	const char *kept = NULL;
	struct claim own;

	for_each_part(line, program->expects ?: "", "\n")
		if (claim_of(program, line, &own) && own.complaint == claim->complaint &&
		    comparison_same(own.alternatives, claim->alternatives))
			kept = intern("%s\n", line);
	program->expects = kept;
}

int64_t program_expected_failure(const struct program *program, size_t op)
{
	AUTO_FREE struct claims claims = program_expects(program);

	for_each(claim, &claims) {
		const struct comparison *said = comparison_of_result(claim, op);

		if (!said || said->seen.count != 1 || said->bound.count ||
		    said->bound.constant >= 0)
			continue;
		if (said->relation == IS_EQUAL || said->relation == IS_AT_MOST)
			return said->relation == IS_EQUAL ? said->bound.constant : -EINVAL;
	}
	return 0;
}
