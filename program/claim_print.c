/* Claims as text: for people, and with other names for a C compiler. */
#include <inttypes.h>
#include <string.h>

#include "program/claim.h"

const struct value_spec value_specs[VALUE_FIELD] = {
	[VALUE_RESULT] = { "result", "%s_result", NULL },
	[VALUE_BEGIN] = { "begin", "before_%s", NULL },
	[VALUE_END] = { "end", "after_%s", NULL },
	[VALUE_PROGRESS] = { "progress", "progress_at_%s", NULL },
	[VALUE_RETURNED] = { "returned", NULL, NULL },
	[VALUE_BYTES] = { "bytes", "bytes", "(long)%s.size" },
	[VALUE_UNFRAMED] = { "unframed_bytes", "stray_bytes", "unframed_bytes(&%s)" },
	[VALUE_LOST] = { "lost", "reported_lost", "count_lost(&%s)" },
	[VALUE_MISORDERED] = { "misordered_throttles", "throttles_out_of_order",
			       "misordered_throttles(&%s)" },
	[VALUE_COOKIES] = { "cookies", "cookies", "count_cookies(&%s, %d)" },
	[VALUE_UNANSWERED] = { "unanswered_cookies", "unanswered", "unanswered_cookies(&%s, %d)" },
	[VALUE_REPEATED] = { "repeated_cookies", "repeated", "repeated_cookies(&%s)" },
};

const char *relation_sign(enum relation relation, bool negated)
{
	static const char *const signs[][2] = {
		[IS_EQUAL] = { "==", "!=" },
		[IS_UNEQUAL] = { "!=", "==" },
		[IS_AT_MOST] = { "<=", ">" },
		[IS_AT_LEAST] = { ">=", "<" },
	};

	return signs[relation][negated];
}

static void value_name(const void *context, struct value value, struct text *out)
{
	const char *type = value.type ? record_label(value.type) : "";

	(void)context;
	if (value.kind == VALUE_TID)
		text_add(out, "t%u.tid", value.op);
	else if (value.kind == VALUE_WORD)
		text_add(out, "r%u.%s", value.op, value.name);
	else if (value.kind == VALUE_RECORDS)
		text_add(out, "r%u.%s_records", value.op, type);
	else if (value.kind == VALUE_FIELD)
		text_add(out, "r%u.%s[%u].%s", value.op, type, value.nth, value.name);
	else
		text_add(out, "r%u.%s", value.op, value_specs[value.kind].name);
}

void sum_print(const struct sum *sum, value_namer *namer, const void *context, struct text *out)
{
	for (size_t i = 0; i < sum->count; i++) {
		int64_t factor = sum->terms[i].factor;

		text_add(out, "%s", factor < 0 ? (i ? " - " : "-") : (i ? " + " : ""));
		if (imaxabs(factor) != 1)
			text_add(out, "%" PRIdMAX " * ", imaxabs(factor));
		namer(context, sum->terms[i].value, out);
	}
	if (!sum->count && sum->constant == INT64_MIN)
		text_add(out, "INT64_MIN");
	else if (!sum->count && sum->constant < 0)
		text_add(out, "%" PRId64, sum->constant);
	else if (!sum->count)
		number_print(out, sum->constant);
	else if (sum->constant)
		text_add(out, " %c %" PRIdMAX, sum->constant < 0 ? '-' : '+',
			 imaxabs(sum->constant));
}

static const char *errno_name(const struct sum *seen, int64_t number)
{
	if (seen->count != 1 || seen->terms[0].value.kind != VALUE_RESULT || number >= 0 ||
	    number < -4095)
		return NULL;
	return strerrorname_np((int)-number);
}

void bound_print(const struct comparison *comparison, value_namer *namer, const void *context,
		 struct text *out)
{
	const char *name = errno_name(&comparison->seen, comparison->bound.constant);

	if (name && comparison->relation == IS_EQUAL && !comparison->bound.count) {
		text_add(out, "-%s", name);
		return;
	}
	if (comparison->allows_drift)
		text_add(out, comparison->relation == IS_AT_MOST ? "plus_drift(" : "minus_drift(");
	sum_print(&comparison->bound, namer, context, out);
	if (comparison->allows_drift)
		text_add(out, ")");
}

void claim_explain(const struct claim *claim, const struct trace *trace, const char *indent,
		   struct text *out)
{
	claim_explain_with(claim, trace, indent, value_name, NULL, out);
}

void claim_explain_with(const struct claim *claim, const struct trace *trace, const char *indent,
			value_namer *namer, const void *context, struct text *out)
{
	const struct comparison *first = &claim->alternatives[0];
	int64_t seen = 0, bound = 0;

	for (size_t i = 0; i < claim->count; i++) {
		const struct comparison *comparison = &claim->alternatives[i];

		text_add(out, "%s%s", indent, i ? "      or: " : "expected: ");
		sum_print(&comparison->seen, namer, context, out);
		text_add(out, " %s ", relation_sign(comparison->relation, false));
		bound_print(comparison, namer, context, out);
		if (comparison->bound.count && sum_evaluate(&comparison->bound, trace, &bound))
			text_add(out, ", that is %s %" PRId64,
				 relation_sign(comparison->relation, false), bound);
		text_add(out, "\n");
	}
	sum_evaluate(&first->seen, trace, &seen);
	if (errno_name(&first->seen, seen))
		text_add(out, "%s    seen: -%s\n", indent, errno_name(&first->seen, seen));
	else
		text_add(out, "%s    seen: %" PRId64 "\n", indent, seen);
}
