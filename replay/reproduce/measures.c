#include "replay/reproduce/measures.h"

#include "base/intern.h"

const char *const topic_names[TOPICS] = { "results", "counts", "records", "signals" };

static struct measure *add(struct measures *measures, const struct fact *fact, enum topic topic,
			   const char *subject, struct sum sum, struct range forecast)
{
	struct measure *measure = vector_add(measures);

	/* A race's or a handler's facts may come a little late. */
	for (; measure > measures->items && measure[-1].op > fact->op; measure--)
		*measure = measure[-1];
	*measure = (struct measure){ .topic = topic,
				     .subject = subject,
				     .op = (uint32_t)fact->op,
				     .sum = sum,
				     .ceiling = INT64_MAX,
				     .forecast = forecast };
	measure->is_fixed = is_exact(forecast) && fact->slack.above == -fact->slack.below &&
			    !fact->model->went_by_chance;
	premises_merge(&measure->premises, &fact->model->premises);
	if (fact->premises)
		premises_merge(&measure->premises, fact->premises);
	fact_locate(fact, measure->place, sizeof(measure->place));
	return measure;
}

/* A call that may go either way goes by the scheduler, or by the hardware. */
static void add_result(struct measures *measures, const struct fact *fact)
{
	const struct expectation *call = fact->call;
	struct range forecast = { .least = call->is_unknown ? 2 : call->must_fail };

	for (size_t i = 0; i < call->error_count; i++)
		forecast.most |= BIT(call->errors[i] % 64);

	struct measure *measure = add(measures, fact, TOPIC_RESULTS,
				      op_spec(&fact->model->program->items[fact->op])->name,
				      just(value_of(VALUE_RESULT, fact->op)), forecast);
	measure->ceiling = 0;
	measure->is_fixed = !call->is_unknown && (call->must_fail || !call->error_count);
}

static void add_read_size(struct measures *measures, const struct fact *fact)
{
	if (!fact->read->is_short && fact->read->is_in_error == NO &&
	    event_workload(fact->event) != OP_KINDS)
		add(measures, fact, TOPIC_COUNTS, "the size of the read",
		    just(value_of(VALUE_RESULT, fact->op)),
		    exactly((uint64_t)fact->read->layout.words));
}

static void add_count(struct measures *measures, const struct fact *fact)
{
	const struct interval *span = fact->interval;

	if (span->quantity == COUNT && event_workload(fact->event) != OP_KINDS)
		add(measures, fact, TOPIC_COUNTS, "the count", span->growth,
		    span->has_floor && span->has_ceiling ? span->hits : ANY_NUMBER);
}

static void add_records(struct measures *measures, const struct fact *fact)
{
	for (unsigned type = 0; type < RECORD_TYPES; type++) {
		/* The model does not say when the kernel owns up to a loss. */
		if (!record_type_name(type) || type == PERF_RECORD_LOST)
			continue;

		const char *subject =
			type == PERF_RECORD_SAMPLE
				? "the number of samples"
				: intern("the number of %s records", record_type_name(type));
		struct measure *measure =
			add(measures, fact, TOPIC_RECORDS, subject,
			    just(records_of(fact->op, type)), fact->batch->ring->due[type]);
		premises_merge(&measure->premises, &fact->batch->is_roomy);
	}
}

/* Signals merge while they wait, and only those that an actor causes itself never wait. */
static void add_signals(struct measures *measures, const struct fact *fact)
{
	const struct mailbox *due = fact->signals;
	const struct event *sender = due->is_mixed ? NULL : due->sender;
	bool are_own = sender && sender->task == fact->model->program->items[fact->op].actor &&
		       sender->children_ever == 1;

	add(measures, fact, TOPIC_SIGNALS, "the number of SIGIOs",
	    just(word_of(fact->op, SIGNALS_COUNT, "count")), due->overflows)
		->ceiling = are_own ? INT64_MAX : 1;
	add(measures, fact, TOPIC_SIGNALS, "the number of SIGTRAPs",
	    just(word_of(fact->op, SIGNALS_TRAPS, "traps")), due->traps)
		->ceiling = 1;
}

static void hear(void *measures, const struct fact *fact)
{
	switch (fact->kind) {
	case FACT_CALL:
		add_result(measures, fact);
		break;
	case FACT_READ:
		add_read_size(measures, fact);
		break;
	case FACT_INTERVAL:
		add_count(measures, fact);
		break;
	case FACT_BATCH:
		add_records(measures, fact);
		break;
	case FACT_LOST:
		add(measures, fact, TOPIC_RECORDS, "the number of lost samples",
		    just(fact->lost->lost), fact->lost->due);
		break;
	case FACT_SIGNALS:
		add_signals(measures, fact);
		break;
	case FACT_HANDLER:
		add(measures, fact, TOPIC_SIGNALS, "the hit at which SIGIO comes",
		    just(value_of(VALUE_PROGRESS, fact->op)), exactly(fact->due_at));
		break;
	default:
		break;
	}
}

/* On a sound kernel for NULL, or else on one with these known bugs. */
static struct measures collect(const struct run_to_check *run, const struct bug_set *imitated)
{
	struct model *model = model_new(run->features, run->program, run->trace);
	size_t end = trace_judgeable(run->trace, run->program, run->features);
	struct measures measures = { 0 };

	model->imitated = imitated;
	model->listener = hear;
	model->context = &measures;
	while (model->next_op < end && !model->is_lost)
		model_advance(model, model->next_op + 1);
	model_delete(model);
	return measures;
}

const struct measure *measures_find(const struct measures *measures, const struct measure *like)
{
	size_t at = 0;

	for (size_t end = measures->count; at < end;) {
		size_t middle = (at + end) / 2;

		if (measures->items[middle].op < like->op)
			at = middle + 1;
		else
			end = middle;
	}
	for (; at < measures->count && measures->items[at].op == like->op; at++)
		if (measures->items[at].topic == like->topic &&
		    sum_same(&measures->items[at].sum, &like->sum))
			return &measures->items[at];
	return NULL;
}

bool measures_expect_alike(const struct measure *a, const struct measure *b)
{
	if (!a || !b)
		return a == b;
	return a->forecast.least == b->forecast.least && a->forecast.most == b->forecast.most;
}

/* A known bug may make a number wrong, which is a difference, or leave it to chance. */
struct measures measures_of(const struct run_to_check *run)
{
	struct bug_set all;

	for_each_bug(bug)
		all.has[bug] = true;

	struct measures measures = collect(run, NULL);
	AUTO_FREE struct measures with_all = collect(run, &all);
	for_each(measure, &measures) {
		const struct measure *worst = measures_find(&with_all, measure);

		measure->is_fixed &= worst && worst->is_fixed;
		if (measure->is_fixed)
			premises_merge(&measure->premises, &worst->premises);
	}
	return measures;
}

bool measure_evaluate(const struct measure *measure, const struct trace *trace, int64_t *number)
{
	if (!premises_hold(&measure->premises, trace) ||
	    !sum_evaluate(&measure->sum, trace, number))
		return false;
	*number = MIN(*number, measure->ceiling);
	return true;
}
