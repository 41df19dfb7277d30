#include "base/intern.h"
#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	static const unsigned types[] = {
		PERF_RECORD_FORK,
		PERF_RECORD_EXIT,
		PERF_RECORD_COMM,
		PERF_RECORD_MMAP,
		PERF_RECORD_MMAP2,
		PERF_RECORD_SWITCH,
		PERF_RECORD_SWITCH_CPU_WIDE,
	};

	for_each_in_array(type, types)
		claim_within(out, &fact->batch->is_roomy, just(records_of(fact->op, *type)),
			     fact->batch->ring->due[*type],
			     intern("the number of %s records is wrong", record_type_name(*type)));
}

const struct oracle ring_sideband = {
	.about = { .name = "ring.sideband",
		   .promise =
			   "fork, exit, comm, mmap and switch records appear once for each such act, when asked for",
		   .source = "perf_event_open(2), task, comm, mmap and context_switch" },
	.on = { [FACT_BATCH] = check },
};
