# Adds to the benchmark's measurements the figures that follow from them.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def spread: {median: median, worst: max};
def per_second: . + {per_second: ({programs: (.programs / .seconds), calls: (.calls / .seconds),
	claims: ((.claims // 0) / .seconds)})};

# perf_fuzzer prints these counts after each 10,000 calls, and then starts them afresh.
def peer_calls: [scan("(?:Open attempts: [0-9]+ +Successful: |(?:Close|Read|Ioctl|Mmap|Prctl):.)([0-9]+)")[0]
	| tonumber] | add;

# A run that found nothing counts with the time that it was given.
if .faults then
	.faults.by_fault = (.faults.runs | group_by(.fault) | map({fault: .[0].fault, arch: .[0].arch,
		runs: length, found: map(select(.found)) | length,
		seconds: map(.seconds) | spread, programs: map(.programs) | spread})) |
	.faults += {found: .faults.runs | map(select(.found)) | length,
		false_alarms: .faults.runs | map(select(.is_false_alarm)) | length,
		median_seconds: .faults.by_fault | map(.seconds.median) | median,
		mean_seconds: .faults.runs | (map(.seconds) | add / length),
		worst_seconds: .faults.runs | map(.seconds) | max}
else . end |

if .floor then
	.floor |= ((.perfidy, .floor) |= per_second |
		.share_of_floor = .perfidy.per_second.calls / .floor.per_second.calls |
		if .peer then .peer.calls = (.peer.output | peer_calls) else . end)
else . end |

if .rates then
	.rates |= (map(per_second |
		.host_cpu_share = (.resources | .cpu_seconds / (.cpu_seconds + .children_cpu_seconds))) |
		{campaigns: ., two_jobs_over_one: (.[1].per_second.calls / .[0].per_second.calls)})
else . end |

if .coverage then
	.coverage.core_and_ring = (.coverage.files |
		map(select(.file == "core.c" or .file == "ring_buffer.c")) |
		{functions: map(.functions) | add, reached: map(.functions_reached) | add,
		 unreachable: map(.unreachable | length) | add})
else . end
