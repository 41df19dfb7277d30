#include "program/claim_parse.h"

#include <ctype.h>

struct reader {
	const struct program *program;
	const char *at;
	struct claim *claim;
	struct text *why;
};

static bool refuse(struct reader *reader, const char *wanted)
{
	if (*reader->at)
		text_add(reader->why, "expected %s at \"%.40s\"", wanted, reader->at);
	else
		text_add(reader->why, "expected %s at the end of the line", wanted);
	return false;
}

static bool take(struct reader *reader, const char *sign)
{
	reader->at += strspn(reader->at, " \t");
	if (!starts_with(reader->at, sign))
		return false;
	reader->at += strlen(sign);
	return true;
}

static bool constant_parse(const char *word, int64_t *number)
{
	for (int error = 1; *word == 'E' && error < -NOT_MAPPED; error++) {
		if (strcmp(strerrorname_np(error) ?: "", word) == 0) {
			*number = error;
			return true;
		}
	}
	return number_parse(word, number);
}

/* A number, an errno, a value, or "NUMBER * VALUE". It wraps, as the kernel's arithmetic does. */
static bool read_term(struct reader *reader, struct sum *sum, uint64_t factor)
{
	take(reader, "");

	AUTO_FREE char *word = format("%.*s", (int)strspn(reader->at, VALUE_LETTERS), reader->at);
	struct value value;
	int64_t number;

	if (!constant_parse(word, &number) && !strchr(word, '.'))
		return refuse(reader, "a number, an errno or a value such as r4.count");
	reader->at += strlen(word);
	if (constant_parse(word, &number)) {
		if (take(reader, "*"))
			return read_term(reader, sum, factor * (uint64_t)number);
		sum->constant = (int64_t)((uint64_t)sum->constant + factor * (uint64_t)number);
		return true;
	}
	if (!value_parse(&value, word, reader->program, &reader->claim->premises, reader->why))
		return false;
	if (factor + INT32_MAX > UINT64_C(2) * INT32_MAX)
		return refuse(reader, "a factor of at most 31 bits before the value");
	sum_add(sum, (int64_t)factor, value);
	return true;
}

static bool read_sum(struct reader *reader, struct sum *sum)
{
	*sum = constant(0);
	for (bool is_first = true;; is_first = false) {
		bool is_negative = take(reader, "-");

		if (!is_negative && !is_first && !take(reader, "+"))
			return true;
		if (!read_term(reader, sum, is_negative ? UINT64_MAX : 1))
			return false;
	}
}

/* "<" is "<=" with a bound that is one less. */
static bool read_relation(struct reader *reader, enum relation *relation, uint64_t *step)
{
	*step = 0;
	for (*relation = IS_EQUAL; *relation <= IS_AT_LEAST; ++*relation)
		if (take(reader, relation_sign(*relation, false)))
			return true;
	*relation = *reader->at == '<' ? IS_AT_MOST : IS_AT_LEAST;
	*step = *relation == IS_AT_MOST ? UINT64_MAX : 1;
	return take(reader, "<") || take(reader, ">") || refuse(reader, "==, !=, <=, >=, < or >");
}

static bool read_comparison(struct reader *reader, struct comparison *comparison)
{
	uint64_t step;

	if (!read_sum(reader, &comparison->seen) ||
	    !read_relation(reader, &comparison->relation, &step))
		return false;
	comparison->allows_drift =
		comparison->relation >= IS_AT_MOST &&
		take(reader, comparison->relation == IS_AT_MOST ? "plus_drift(" : "minus_drift(");
	if (!read_sum(reader, &comparison->bound))
		return false;
	comparison->bound.constant = (int64_t)((uint64_t)comparison->bound.constant + step);
	return !comparison->allows_drift || take(reader, ")") || refuse(reader, "\")\"");
}

/* A line that speaks of a call's result does not take that for granted. */
static void drop_premises_it_names(struct claim *claim)
{
	size_t kept = 0;

	for_each(premise, &claim->premises)
		if (premise->value.kind != VALUE_RESULT ||
		    !comparison_of_result(claim, premise->value.op))
			claim->premises.items[kept++] = *premise;
	claim->premises.count = kept;
}

bool claim_parse(struct claim *claim, const char *line, const struct program *program,
		 struct text *why)
{
	struct reader reader = { program, line, claim, why };

	*claim = (struct claim){ 0 };
	do {
		if (!read_comparison(&reader, &claim->alternatives[claim->count++]))
			return false;
	} while (claim->count < MAX_ALTERNATIVES &&
		 (take(&reader, "or ") || take(&reader, "or\t")));
	if (*reader.at)
		return refuse(&reader, claim->count < MAX_ALTERNATIVES ? "\"or\"" : "no more");
	if (!claim_is_complete(claim)) {
		text_add(why, "too many values: a side has at most %d", MAX_TERMS);
		return false;
	}
	drop_premises_it_names(claim);

	struct values values = values_of(claim);
	for_each(value, &values)
		claim->op = (uint32_t)MAX(claim->op, value->kind != VALUE_TID ? value->op
						     : value->op ? program_birth(program, value->op)
								 : 0);
	if (!values.count)
		text_add(why, "the line names no value, such as r4.count");
	return values.count;
}
