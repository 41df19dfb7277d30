#include "model/bug.h"

const struct known_bug bpf_read_withheld = {
	.name = "bpf-read-withheld",
	.symptom = "no BPF program may call bpf_perf_event_read_value()",
	.cause =
		"the kernel defines bpf_perf_event_read_value_proto, and neither bpf_tracing_func_proto() nor bpf_base_func_proto() offers it",
	.releases = { .has = "6.12.122",
		      .lacks = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.124 6.16.3 "
			       "6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8" },
	.notes =
		"Programs that need the helper are skipped. The fault kernel [offers it](../kernel/bpf-read-value.edit).",
	.withholds = BIT(FEATURE_BPF_READ),
};
