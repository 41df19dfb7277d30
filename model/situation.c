/* Every aspect at once would make each run new, so a situation combines only a few. */
#include "model/situation.h"

#include "base/hash.h"
#include "model/internal.h"
#include "model/model.h"

enum {
	NEAREST_RIVALS = 16 /* operations */
};

enum view {
	VIEW_PLACE,
	VIEW_HISTORY,
	VIEW_OUTPUT,
	VIEW_RACE,
	VIEW_SEEN_PLACE,
	VIEW_SEEN_HISTORY,
	VIEW_REFUSAL,
	VIEW_ARGUMENT,
	VIEW_SOURCE,
	VIEW_FLAG,
	VIEW_CLAIM,
	VIEW_WORK,
	/* The rest are broad. */
	VIEW_RULE,
	VIEW_WORK_AFTER,
	VIEW_SAMPLE,
};

static void add(struct situations *out, const uint8_t aspects[8])
{
	uint64_t packed = 0;

	for (int i = 0; i < 8; i++)
		packed = packed << 8 | aspects[i];
	*vector_add(out) = (hash_of(packed) & ~SITUATION_IS_BROAD) |
			   (aspects[0] >= VIEW_RULE ? SITUATION_IS_BROAD : 0);
}

#define NOTE(out, ...) add(out, (const uint8_t[8]){ __VA_ARGS__ })

static uint8_t switch_of(const struct event *event)
{
	return event->covers && event->children[next_bit(event->covers, 0)].is_on != NO;
}

static uint8_t role_in_group(const struct model *model, const struct event *event)
{
	return event->leader ? 2 + switch_of(event->leader) : group_size(model, event) > 1;
}

static uint8_t target_seen_from(const struct model *model, const struct event *event, int actor)
{
	enum {
		A_CPU,
		A_CGROUP,
		GONE,
		ITSELF,
		STOPPED,
		ON_THIS_CPU,
		ON_THE_OTHER_CPU
	};

	if (event->task == NONE)
		return event->cgroup == NONE ? A_CPU : A_CGROUP;
	if (!(event->covers & BIT(event->task)))
		return GONE;
	if (event->task == actor)
		return ITSELF;
	if (model->task_set.stopped & BIT(event->task))
		return STOPPED;
	return model->actors[event->task].cpu == model->actors[actor].cpu ? ON_THIS_CPU
									  : ON_THE_OTHER_CPU;
}

static uint8_t children_of(const struct event *event)
{
	return event_has_children(event) ? 2 : event->children_ever > 1;
}

static uint8_t class_of(enum source source)
{
	if (source_is_software(source))
		return source_is_clock(source) ? SOURCE_CPU_CLOCK : SOURCE_DUMMY;
	return (uint8_t)(source_is_tracing(source) ? SOURCE_TRACEPOINT : source);
}

static uint8_t ring_of(const struct event *event)
{
	const struct ring *ring = event->ring;

	if (!ring)
		return 0;
	return (uint8_t)(1 | ring->is_paused << 1 | ring->is_shared << 2 | ring->overwrites << 3);
}

static uint8_t overflow_of(const struct event *event)
{
	if (!is_sampling(event))
		return 0;
	return (uint8_t)(1 | (event->event_limit > 0) << 1 |
			 (event->signalled != NONE || event->attr.sigtrap) << 2);
}

/* What kind of event it is that an operation or a check meets. */
static void note_event(const struct event *event, uint8_t occasion, uint8_t detail,
		       struct situations *out)
{
	NOTE(out, VIEW_SOURCE, occasion, detail, event->source,
	     source_is_tracing(event->source) && event->open.attr.is.config, event->task == NONE);
	for_each_bit(flag, event->open.attr.word[ATTR_FLAGS_WORD])
		NOTE(out, VIEW_FLAG, occasion, detail, (uint8_t)flag);
}

static void meet(struct model *model, const struct op *op, const struct event *event,
		 struct situations *out)
{
	uint8_t fails = model->trace ? model->trace->results[op - model->program->items].value < 0
				     : model_expect(model, op).must_fail;

	NOTE(out, VIEW_PLACE, op->kind, fails, switch_of(event), role_in_group(model, event),
	     target_seen_from(model, event, op->actor));
	NOTE(out, VIEW_HISTORY, op->kind, (uint8_t)event->last_change, children_of(event),
	     event->is_in_error != NO);
	NOTE(out, VIEW_OUTPUT, op->kind, op->signal > 0, ring_of(event), overflow_of(event));
	note_event(event, op->kind, 0, out);
}

/* A change shows only in the hits that follow it. */
static void note_work(struct model *model, const struct op *work, struct situations *out)
{
	for_each_event(event, model) {
		if (!event_is_for(event, work) || event_follows(model, event, work->actor) == NO)
			continue;

		uint8_t change = (uint8_t)event->last_change;
		uint8_t is_heir = event->task != NONE && event->task != work->actor;
		uint8_t is_sampled = is_sampling(event) && event->ring;
		uint8_t is_dropped = !passes_filter(event, work->arg[WORK_OBJECT]) ||
				     event->gates_tracepoint == YES ||
				     event_child(event, work->actor)->drops_samples == YES;

		NOTE(out, VIEW_WORK_AFTER, 0, event->source, is_heir, is_sampled, is_dropped,
		     source_is_tracing(event->source) && event->attr.config);
		NOTE(out, VIEW_WORK_AFTER, 1, change, class_of(event->source), is_dropped);
		NOTE(out, VIEW_WORK, change, event->source, is_heir, is_sampled, is_dropped);
	}
}

/* What happens to a task happens to its events. */
static void note_operation(struct model *model, const struct op *op, struct situations *out)
{
	const struct event *subject = op->kind == OP_OPEN
					      ? model_event(model, op->actor, op->arg[OPEN_GROUP])
					      : model_subject(model, op);
	int task = op_spec(op)->args[0].type == ARG_IS_ACTOR ? (int)op->arg[0] : op->actor;

	NOTE(out, VIEW_ARGUMENT, op->kind);
	for (int arg = 0; arg < MAX_ARGS; arg++)
		if (op_spec(op)->args[arg].type == ARG_IS_CHOICE ||
		    op_spec(op)->args[arg].type == ARG_IS_SWITCH)
			NOTE(out, VIEW_ARGUMENT, op->kind, (uint8_t)(arg + 1),
			     (uint8_t)op->arg[arg]);
	if (subject)
		meet(model, op, subject, out);
	if (op_is(op, IS_WORKLOAD))
		note_work(model, op, out);
	if (op->kind < OP_FORK && op->kind != OP_ENABLE_OWN && op->kind != OP_DISABLE_OWN)
		return;
	for_each_event(event, model)
		if (event->task == NONE || event->covers & BIT(task))
			meet(model, op, event, out);
}

void situations_of_step(struct model *model, struct situations *out)
{
	const struct op *first = &model->program->items[model->next_op];
	const struct op *end = model->program->items + model->program->count;

	note_operation(model, first, out);
	for (const struct op *op = first + 1;
	     op < end && (op->signal || (op->race && op->race == first->race)); op++) {
		note_operation(model, op, out);
		for (const struct op *rival = op - MIN(op - first, NEAREST_RIVALS); rival < op;
		     rival++)
			if (rival->actor != op->actor)
				NOTE(out, VIEW_RACE, MIN(op->kind, rival->kind),
				     MAX(op->kind, rival->kind));
	}
}

/* Of its event, or of the one that an open asks for; else `otherwise`. */
static uint8_t source_in(const struct fact *fact, uint8_t otherwise)
{
	if (fact->event)
		return fact->event->source;
	return op_of(fact)->kind == OP_OPEN ? (uint8_t)op_of(fact)->arg[OPEN_SOURCE] : otherwise;
}

/* Only where a call has one fault does its refusal show that the kernel looks for that. */
static void note_refusal(const struct fact *fact, struct situations *out)
{
	const struct op *op = op_of(fact);
	uint64_t reason = hash_string(fact->call->reason);
	uint8_t level = (uint8_t)(fact->call->is_about_privilege ? 2 + fact->model->paranoid : 0);

	NOTE(out, VIEW_RULE, (uint8_t)reason, (uint8_t)(reason >> 8), op->kind, 1, level);
	NOTE(out, VIEW_REFUSAL, (uint8_t)reason, (uint8_t)(reason >> 8), op->kind, level,
	     source_in(fact, SOURCES));
}

static void note_observation(const struct fact *fact, struct situations *out)
{
	const struct event *event = fact->event;
	uint8_t channel = (uint8_t)fact->observation->channel, change = (uint8_t)event->last_change;

	NOTE(out, VIEW_SEEN_PLACE, channel, change, role_in_group(fact->model, event),
	     target_seen_from(fact->model, event, op_of(fact)->actor));
	NOTE(out, VIEW_SEEN_HISTORY, channel, change, children_of(event), class_of(event->source));
}

void situations_of_fact(const struct fact *fact, struct situations *out)
{
	uint8_t type = fact->kind == FACT_RECORD ? (uint8_t)fact->record->type : 0;

	if (fact->kind == FACT_CALL && fact->call->faults == 1)
		note_refusal(fact, out);
	if (!fact->event || fact->kind == FACT_CALL || fact->kind == FACT_INTERVAL)
		return;
	note_event(fact->event, OP_KINDS + fact->kind, type, out);
	for_each_bit(field, type == PERF_RECORD_SAMPLE ? fact->event->attr.sample_type : 0)
		NOTE(out, VIEW_SAMPLE, (uint8_t)field,
		     cause_of(fact) ? fact->event->source : SOURCES);
	if (fact->kind == FACT_OBSERVATION)
		note_observation(fact, out);
}

void situations_of_claim(const struct fact *fact, const struct claim *claim, struct situations *out)
{
	const struct sum *bound = &claim->alternatives[0].bound;
	const struct event *event = fact->event;
	/* That nothing happens is claimed all the time. */
	uint64_t what = hash_string(claim->complaint) + (bound->count || bound->constant);
	uint8_t a = (uint8_t)what, b = (uint8_t)(what >> 8), c = (uint8_t)(what >> 16);

	NOTE(out, VIEW_RULE, a, b, c);
	NOTE(out, VIEW_CLAIM, a, b, c, 1, source_in(fact, SOURCES));
	if (event)
		NOTE(out, VIEW_CLAIM, a, b, c, 2,
		     event->task == NONE ? event->cgroup == NONE : 2 + children_of(event),
		     event->leader != NULL);
}
