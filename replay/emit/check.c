#include "replay/emit/check.h"

#include <inttypes.h>
#include <string.h>

#include "program/expect.h"
#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/ring.h"
#include "replay/emit/text.h"
#include "replay/emit/values.h"

/* What is counted or found in records gets a short name: in messages, and in a lone claim. */
struct naming {
	struct emitter *emitter;
	bool is_short;
	struct text *locals; /* where short names are declared, if they are */
};

static const char *declare_local(const struct naming *naming, struct value value, const char *code)
{
	struct emitter *emitter = naming->emitter;
	const char *name = records_value_name(emitter, value),
		   *locals = text_string(naming->locals);

	/* The members of a group have fields of the same name. */
	if (strstr(locals, phrase(emitter, " %s = ", name)) &&
	    !strstr(locals, phrase(emitter, " %s = %s;", name, code)))
		name = phrase(emitter, "%s_at_%u", name, (unsigned)value.offset);
	if (!strstr(locals, phrase(emitter, " %s = ", name)))
		text_add(naming->locals, "\tlong %s = %s;\n", name, code);
	return name;
}

static void name_value(const void *context, struct value value, struct text *out)
{
	const struct naming *naming = context;
	const char *code = value_in_c(naming->emitter, value);
	bool is_long = naming->emitter->ring_reading == RING_IS_COPIED && value.kind > VALUE_TID;

	if (is_long && naming->locals)
		code = declare_local(naming, value, code);
	else if (is_long && naming->is_short)
		code = records_value_name(naming->emitter, value);
	text_add(out, "%s", code);
}

static const char *seen_in_c(const struct naming *naming, const struct comparison *comparison)
{
	struct text text = { 0 };

	sum_print(&comparison->seen, name_value, naming, &text);
	return phrase_from(naming->emitter, &text);
}

static const char *bound_in_c(const struct naming *naming, const struct comparison *comparison)
{
	struct text text = { 0 };

	bound_print(comparison, name_value, naming, &text);
	return phrase_from(naming->emitter, &text);
}

static const char *condition(const struct naming *naming, const struct comparison *comparison,
			     bool negated)
{
	const char *seen = seen_in_c(naming, comparison), *bound = bound_in_c(naming, comparison);

	/* A compiler warns of a variable that is compared with itself. */
	if (strcmp(seen, bound) == 0)
		return (comparison->relation == IS_UNEQUAL) == negated ? "1" : "0";
	return phrase(naming->emitter, "%s %s %s", seen,
		      relation_sign(comparison->relation, negated), bound);
}

static const char *premise_in_c(const struct naming *naming, const struct premise *premise,
				bool negated)
{
	struct comparison comparison = { .seen = just(premise->value),
					 .bound = constant(premise->bound),
					 .relation = premise->relation };

	return condition(naming, &comparison, negated);
}

/* For a format string. `shared->` means nothing to the reader of a message. */
static void add_words(struct emitter *emitter, const char *words, struct text *out)
{
	for (const char *at = quoted(emitter, words); *at; at++) {
		if (starts_with(at, "shared->"))
			at += strlen("shared->");
		text_add(out, *at == '%' ? "%%%%" : "%c", *at);
	}
}

/* Appends "X is %ld, expected at most %ld" to the message, and its numbers to the arguments. */
static void describe(const struct naming *naming, const struct comparison *comparison,
		     bool names_subject, struct text *message, struct text *arguments)
{
	static const char *const expectations[] = { [IS_EQUAL] = "",
						    [IS_UNEQUAL] = "anything but ",
						    [IS_AT_MOST] = "at most ",
						    [IS_AT_LEAST] = "at least " };
	const char *seen = seen_in_c(naming, comparison), *bound = bound_in_c(naming, comparison);

	if (names_subject) {
		struct naming briefly = { naming->emitter, true, naming->locals };

		add_words(naming->emitter, seen_in_c(&briefly, comparison), message);
		text_add(message, " is %%ld, expected ");
		text_add(arguments, ", %s%s", comparison->seen.count ? "" : "(long)", seen);
	}
	text_add(message, "%s", expectations[comparison->relation]);
	if (comparison->bound.count || comparison->allows_drift) {
		text_add(message, "%%ld");
		text_add(arguments, ", %s", bound);
	} else {
		add_words(naming->emitter, bound, message);
	}
}

#define STRING_INDENT "\t\t     "
#define STRING_WIDTH 74
#define ONE_STRING_WIDTH 70
#define PREMISES_WIDTH 55

/* In pieces that fit on a line. */
static void emit_string(const char *before, const char *rest, struct text *out)
{
	for (const char *space;
	     strlen(rest) > STRING_WIDTH && (space = memrchr(rest, ' ', STRING_WIDTH));
	     rest = space + 1, before = "\n" STRING_INDENT)
		text_add(out, "%s\"%.*s \"", before, (int)(space - rest), rest);
	text_add(out, "%s\"%s\"", before, rest);
}

/* To the numbers alone: the line above says what was compared. */
static void abridge(struct emitter *emitter, struct text *message)
{
	const char *rest = phrase(emitter, "%s", strstr(message->data, ", expected ") + 2);

	text_truncate(message, 0);
	if (starts_with(rest, "expected at most "))
		text_add(message, "%%ld > %s", rest + strlen("expected at most "));
	else if (starts_with(rest, "expected at least "))
		text_add(message, "%%ld < %s", rest + strlen("expected at least "));
	else
		text_add(message, "%%ld, %s", rest);
}

static void emit_complaint(const struct naming *naming, const struct claim *claim, struct text *out)
{
	const struct comparison *comparisons = claim->alternatives;
	AUTO(text) message = { 0 }, arguments = { 0 }, opening = { 0 };

	for (size_t i = 0; i < claim->count; i++) {
		bool is_new = i == 0 || strcmp(seen_in_c(naming, &comparisons[i]),
					       seen_in_c(naming, &comparisons[i - 1])) != 0;

		text_add(&message, "%s", i == 0 ? "" : is_new ? "; or " : " or ");
		describe(naming, &comparisons[i], is_new, &message, &arguments);
	}
	add_words(naming->emitter, claim->complaint, &opening);
	if (claim->count == 1 && opening.length + message.length >= ONE_STRING_WIDTH)
		abridge(naming->emitter, &message);
	if (opening.length + message.length < ONE_STRING_WIDTH) {
		say(out, "\t\terrx(1, \"%s: %s\"%s);", text_string(&opening), text_string(&message),
		    text_string(&arguments));
	} else {
		text_add(&opening, ": ");
		emit_string("\t\terrx(1, ", text_string(&opening), out);
		emit_string("\n" STRING_INDENT, text_string(&message), out);
		say(out, "%s);", text_string(&arguments));
	}
}

static void emit_premises(struct emitter *emitter, const struct premises *premises,
			  struct text *out)
{
	const struct naming naming = { .emitter = emitter },
			    briefly = { .emitter = emitter, .is_short = true };
	AUTO(text) test = { 0 }, message = { 0 };

	for (size_t i = 0; i < premises->count; i++) {
		const struct premise *premise = &premises->items[i];
		const char *joint = test.length ? " || " : "";

		text_add(&test, "%s%s", joint, premise_in_c(&naming, premise, true));
		text_add(&message, "%s", joint);
		add_words(emitter, premise_in_c(&briefly, premise, true), &message);
		if (i + 1 < premises->count &&
		    message.length + strlen(premise_in_c(&briefly, premise + 1, true)) <
			    PREMISES_WIDTH)
			continue;
		say(out, "\tif (%s)", text_string(&test));
		say(out, "\t\terrx(4, \"cannot tell: %s\");", text_string(&message));
		text_truncate(&test, 0);
		text_truncate(&message, 0);
	}
}

/* Whether `wide` holds wherever `narrow` does, and not only there. */
static bool covers(struct comparison wide, const struct comparison *narrow)
{
	bool is_point = narrow->relation == IS_EQUAL;
	int64_t own = wide.bound.constant, other = narrow->bound.constant;
	bool is_wider = (wide.relation == IS_AT_MOST && (is_point ? own >= other : own > other)) ||
			(wide.relation == IS_AT_LEAST && (is_point ? own <= other : own < other));

	wide.bound.constant = other;
	if (is_point)
		wide.relation = IS_EQUAL;
	return is_wider && wide.allows_drift == narrow->allows_drift &&
	       comparison_same(&wide, narrow);
}

static void drop_covered_alternatives(struct claim *claim)
{
	const struct claim all = *claim;

	claim->count = 0;
	for (size_t i = 0; i < all.count; i++) {
		bool is_covered = false;

		for (size_t other = 0; other < all.count; other++)
			is_covered |= covers(all.alternatives[other], &all.alternatives[i]);
		if (!is_covered)
			claim->alternatives[claim->count++] = all.alternatives[i];
	}
}

/* Turns `b - a <= 0` into `b <= a`, whose message shows both numbers. */
static struct claim rearranged(struct claim claim)
{
	for (size_t i = 0; i < claim.count; i++) {
		struct comparison *comparison = &claim.alternatives[i];
		struct sum *seen = &comparison->seen;

		if (seen->count != 2 || seen->constant || seen->terms[0].factor != 1 ||
		    seen->terms[1].factor != -1 || comparison->bound.count ||
		    comparison->allows_drift)
			continue;
		sum_add(&comparison->bound, 1, seen->terms[1].value);
		seen->count = 1;
	}
	drop_covered_alternatives(&claim);
	return claim;
}

static void emit_claim(struct emitter *emitter, const struct claim *claim, struct text *out)
{
	bool is_alone = emitter->claims.count == 1;
	AUTO(text) locals = { 0 }, test = { 0 };
	struct naming naming = { .emitter = emitter, .locals = is_alone ? &locals : NULL };

	if (is_alone || strcmp(claim->oracle ?: "", EXPECT_ORACLE) == 0)
		emit_premises(emitter, &claim->premises, out);
	else
		for_each(premise, &claim->premises)
			text_add(&test, "%s && ", premise_in_c(&naming, premise, false));
	for (size_t i = 0; i < claim->count; i++)
		text_add(&test, "%s%s", i ? " && " : "",
			 condition(&naming, &claim->alternatives[i], true));
	if (locals.length) {
		say_blank(out);
		text_add(out, "%s", locals.data);
	}
	say(out, "\tif (%s)", text_string(&test));
	emit_complaint(&naming, claim, out);
}

/* What is claimed of later operations rests on this call having gone as it did. */
static void emit_late_check(struct emitter *emitter, size_t op, struct text *out)
{
	int64_t result = emitter->trace->results[op].value;
	const char *name = value_in_c(emitter, value_of(VALUE_RESULT, op));

	if (result >= 0 && emitter->program->items[op].kind == OP_READ)
		say(out, "\tif (%s != %" PRId64 ")", name, result);
	else
		say(out, "\tif (%s %s 0)", name, result < 0 ? ">=" : "<");
	say(out, "\t\terrx(4, \"cannot tell: %s gave %%ld\", %s);", step_name(emitter, op), name);
}

/* One claim needs all of its spins. Of many claims, some still tell if any spin ran. */
static void emit_spin_check(struct emitter *emitter, struct text *out)
{
	const char *joint = emitter->claims.count == 1 ? " || " : " && ";
	struct text test = { 0 };

	for (size_t op = 0; op < emitter->program->count; op++)
		if (spin_must_run(emitter, op))
			text_add(&test, "%s!%s", test.length ? joint : "",
				 yield_variable(emitter, op));
	say(out, "\tif (%s)", phrase_from(emitter, &test));
	say(out, "\t\terrx(4, \"cannot tell: switched out while spinning\");");
}

/* Once this is checked, a late check of the same call could not fail. */
static bool settles_outcome(const struct emitter *emitter, const struct claim *claim)
{
	return strcmp(claim->oracle ?: "", "call.result") == 0 && claim->count == 1 &&
	       !claim->premises.count && claim_is_about(claim, VALUE_RESULT) &&
	       emitter->program->items[claim->op].kind != OP_READ;
}

void emit_check(struct emitter *emitter, struct text *out)
{
	size_t checked = 0;

	if (emitter->claims.count > emitter->must_finish && emitter->ring_reading != RING_IS_ARRAY)
		say_blank(out);
	for_each(claim, &emitter->claims) {
		bool rests_on_own_call =
			claim_is_about(*claim, VALUE_WORD) && !claim_is_about(*claim, VALUE_RESULT);

		for (; checked < (*claim)->op + rests_on_own_call; checked++)
			if (emitter->steps[checked].handling == CALL_IS_CHECKED_LATER)
				emit_late_check(emitter, checked, out);
		checked += checked == (*claim)->op && settles_outcome(emitter, *claim);

		struct claim readable = rearranged(**claim);
		if (!claim_is_about(&readable, VALUE_RETURNED))
			emit_claim(emitter, &readable, out);
	}
	if (emitter->rests_on_spin)
		emit_spin_check(emitter, out);
}
