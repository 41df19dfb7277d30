/*
 * Every operation: its kind, its name in a program, its traits, and then any field of struct
 * op_spec. op.h makes enum op_kind of the rows, and op_table.c, which explains the macros, makes
 * op_specs. The order has meaning: from OP_FORK on, no oracle checks a call's result.
 */
// clang-format off
OP(OP_OPEN, "open", CAN_FAIL, .weight = 3,
   .in_c = "syscall(SYS_perf_event_open, &$a, $2, $3, $4, $7)",
   .args = { NEW_EVENT, CHOICE("source", source_choices),
	     NAMED(ARG_IS_ACTOR, "target", TARGET_SELF, target_choices),
	     OPTION("cpu", NONE, -2, 4096),
	     NAMED(ARG_IS_EVENT, "group", NONE, no_event),
	     NAMED(ARG_IS_CHOICE, "in_cgroup", NONE, cgroup_choices), WATCH,
	     NAMED(ARG_IS_BITS, "flags", 0, open_flag_bits) })
OP(OP_CLOSE, "close", CAN_FAIL, .weight = 2, .in_c = "close($0)", .args = { EVENT })
OP(OP_DUP, "dup", CAN_FAIL, .weight = 1, .in_c = "dup($0)", .args = { EVENT, NEW_EVENT })
OP(OP_SEND, "send", CAN_FAIL, BIT(FEATURE_SOCKETS), .in_c = "send_event($0)", .args = { EVENT })
OP(OP_RECEIVE, "receive", CAN_FAIL, BIT(FEATURE_SOCKETS), .in_c = "receive_event()",
   .args = { NEW_EVENT })

OP(OP_ENABLE, "enable", QUICK, .weight = 6, IOCTL(ENABLE, "$1"), .args = { EVENT, WHOLE_GROUP })
OP(OP_DISABLE, "disable", QUICK, IOCTL(DISABLE, "$1"), .args = { EVENT, WHOLE_GROUP })
OP(OP_RESET, "reset", QUICK, .weight = 3, IOCTL(RESET, "$1"), .args = { EVENT, WHOLE_GROUP })
OP(OP_REFRESH, "refresh", QUICK, .weight = 3, IOCTL(REFRESH, "$1"),
   .args = { EVENT, NUMBER("overflows", 0, 1000000) })
OP(OP_PERIOD, "period", QUICK | BY_POINTER, .weight = 3, IOCTL(PERIOD, "$1"),
   .args = { EVENT, NUMBER("period", INT64_MIN, INT64_MAX) })
OP(OP_ID, "id", QUICK | HAS_COMPAT_NUMBER, .weight = 1, REQUEST(ID),
   .in_c = "$1($0, PERF_EVENT_IOC_ID, &$r)", YIELDS("long", "event_id", "id"),
   .args = { EVENT, SWITCH("compat", "ioctl", "compat_ioctl") })
OP(OP_SET_OUTPUT, "set_output", CAN_FAIL, .weight = 1, IOCTL(SET_OUTPUT, "$1"),
   .args = { EVENT, NAMED(ARG_IS_EVENT, "to", NONE, no_event) })
OP(OP_SET_FILTER, "set_filter", CAN_FAIL | HAS_COMPAT_NUMBER, .weight = 2,
   IOCTL(SET_FILTER, "\"$1\""), .args = { EVENT, CHOICE("filter", filter_choices) })
OP(OP_SET_BPF, "set_bpf", CAN_FAIL | PRIVILEGED, BIT(FEATURE_BPF), REQUEST(SET_BPF),
   .in_c = "$2($0, $t, $1)",
   .args = { EVENT, SWITCH("keep", "0", "1"), SWITCH("link", "attach_verdict", "link_verdict") })
OP(OP_QUERY_BPF, "query_bpf", CAN_FAIL | HAS_COMPAT_NUMBER, BIT(FEATURE_BPF), REQUEST(QUERY_BPF),
   .in_c = "count_programs($0)", .args = { EVENT })
OP(OP_PAUSE, "pause", CAN_FAIL | IN_HANDLER, .weight = 2, IOCTL(PAUSE_OUTPUT, "$1"),
   .args = { EVENT, NUMBER("paused", 0, 1) })
OP(OP_MODIFY, "modify", CAN_FAIL | HAS_COMPAT_NUMBER, .weight = 2, IOCTL(MODIFY_ATTRIBUTES, "&$a"),
   .args = { EVENT, WATCH, SWITCH("disabled", "0", "1"), OPTION("bp_len", 8, 0, 64),
	     OPTION("sig_data", 0, INT64_MIN, INT64_MAX),
	     NAMED(ARG_IS_CHOICE, "bp_type", 0, modified_types) })
/* A new ioctl goes here. */
OP(OP_IOCTL, "ioctl", CAN_FAIL, .in_c = "ioctl($0, $a)",
   YIELDS("struct { long word0, word1, word2, word3, word4, word5, word6, word7, spare[504]; }",
	  "buffer", "word0", "word1", "word2", "word3", "word4", "word5", "word6", "word7"),
   .args = { EVENT, { .type = ARG_IS_REQUEST, .key = "request", .usual = PERF_EVENT_IOC_ENABLE },
	     OPTION("value", 0, INT64_MIN, INT64_MAX), NAMED(ARG_IS_EVENT, "event", NONE, no_event),
	     SWITCH("buffer", "0", "1") })

OP(OP_ENABLE_OWN, "enable_own", QUICK, .weight = 2, .in_c = "prctl(PR_TASK_PERF_EVENTS_ENABLE)")
OP(OP_DISABLE_OWN, "disable_own", QUICK, .in_c = "prctl(PR_TASK_PERF_EVENTS_DISABLE)")
OP(OP_ASYNC, "async", CAN_FAIL, .weight = 1, .in_c = "signal_me($0)", .args = { EVENT })
OP(OP_MMAP, "mmap", CAN_FAIL, .weight = 2,
   .in_c = "mmap(NULL, $p * getpagesize(), $2, $3, $0, 0)",
   .args = { EVENT, NUMBER("pages", 0, 1024),
	     SWITCH("read_only", "PROT_READ | PROT_WRITE", "PROT_READ"),
	     SWITCH("private", "MAP_SHARED", "MAP_PRIVATE") })
OP(OP_MMAP_AUX, "mmap_aux", CAN_FAIL, BIT(FEATURE_TEST_PMU), .in_c = "map_aux($0, $m, $1, $2)",
   .args = { EVENT, NUMBER("pages", 1, 64),
	     SWITCH("read_only", "PROT_READ | PROT_WRITE", "PROT_READ") })
OP(OP_MUNMAP, "munmap", ON_MAPPING, .weight = 1, .in_c = "$1($0)",
   .args = { EVENT, SWITCH("aux", "unmap_ring", "unmap_aux") })
OP(OP_REMAP, "remap", ON_MAPPING, .weight = 1, .in_c = "$r = remap_ring($0)",
   YIELDS("struct abuse", "worked", "split", "written"), .args = { EVENT })
OP(OP_UNLINK_BPF, "unlink_bpf", 0, BIT(FEATURE_BPF_LINKS), .in_c = "close(LINK_FD)")
OP(OP_BPF_OUTPUT, "bpf_output", CAN_FAIL | PRIVILEGED | HOLDS_IN_MAP, BIT(FEATURE_BPF),
   .in_c = "bpf_output($0, $1)", .args = { EVENT, NUMBER("word", 0, INT32_MAX) })

OP(OP_READ, "read", QUICK, .in_c = "read($0, &$r, $1)",
   .args = { EVENT, OPTION("size", MAX_READ_SIZE, 0, MAX_READ_SIZE) })
OP(OP_BPF_READ, "bpf_read", CAN_FAIL | PRIVILEGED | RACES_TAMELY | HOLDS_IN_MAP, BIT(FEATURE_BPF_READ),
   .in_c = "bpf_read($0, $w, &$r)", YIELDS_READING, .args = { EVENT })
OP(OP_PEEK, "peek", ON_MAPPING | IN_HANDLER | RACES_TAMELY, .in_c = "$r = read_user_page($0)",
   YIELDS_READING, .args = { EVENT })
OP(OP_USER_READ, "user_read", ON_MAPPING | RACES_TAMELY, BIT(FEATURE_USER_READS),
   .in_c = "$r = read_counter($0)", YIELDS_READING, .args = { EVENT })
OP(OP_DRAIN, "drain", ON_MAPPING, .in_c = "drain($0, &$r)", YIELDS("struct records", "drained"),
   .args = { EVENT })
OP(OP_DRAIN_AUX, "drain_aux", ON_MAPPING, BIT(FEATURE_TEST_PMU), .in_c = "$r = drain_aux($0)",
   YIELDS("struct aux_data", "aux", "bytes", "last"), .args = { EVENT })
OP(OP_POLL, "poll", .in_c = "$r = $2($0, $1)", YIELDS("long", "revents"),
   .args = { EVENT, NAMED(ARG_IS_BITS, "events", POLLIN, poll_event_bits),
	     SWITCH("epoll", "poll_now", "epoll_now") })
OP(OP_AWAIT, "await", RACES_TAMELY, .in_c = "await_event($0)", .args = { EVENT })
OP(OP_ASLEEP, "asleep", PRIVILEGED | RACES_TAMELY, .in_c = "$r = is_asleep($0, $1)",
   YIELDS("long", "was_asleep", "asleep"), .args = { ACTOR, SWITCH("soon", "1", "50") })
OP(OP_FDINFO, "fdinfo", 0, BIT(FEATURE_FDINFO), .weight = 1, .in_c = "$r = read_fdinfo($0)",
   YIELDS("struct fdinfo", "fdinfo", "type", "pmu_type", "config", "config1", "config2", "config3",
	  "config4"), .args = { EVENT })
OP(OP_SIGNALS, "signals", .in_c = "$r = take_signals()",
   YIELDS("struct signals", "received", "count", "code", "fd", "traps", "trap_data", "trap_address",
	  "trap_type", "trap_flags"))
OP(OP_RESOURCES, "resources", PRIVILEGED, .in_c = "$r = measure_resources()",
   YIELDS("struct resources", "resources", "free_slots", "pinned_kb"))
OP(OP_CLOCK, "clock", .in_c = "$r = now($0)", YIELDS("long", "clock_reading", "time"),
   .args = { CHOICE("clock", clock_choices) })

OP(OP_WRITE, "write", WORKLOAD, .in_c = "$r = write_times(&$v, $0)", YIELDS("long", "written_at"),
   .args = { NUMBER("times", 1, 1000000), WATCH })
OP(OP_ACCESS, "access", WORKLOAD, .in_c = "$r = access_times(&$v, $0, $2)",
   YIELDS("struct site", "site", "address", "ip", "frame", "entry", "physical"),
   .args = { NUMBER("times", 1, 1000000), WATCH, NAMED(ARG_IS_CHOICE, "by", 0, access_choices) })
OP(OP_TOUCH, "touch", WORKLOAD, .in_c = "$r = touch_pages($0)", YIELDS("long", "touched_at"),
   .args = { NUMBER("pages", 1, 4096) })
OP(OP_CALL, "call", WORKLOAD, .in_c = "call_times($0, $1)",
   .args = { NUMBER("times", 1, 1000000), OPTION("argument", 0, 0, 1) })
OP(OP_PULSE, "pulse", WORKLOAD, BIT(FEATURE_TEST_PMU), .in_c = "$r = pulse_times($0, $1)",
   YIELDS("long", "pulsed_at", "address"),
   .args = { NUMBER("times", 1, 1000000), OPTION("argument", 0, 0, 1) })
OP(OP_SPIN, "spin", RACES_TAMELY, .in_c = "$r = spin($0)", YIELDS("long", "time_spun", "ran"),
   .args = { NUMBER("microseconds", 1, 1000000) })
OP(OP_HOLD, "hold", RACES_TAMELY, BIT(FEATURE_HOLDS), .in_c = "begin_hold($0)",
   .args = { OPTION("nth", 1, 1, 1000) })
OP(OP_TICKS, "ticks", .in_c = "$r = spin_through_ticks($0)",
   YIELDS("long", "ticks_spun", "ticks"), .args = { NUMBER("ticks", 1, 1000) })
OP(OP_NAP, "nap", RACES_TAMELY, .weight = 3, .in_c = "nap()")
OP(OP_RENAME, "rename", .weight = 1, .in_c = "prctl(PR_SET_NAME, \"renamed\")")
OP(OP_MAP_CODE, "map_code", .weight = 1, .in_c = "$r = map_code()",
   YIELDS("long", "code_at", "address"))
OP(OP_MAP_FILE, "map_file", PRIVILEGED, .in_c = "$r = map_file($0, $1, $2)",
   YIELDS("struct mapped", "mapped", "address", "major", "minor", "inode"),
   .args = { SWITCH("overlay", "write_elf(memfd_create(\"code\", 0))", "open(OVERLAY_FILE, O_RDONLY)"),
	     SWITCH("data", "PROT_READ | PROT_EXEC", "PROT_READ"),
	     SWITCH("shared", "MAP_PRIVATE", "MAP_SHARED | MAP_LOCKED") })
OP(OP_UNSHARE, "unshare", PRIVILEGED, BIT(FEATURE_NAMESPACES), .in_c = "$r = unshare_uts()",
   YIELDS("struct uts_ids", "uts", "device", "inode"))
OP(OP_LOAD_BPF, "load_bpf", PRIVILEGED, BIT(FEATURE_BPF), .in_c = "$r = load_briefly()",
   YIELDS("struct loaded", "loaded", "id", "tag", "address", "length"))
OP(OP_PATCH_TEXT, "patch_text", PRIVILEGED, BIT(FEATURE_TEXT_POKES), .in_c = "patch_text()")
OP(OP_PIN, "pin", CAN_FAIL, BIT(FEATURE_OTHER_USERS), .in_c = "pin_page()")
OP(OP_SYSCTL, "sysctl", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE, .in_c = "write_number($0, $1)",
   .args = { CHOICE("name", sysctl_choices), NUMBER("value", 0, 100000) })
OP(OP_COLD, "cold")
OP(OP_FAIL_NTH, "fail_nth", PRIVILEGED, BIT(FEATURE_FAIL_NTH), .in_c = "fail_nth($0)",
   .args = { NUMBER("allocation", 0, 10000) })

OP(OP_FORK, "fork", CAN_FAIL, .weight = 2, .args = { NEW_ACTOR, SWITCH("pid_namespace", "0", "1") })
OP(OP_THREAD, "thread", CAN_FAIL, .weight = 2, .args = { NEW_ACTOR })
OP(OP_EXIT, "exit", .weight = 2)
OP(OP_EXEC, "exec", .args = { SWITCH("setuid", "0", "1") })
OP(OP_KILL, "kill", CAN_FAIL | PRIVILEGED, .weight = 1, .in_c = "kill_task($0)", .args = { ACTOR })
OP(OP_STOP, "stop", CAN_FAIL | PRIVILEGED, .weight = 2, .in_c = "stop_task($0)", .args = { ACTOR })
OP(OP_CONTINUE, "continue", CAN_FAIL | PRIVILEGED, .in_c = "kill($0, SIGCONT)", .args = { ACTOR })
OP(OP_TRY_FORK, "try_fork", CAN_FAIL, .in_c = "try_fork()")
OP(OP_MOVE, "move", CAN_FAIL | RACES_TAMELY, BIT(FEATURE_SECOND_CPU), .weight = 4,
   .in_c = MOVE_IN_C("$0"), .args = { NUMBER("cpu", 0, GUEST_CPUS - 1) })
OP(OP_JOIN, "join", CAN_FAIL | PRIVILEGED, BIT(FEATURE_CGROUPS),
   .in_c = "write(open($c, O_WRONLY), \"0\", 1)",
   .args = { CHOICE("cgroup", cgroup_choices) })
OP(OP_MAKE_CGROUP, "make_cgroup", PRIVILEGED, BIT(FEATURE_CGROUPS),
   .in_c = "$r = make_cgroup_in($0)", YIELDS("struct cgroup_ids", "cgroup", "id", "parent"),
   .args = { CHOICE("cgroup", cgroup_choices) })
OP(OP_DROP_PRIVILEGE, "drop_privilege", CAN_FAIL | PRIVILEGED, BIT(FEATURE_OTHER_USERS),
   .in_c = "$0()", .args = { NAMED(ARG_IS_CHOICE, "keeps", KEEPS_NOTHING, remnant_choices) })
OP(OP_MEMLOCK, "memlock", CAN_FAIL | PRIVILEGED, .in_c = "limit_locked_memory($0)",
   .args = { NUMBER("kilobytes", 0, USUAL_MEMLOCK_KB) })

OP(OP_PARANOID, "paranoid", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE, .in_c = "set_paranoid($0)",
   .args = { NUMBER("level", -1, 3) })
OP(OP_SAMPLE_RATE, "sample_rate", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE,
   .in_c = "set_sample_rate($0)", .args = { NUMBER("samples a second", 1, 100000) })
OP(OP_HOTPLUG, "hotplug", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE, BIT(FEATURE_HOTPLUG),
   .in_c = "set_second_cpu_online($0)", .args = { NUMBER("online", 0, 1) })
OP(OP_REPLUG, "replug", CAN_FAIL | PRIVILEGED, BIT(FEATURE_REPLUG), .in_c = "replug_pmu()")
// clang-format on
