#include "oracles/checker.h"

#include <stdio.h>
#include <stdlib.h>

#include "oracles/list.h"

#define ADDRESS_OF(name) &(name),
const struct oracle *const oracles[ORACLE_COUNT] = { ORACLES(ADDRESS_OF) };

_Static_assert(ARRAY_SIZE(oracles) <= MAX_ORACLES, "a tally has room for every oracle");

struct checker {
	struct pass *pass;
	const struct trace *trace;
	struct model *model;
	uint64_t listeners[FACT_KINDS], hear_any; /* sets of oracles */

	bool *has_failed; /* by the operation that opened the event */
	size_t failed_at;

	const struct fact *fact;
	int oracle;
	uint64_t sharers, shared[ORACLE_COUNT];	  /* who has called claim_too(), and with what */
	const struct observation *unchecked_read; /* of an exact event */
};

void claim_too(struct checker *out, uint64_t others)
{
	out->sharers |= BIT(out->oracle);
	out->shared[out->oracle] |= others;
}

static const char *channel_name(const struct fact *fact)
{
	static const char *const names[CHANNELS] = {
		"open", "reset", "read", "group read", "bpf", "counter", "user page", "sample",
	};

	if (fact->kind == FACT_OBSERVATION)
		return names[fact->observation->channel];
	if (fact->kind == FACT_INTERVAL)
		return names[(fact->interval->last->op == fact->op ? fact->interval->last
								   : fact->interval->first)
				     ->channel];
	return op_spec(op_of(fact))->name;
}

static const char *target_name(const struct event *event)
{
	if (event->task == NONE)
		return event->cgroup == NONE ? "a CPU" : "a cgroup";
	if (event->children_ever > 1)
		return "inherited";
	return event->task == event->open.actor ? "the caller" : "another task";
}

void fact_locate(const struct fact *fact, char *place, size_t size)
{
	const struct event *event = fact->event;

	snprintf(place, size, "%s | %s | %s | %s", channel_name(fact),
		 event ? symbol_valued(source_choices, event->source)->word : "-",
		 event ? target_name(event) : "-", event ? op_specs[event->last_change].name : "-");
}

static void note_failure(struct checker *checker, const struct claim *claim, uint64_t by)
{
	struct violation *violation = &(struct violation){ 0 };
	char place[128];

	violation->claim = *claim;
	violation->oracle = 63 - __builtin_clzll(by);
	violation->bug = NONE;
	violation->event = checker->fact->event ? (int64_t)checker->fact->event->opened_at : NONE;
	fact_locate(checker->fact, place, sizeof(place));
	snprintf(violation->key, sizeof(violation->key), "%s | %s | %s",
		 oracles[violation->oracle]->about.name, claim->complaint, place);
	if (!checker->pass->has_failed)
		checker->pass->violation = *violation;
	if (violation->event == NONE) {
		checker->pass->last_first = *violation;
	} else if (checker->pass->firsts) {
		checker->has_failed =
			checker->has_failed ?: allocate(checker->trace->count * sizeof(bool));
		if (!checker->has_failed[violation->event])
			*vector_add(checker->pass->firsts) = checker->pass->last_first = *violation;
		checker->has_failed[violation->event] = true;
	}
	checker->failed_at = claim->op;
	checker->pass->has_failed = true;
	checker->model->is_lost |= !checker->pass->goes_on;
}

/* The error state is a right answer, and no reason for a reproducer not to tell. */
static void allow_empty_reads(struct claim *claim)
{
	struct premises *premises = &claim->premises;
	size_t kept = 0;

	if (premises->count > MAX_PREMISES)
		return;
	for (size_t i = 0; i < premises->count; i++) {
		const struct premise *premise = &premises->items[i];

		if (premise->value.kind == VALUE_RESULT && premise->relation == IS_UNEQUAL &&
		    claim->count < MAX_ALTERNATIVES)
			claim->alternatives[claim->count++] =
				(struct comparison){ just(premise->value), constant(0), IS_EQUAL,
						     false };
		else
			premises->items[kept++] = *premise;
	}
	premises->count = kept;
}

/* The last ones are kept, and the first that fails. */
static void collect(struct claims *claims, const struct claim *claim, const struct trace *trace)
{
	if (claims->count == MAX_CLAIMS) {
		struct claim *items = claims->items, *later = items + MAX_CLAIMS / 2,
			     *failed = items;

		while (failed < later && claim_evaluate(failed, trace) != CLAIM_FAILS)
			failed++;
		if (failed < later)
			*--later = *failed;
		claims->dropped += (size_t)(later - items);
		claims->count -= (size_t)(later - items);
		memmove(items, later, claims->count * sizeof(*items));
	}
	*vector_add(claims) = *claim;
}

static void weigh(struct checker *out, struct claim *claim)
{
	struct pass *pass = out->pass;
	uint64_t by = BIT(out->oracle);

	if (pass->situations && out->fact->kind != FACT_CALL)
		situations_of_claim(out->fact, claim, pass->situations);
	if (!out->trace)
		return;
	for_each_bit(sharer, out->sharers)
		if (out->shared[sharer] & BIT(out->oracle))
			by |= BIT(sharer);
	claim->oracle = oracles[out->oracle]->about.name;
	claim->op = (uint32_t)out->fact->op;
	premises_merge(&claim->premises, &out->model->premises);
	if (out->fact->premises)
		premises_merge(&claim->premises, out->fact->premises);
	allow_empty_reads(claim);
	if (pass->claims) {
		if (claim_is_complete(claim) &&
		    (pass->only_oracle == NONE || by & BIT(pass->only_oracle)))
			collect(pass->claims, claim, out->trace);
		return;
	}

	enum truth truth = claim_evaluate(claim, out->trace);
	if (truth == CLAIM_FAILS && claim->op >= out->failed_at)
		note_failure(out, claim, by);
	if (pass->tally && truth == CLAIM_CANNOT_TELL) {
		pass->tally->undecided++;
		pass->tally->blind[claim_is_complete(claim) ? BLIND_UNDECIDED : BLIND_LONG_CLAIM]++;
	} else if (pass->tally) {
		for_each_bit(oracle, by)
			pass->tally->claims[oracle]++;
	}
}

static void weigh_with_slack(struct checker *out, struct claim *claim, struct slack slack)
{
	struct comparison *first = &claim->alternatives[0];

	if (slack.above != -slack.below && first->relation == IS_UNEQUAL)
		return;
	if (slack.above != -slack.below && first->relation == IS_EQUAL) {
		struct claim floor = *claim;

		floor.alternatives[0].relation = IS_AT_LEAST;
		floor.alternatives[0].bound.constant -= slack.below;
		weigh(out, &floor);
		first->relation = IS_AT_MOST;
	}
	for (struct comparison *each = first; each < first + claim->count; each++)
		each->bound.constant += each->relation == IS_AT_LEAST ? -slack.below : slack.above;
	weigh(out, claim);
}

void claim_make(struct checker *out, struct claim *claim)
{
	weigh_with_slack(out, claim, out->fact->slack);
}

void claim_near(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		int64_t skew, const char *complaint)
{
	struct slack slack = out->fact->slack;
	struct claim claim;

	skew += MAX(slack.above, slack.below);
	claim_begin(&claim, complaint);
	claim_allow(&claim, &seen, relation, &bound);
	weigh_with_slack(out, &claim, (struct slack){ skew, skew });
}

static void tally_fact(struct checker *checker, const struct fact *fact)
{
	struct tally *tally = checker->pass->tally;

	if (fact->kind == FACT_CALL) {
		tally->calls++;
		tally->failed_calls += checker->trace->results[fact->op].value < 0;
	} else if (fact->kind == FACT_OBSERVATION) {
		bool is_exact_read = fact->observation->channel < CHANNEL_USER_PAGE &&
				     event_workload(fact->event) != OP_KINDS &&
				     !fact->model->is_racing;

		tally->exact_reads += is_exact_read;
		checker->unchecked_read = is_exact_read ? fact->observation : NULL;
	} else if (fact->kind == FACT_INTERVAL && fact->interval->last == checker->unchecked_read &&
		   fact->interval->quantity == COUNT && fact->interval->has_ceiling &&
		   is_exact(fact->interval->hits)) {
		tally->exact_reads_checked++;
		checker->unchecked_read = NULL;
	}
}

static void hear(void *context, const struct fact *fact)
{
	struct checker *out = context;

	if (out->pass->limit && fact->op >= out->pass->limit)
		return;
	out->fact = fact;
	out->pass->followed = MAX(out->pass->followed, fact->op + 1);
	if (out->pass->tally)
		tally_fact(out, fact);
	if (out->pass->situations)
		situations_of_fact(fact, out->pass->situations);
	out->sharers = 0;
	for_each_bit(oracle, out->hear_any) {
		out->oracle = oracle;
		out->shared[oracle] = 0;
		oracles[oracle]->on_any(fact, out);
	}
	for_each_bit(oracle, out->listeners[fact->kind]) {
		out->oracle = oracle;
		oracles[oracle]->on[fact->kind](fact, out);
	}
	out->fact = NULL;
}

/* Of a program that finished, that is worth a claim only if it is what the program is about. */
static void hear_of_return(struct checker *checker, size_t finished)
{
	const struct program *program = checker->model->program;

	if (finished < program->count
		    ? checker->trace->header.ending != ENDING_COMPLETE
		    : finished && !strcmp(program->check, call_returns.about.name))
		hear(checker, &(struct fact){ .kind = FACT_RETURN,
					      .model = checker->model,
					      .op = MIN(finished, program->count - 1) });
}

void pass_run(struct pass *pass, const struct run_to_check *run)
{
	struct model *model = model_new(run->features, run->program, run->trace);
	struct checker checker = { .pass = pass, .trace = run->trace, .model = model };
	size_t end = run->trace ? trace_judgeable(run->trace, run->program, run->features)
				: run->program->count;

	for_each_bit(oracle, run->promises ?: BIT(ORACLE_COUNT) - 1) {
		checker.hear_any |= oracles[oracle]->on_any ? BIT(oracle) : 0;
		for (int kind = 0; kind < FACT_KINDS; kind++)
			checker.listeners[kind] |= oracles[oracle]->on[kind] ? BIT(oracle) : 0;
	}
	model->imitated = pass->imitated;
	model->blind = pass->tally ? pass->tally->blind : NULL;
	model->listener = hear;
	model->context = &checker;
	while (model->next_op < end && !model->is_lost) {
		pass->followed = MAX(pass->followed, model->next_op);
		if (pass->situations)
			situations_of_step(model, pass->situations);
		model_advance(model, model->next_op + 1);
	}
	if (run->trace && !model->is_lost && end == trace_finished(run->trace, run->program))
		hear_of_return(&checker, end);
	if (pass->met_by)
		for_each(event, &model->ever_opened)
			pass->met_by[(*event)->opened_at] = (*event)->met;
	free(checker.has_failed);
	pass->met = model->met;
	pass->has_given_up = model->has_given_up;
	pass->followed = model->is_lost ? pass->followed : SIZE_MAX;
	model_delete(model);
}
