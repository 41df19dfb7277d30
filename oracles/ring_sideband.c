#include "base/intern.h"
#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	for_each_record_spec(spec)
		if (spec->traits & IS_SIDE_BAND)
			claim_within(out, &fact->batch->is_roomy,
				     just(records_of(fact->op, spec->type)),
				     fact->batch->ring->due[spec->type],
				     intern("the number of %s records is wrong", spec->name));
}

const struct oracle ring_sideband = {
	.about = { .name = "ring.sideband",
		   .promise =
			   "records of tasks, mappings, switches, namespaces, cgroups, BPF programs and patched code appear once for each such act, when asked for",
		   .source =
			   "perf_event_open(2), task, comm, mmap, context_switch and the other flags for records" },
	.on = { [FACT_BATCH] = check },
};
