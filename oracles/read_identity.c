#include "base/intern.h"
#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct identity *identity = fact->identity;

	if (value_exists(fact->event->id))
		claim_equal(out, just(identity->id), just(fact->event->id),
			    "the event's id is not the one that it had before");
	else if (identity->other)
		claim_that(out, NULL, just(identity->id), IS_UNEQUAL, just(identity->other->id),
			   "two events have the same id");
}

static void check_line(const struct fact *fact, struct checker *out, size_t word, const char *name,
		       struct sum due)
{
	claim_equal(out, just(word_of(fact->op, word, name)), due,
		    intern("fdinfo has the wrong %s", name));
}

/* Only the run knows a watched variable's address, and a write to it tells. */
static void check_address(const struct fact *fact, struct checker *out)
{
	const struct op *ops = fact->model->program->items;

	for (size_t op = fact->op; op--;) {
		if (ops[op].kind == OP_WRITE && ops[op].arg[WORK_OBJECT] == fact->event->watch) {
			check_line(fact, out, FDINFO_CONFIG1, "config1",
				   just(word_of(op, 0, "address")));
			return;
		}
	}
}

/* A dynamic type, a tracepoint's id and a probe's place are known only in the guest. */
static void check_fdinfo(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct perf_attr *attr = &event->attr;
	bool is_probe = event->source == SOURCE_KPROBE || event->source == SOURCE_UPROBE;

	if (event->is_opaque || event_is_foreign(event))
		return;
	if (!is_probe && event->source != SOURCE_TEST_AUX)
		check_line(fact, out, FDINFO_TYPE, "type", constant(attr->type));
	/* Clocks and counters are handed on to a PMU of another number. */
	if (!source_is_clock(event->source) && !event->encoding)
		check_line(fact, out, FDINFO_PMU_TYPE, "pmu_type",
			   just(word_of(fact->op, FDINFO_TYPE, "type")));
	/* perf_init_event() takes the PMU's number out of a counter's config. */
	if (event->source != SOURCE_TRACEPOINT && !is_marker(&event->open) &&
	    !is_appended(&event->open) && !(event->encoding && attr->config >> 32))
		check_line(fact, out, FDINFO_CONFIG, "config", constant((int64_t)attr->config));
	if (event->source == SOURCE_BREAKPOINT && !watches_code(event))
		check_address(fact, out);
	else if (!is_probe && !watches_code(event))
		check_line(fact, out, FDINFO_CONFIG1, "config1", constant((int64_t)attr->config1));
	if (event->source != SOURCE_UPROBE)
		check_line(fact, out, FDINFO_CONFIG2, "config2", constant((int64_t)attr->config2));
	check_line(fact, out, FDINFO_CONFIG3, "config3", constant((int64_t)attr->config3));
	if (fact->model->features->attr_size > offsetof(struct perf_attr, config4))
		check_line(fact, out, FDINFO_CONFIG4, "config4", constant((int64_t)attr->config4));
}

const struct oracle read_identity = {
	.about = { .name = "read.identity",
		   .promise =
			   "ids are unique, and the same in reads, IOC_ID and samples, those of children included; fdinfo has the type and config",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_ID and PERF_SAMPLE_ID; perf_show_fdinfo()" },
	.on = { [FACT_IDENTITY] = check, [FACT_FDINFO] = check_fdinfo },
};
