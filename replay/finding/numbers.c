#include "replay/finding/numbers.h"

#include <inttypes.h>
#include <string.h>

static void name_in_words(const void *context, struct value value, struct text *out)
{
	static const char *const words[] = {
		[VALUE_RESULT] = "the result of",
		[VALUE_BEGIN] = "the clock before",
		[VALUE_END] = "the clock after",
		[VALUE_PROGRESS] = "the workload's progress at",
		[VALUE_RETURNED] = "the number of returns from",
		[VALUE_BYTES] = "the number of bytes in",
		[VALUE_UNFRAMED] = "the number of bytes outside any record in",
		[VALUE_LOST] = "the number of records reported lost in",
		[VALUE_MISORDERED] = "the number of misordered throttle records in",
		[VALUE_COOKIES] = "the number of samples with a cookie in",
		[VALUE_UNANSWERED] = "the number of cookies with no callchain in",
		[VALUE_REPEATED] = "the number of callchains that repeat a cookie in",
	};
	const char *type = record_type_name(value.type) ?: "record";
	bool is_time =
		value.name && (!strcmp(value.name, "enabled") || !strcmp(value.name, "running"));
	const char *prefix = is_time ? "time_" : "";

	(void)context;
	if (value.kind == VALUE_TID)
		text_add(out, "the thread id of t%u", value.op);
	else if (value.kind == VALUE_WORD)
		text_add(out, "the %s%s of r%u", prefix, value.name, value.op);
	else if (value.kind == VALUE_RECORDS)
		text_add(out, "the number of %s records in r%u", type, value.op);
	else if (value.kind == VALUE_FIELD)
		text_add(out, "the %s%s of %s number %u in r%u", prefix, value.name, type,
			 value.nth + 1, value.op);
	else
		text_add(out, "%s r%u", words[value.kind], value.op);
}

static void add_sum(const struct sum *sum, struct text *out)
{
	AUTO(text) formula = { 0 };

	sum_print(sum, name_in_words, NULL, &formula);
	for (const char *at = text_string(&formula); *at; at++) {
		if (starts_with(at, "- ") || starts_with(at, "+ "))
			text_add(out, *at == '-' ? "minus" : "plus");
		else
			text_add_bytes(out, at, 1);
	}
}

static bool is_errno(const struct sum *seen, int64_t number)
{
	return seen->count == 1 && seen->terms[0].value.kind == VALUE_RESULT && number < 0 &&
	       number > NOT_MAPPED && strerrorname_np((int)-number);
}

static void add_number(const struct sum *seen, int64_t number, struct text *out)
{
	if (is_errno(seen, number))
		text_add(out, "-%s", strerrorname_np((int)-number));
	else
		text_add(out, "%" PRId64, number);
}

static void add_expected(const struct claim *claim, const struct trace *trace, struct text *out)
{
	static const char *const relations[] = {
		[IS_EQUAL] = "",
		[IS_UNEQUAL] = "not ",
		[IS_AT_MOST] = "at most ",
		[IS_AT_LEAST] = "at least ",
	};

	for (const struct comparison *one = claim->alternatives;
	     one < claim->alternatives + claim->count; one++) {
		bool is_first = one == claim->alternatives;
		int64_t bound;

		text_add(out, is_first ? "" : ", or ");
		if (is_first || !sum_same(&one->seen, &one[-1].seen)) {
			add_sum(&one->seen, out);
			text_add(out, " is ");
		}
		if (!sum_evaluate(&one->bound, trace, &bound)) {
			text_add(out, "%sunknown", relations[one->relation]);
		} else if (one->relation == IS_AT_MOST && bound == -1 &&
			   is_errno(&one->seen, bound)) {
			text_add(out, "an error");
		} else {
			text_add(out, "%s", relations[one->relation]);
			add_number(&one->seen, bound, out);
		}
		if (one->bound.count) {
			text_add(out, " (");
			add_sum(&one->bound, out);
			text_add(out, ")");
		}
		if (one->allows_drift)
			text_add(out, ", give or take the drift between two clocks");
	}
}

static void add_seen(const struct claim *claim, const struct trace *trace, struct text *out)
{
	const struct comparison *first = &claim->alternatives[0];
	int64_t seen, bound;

	add_sum(&first->seen, out);
	if (!sum_evaluate(&first->seen, trace, &seen)) {
		text_add(out, " is missing");
		return;
	}
	text_add(out, " is ");
	add_number(&first->seen, seen, out);
	if (claim->count > 1 || !sum_evaluate(&first->bound, trace, &bound) || seen == bound ||
	    !bound || first->seen.terms[0].value.kind == VALUE_RESULT)
		return;
	text_add(out, ", too %s by %" PRIu64, seen > bound ? "high" : "low",
		 (uint64_t)MAX(seen, bound) - (uint64_t)MIN(seen, bound));
}

static bool sum_names(const struct sum *sum, size_t op)
{
	for (size_t i = 0; i < MIN(sum->count, MAX_TERMS); i++)
		if (sum->terms[i].value.kind != VALUE_TID && sum->terms[i].value.op == op)
			return true;
	return false;
}

static bool claim_names(const struct claim *claim, size_t op)
{
	for (size_t i = 0; i < claim->count; i++)
		if (sum_names(&claim->alternatives[i].seen, op) ||
		    sum_names(&claim->alternatives[i].bound, op))
			return true;
	return op == claim->op;
}

static json_t *operations_named(const struct claim *claim, const struct program *program)
{
	json_t *where = json_object();

	for (size_t op = 0; op < program->count; op++) {
		struct text value = { 0 };
		char name[32];

		if (!claim_names(claim, op))
			continue;
		snprintf(name, sizeof(name), "r%zu", op);
		text_add(&value, "t%d: ", program->items[op].actor);
		op_print(&program->items[op], &value);
		field_put(where, name, field_text(&value));
	}
	return where;
}

void failure_put_numbers(const struct failure *failure, json_t *details)
{
	const struct recording *recording = &failure->recording;
	struct text expected = { 0 }, seen = { 0 };

	if (failure->symptom.is_crash) {
		text_add(&expected, "the program ends, and the kernel reports nothing");
		text_add(&seen, "%s", failure->symptom.title);
	} else {
		add_expected(&failure->claim, &recording->trace, &expected);
		text_add(&expected, failure->other.target ? ", as on the other kernel" : "");
		add_seen(&failure->claim, &recording->trace, &seen);
		field_put(details, "failed_at", field_number(failure->claim.op));
		field_put(details, "where", operations_named(&failure->claim, &recording->program));
	}
	field_put(details, "expected", field_text(&expected));
	field_put(details, "seen", field_text(&seen));
}
