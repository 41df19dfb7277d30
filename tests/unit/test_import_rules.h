/* Short traces, how their programs must end, and what their accounts must say. */
#pragma once

// clang-format off
#define HEADING "perfidy program 1\n"
#define ZEROES_10 "0 0 0 0 0 0 0 0 0 0 "
#define ZEROES_49 ZEROES_10 ZEROES_10 ZEROES_10 ZEROES_10 "0 0 0 0 0 0 0 0 0"
/* An open of the dummy event in each format. */
#define FUZZER_OPEN(arguments) "O " arguments " 1 80 9 0 0 0 " ZEROES_49 "\n"
#define STRACE_DUMMY "perf_event_open({type=1, size=128, config=9, wakeup_events=0}, "
#define STRACE_OPEN(fd) STRACE_DUMMY "0, -1, -1, 0) = " #fd "\n"
#define STRACE_SIZED(size, fields) \
	"perf_event_open({type=1, size=PERF_ATTR_SIZE_" size ", config=9, " fields "}, 0, -1, -1, 0) = 3\n"
#define TRACEPOINT(name, id) \
	"open(\"/sys/kernel/tracing/events/" name "/id\", 0) = 4\nread(4, \"" #id "\\n\", 9) = 2\n" \
	"perf_event_open({type=2, size=128, config=" #id ", wakeup_events=0}, 0, -1, -1, 0) = 1" #id "\n"
#define SYZ_ATTR(fields) "perf_event_open(&(0x7f0000000000)=" fields ", 0x0, -1, -1, 0x0)\n"
#define SYZ_OPEN(name) #name " = " SYZ_ATTR("{0x1, 0x80, 0x9}")
#define NIL_9 "0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, "

static const struct rule {
	const char *trace, *ending, *remark;
} rules[] = {
	/* perf_fuzzer */
	{ "S 1\nG 70\nr 5000\n" FUZZER_OPEN("4 70 5 -1 8") FUZZER_OPEN("5 -1 0 4 0")
	  "I 5 9216 3\nI 5 1074275332 77\nI 4 9221 5\nI 4 9218 -1\nR 4 16\np 3 4 1 5 1 4 1 9\n",
	  HEADING "t0: sample_rate 5000\nt0: open e0 dummy target=t0 cpu=1 flags=FD_CLOEXEC\n"
	  "t0: open e1 dummy target=all cpu=0 group=e0\nt0: enable e1 group\nt0: period e1 77\n"
	  "t0: set_output e0 to=e1\nt0: refresh e0 0\nt0: read e0 size=16\nt0: poll e0\n"
	  "t0: poll e1\n",
	  "9 calls: 7 carried over, 2 changed, 0 left out" },
	{ FUZZER_OPEN("4 0 -1 -1 0") "M 8192 4 0x1000\nM 8000 4 0x9000\nM 16384 4 0x20000\n"
	  "Q 1 4096 4\nC 4\nU 4 8192 0x1000\n",
	  "t0: mmap e0 1\nt0: dup e0 e1\nt0: mmap e1 1\nt0: close e1\nt0: close e0\n"
	  "t0: munmap e0\n",
	  "the guest may lack\n      mmap 1 (line 4)\n  left out: no operation scribbles" },
	{ FUZZER_OPEN("4 0 -1 -1 0") FUZZER_OPEN("4 0 -1 -1 0") "# " FUZZER_OPEN("-1 0 9 7 0"),
	  "t0: close e0\nt0: open e1 dummy\nt0: open e2 dummy cpu=9 group=e799\nt0: close e2\n",
	  "" },
	{ FUZZER_OPEN("4 128 -1 -1 0"), "t0: open e0 dummy target=t1\n",
	  "outside the trace\n      perf_event_open 1 (line 1)" },
	{ "F 1\nF 0\nF 1\nF 1\na 0 1 3\na 2 2 0 1\nS 2\nP 0\n" FUZZER_OPEN("4 0 -1 -1 0"),
	  "t0: fork t1\nt0: kill t1\nt0: fork t2\nt0: kill t2\nt0: fork t3\nt0: move 1\n"
	  "\n" HEADING "t0: disable_own\nt0: open e0 dummy\n",
	  "in 2 programs" },
	{ "O 4 0 -1 -1 0 5 60 0 0 0 0 1 0 0 0 0 0 0 0 0 0 " ZEROES_10 "0 3 1000 4 0 0 0 0 0 1 0\n",
	  "open e0 breakpoint size=96 disabled mmap2 bp_type=RW bp_len=4\n", "" },
	{ "O 4 0 -1 -1 0 1 80 9 0 0 0 " ZEROES_10 ZEROES_10 ZEROES_10 "1 2 0 0 0 0 0 0 -1 0 0 0 3\n",
	  "open e0 dummy aux_output wakeup_events=2 clockid=-1 aux_sample_size=3\n", "" },
	{ FUZZER_OPEN("4 0 -1 -1 0") "O 5 0 -1 -1 0 1 80 9 0 0 0 " ZEROES_10 ZEROES_10 ZEROES_10,
	  HEADING "t0: open e0 dummy\n", "f:2: the last line is cut short" },

	/* strace: the forms of a line */
	{ STRACE_OPEN(3) "[pid  7] 10:00:01.5 (+  0.1) [ 16] [00007f00] "
	  "ioctl(3<anon_inode:[perf_event]>, 0x2400 /* PERF_EVENT_IOC_ENABLE */, 0x1) = 0 <0.1>\n"
	  "7<perf>  1700000000.1 close(3<TCP:[1.1.1.1:1->2.2.2.2:2]>) = 0\n",
	  "t0: enable e0 group\nt0: close e0\n", "3 calls: 3 carried over" },
	{ STRACE_OPEN(3) "write(1, \"a\\nb\\n\", 4a\nb\n) = 4\nhello(you)\n"
	  "50%ioctl(3, PERF_EVENT_IOC_RESET, 0) = 0\nioctl(3,\nPERF_EVENT_IOC_PERIOD, [9])\n= 0\n",
	  "t0: reset e0\nt0: period e0 9\n",
	  "not on an event\n      write 1 (line 2)\nf:5: no call is on this line (1 such line)" },
	{ STRACE_OPEN(3) "vfork(strace: Process 8 attached\n <unfinished ...>\n"
	  "[pid 8] close(3) = 0\n[pid 7] <... vfork resumed>) = 8\n"
	  "[pid 7] read(3,  <unfinished ...>\n[pid 8] +++ killed by SIGSEGV +++\n"
	  "<... read resumed>\"\\0\"..., 16) = 8\n",
	  "t0: fork t1\nt1: close e0\nt1: exit\nt0: read e0 size=16\n", "5 carried over" },
	{ "1 " STRACE_OPEN(3) "1 clone3({flags=CLONE_VM|CLONE_FILES|CLONE_THREAD} => "
	  "{parent_tid=[2]}, 88) = 2\n1 close(3 <unfinished ...>\n2 " STRACE_OPEN(3)
	  "1 <... close resumed>) = 0\n2 ioctl(3, PERF_EVENT_IOC_DISABLE, 0 <unfinished ...>\n",
	  "t0: thread t1\nt0: close e0\nt1: open e1 dummy\nt1: disable e1\n", "" },
	{ "1 " STRACE_OPEN(3) "1 ioctl(3, PERF_EVENT_IOC_RESET, 0 <unfinished ...>\n"
	  "1 <... read resumed>\"\", 8) = 8\n1 close(3) = 0\n",
	  "t0: reset e0\nt0: close e0\n", "its first half is missing\n      (resumed) 1 (line 3)" },
	{ STRACE_OPEN(3) "ioctl(3, PERF_EVENT_IOC_RESET, 0", "t0: reset e0\n",
	  "f:2: the last line is cut short" },
	{ STRACE_OPEN(3) "ioctl(3, PERF_EVENT_IOC_RESET, PERF_IOC", "t0: open e0 dummy\n",
	  "damaged, or in a form that is not known\n      ioctl RESET 1 (line 2)" },
	{ "1 " STRACE_OPEN(3) "1 exit_group(0) = ?\n1 +++ exited with 0 +++\n"
	  "1 execve(\"a\", [], 0) = 0\n1 " STRACE_OPEN(3),
	  HEADING "t0: open e0 dummy\n\n" HEADING "t0: open e0 dummy\n", "" },

	/* strace: what calls mean */
	{ "perf_event_open({type=PERF_TYPE_HW_CACHE, size=0x90 => PERF_ATTR_SIZE_VER7, "
	  "config=0x8<<32|PERF_COUNT_HW_CACHE_RESULT_MISS<<16|PERF_COUNT_HW_CACHE_LL, "
	  "sample_freq=4, sample_type=PERF_SAMPLE_IP|PERF_SAMPLE_NEW, freq=1, ...}, 0, -1, -1, 0)"
	  " = -1 E2BIG (Argument list too long)\n",
	  "t0: open e0 raw type=HW_CACHE size=144 config=0x800010002 sample_freq=4 sample_type=IP "
	  "freq\nt0: close e0\n",
	  "unknown name is left at 0" },
	{ STRACE_SIZED("VER10", "defer_output=1, wakeup_events=0, config4=0x5, "
		       "sample_simd_regs_enabled=1, sample_simd_vec_reg_user=0xff"),
	  "dummy size=176 defer_output config4=5 sample_simd_regs_enabled=1 "
	  "sample_simd_vec_reg_user=255\n", "1 carried over" },
	{ STRACE_SIZED("VER11", "wakeup_events=0, sig_data=0x5"), "dummy size=176 sig_data=5\n",
	  "a size with an unknown name" },
	{ STRACE_SIZED("VER9", "wakeup_events=0, ..."), "dummy size=144\n", "newer than this strace" },
	{ STRACE_SIZED("VER7", "__reserved_1=0x3 /* Bits 63..38 */, wakeup_events=0"),
	  "dummy defer_callchain defer_output\n", "1 carried over" },
	{ STRACE_SIZED("VER7", "__reserved_1=0x101 /* Bits 63..30 */, wakeup_events=0"),
	  "dummy bpf_event defer_callchain\n", "" },
	{ STRACE_SIZED("VER7", "defer_output=1, __reserved_1=0x1 /* Bits 63..40 */, wakeup_events=0, "
		       "aux_pause=1, __reserved_3=0x1 /* Bits 931..959 */"),
	  "dummy defer_output __flags_from_40=1 aux_action=aux_pause|0x8\n", "" },
	{ "open(\"/sys/bus/event_source/devices/kprobe/type\", O_RDONLY) = 3\n"
	  "read(3, \"8\\n\", 9) = 2\n"
	  "openat(AT_FDCWD, \"/sys/kernel/tracing/events/cgroup/cgroup_mkdir/id\", 0) = 3\n"
	  "read(3, \"\\x37\\x0a\", 9) = 2\n"
	  "open(\"/sys/kernel/tracing/events/a/b/format\", 0) = 3\n"
	  "read(3, \"name: b\\nID: 1\"..., 99) = 99\n"
	  "open(\"/sys/kernel/tracing/events/a/b c/id\", 0) = 3\nread(3, \"1\\n\", 9) = 2\n"
	  "perf_event_open({type=8, size=128, config1=0x7f00, config2=4}, 0, -1, -1, 0) = 4\n"
	  "perf_event_open({type=9, size=128, config1=0x7f00, config2=4}, 0, -1, -1, 0) = 5\n"
	  "perf_event_open({type=2, size=128, config=7}, 0, -1, -1, 0) = 6\n"
	  "perf_event_open({type=2, size=128, config=1}, 0, -1, -1, 0) = 7\n",
	  "t0: open e0 kprobe\nt0: open e1 raw type=9\n"
	  "t0: open e2 tracepoint name=cgroup/cgroup_mkdir\n"
	  "t0: open e3 raw type=TRACEPOINT config=1\n", "use strace -v" },
	{ "open(\"/sys/fs/cgroup/x/\", 0) = 3\nopenat(3, \"y\", 0) = 4\n"
	  STRACE_DUMMY "3, 0, -1, PERF_FLAG_PID_CGROUP) = 5\n"
	  STRACE_DUMMY "4, 0, -1, PERF_FLAG_PID_CGROUP) = 6\n"
	  "open(\"/sys/fs/cgroup/x/y/cgroup.procs\", 1) = 7\nwrite(7, \"0\", 1) = 1\n"
	  "open(\"/proc/sys/kernel/perf_event_paranoid\", 1) = 7\nwrite(7, \"-1\", 2) = 2\n"
	  "open(\"/sys/devices/system/cpu/cpu1/online\", 1) = 7\nwrite(7, \"0\", 1) = 1\n"
	  "setresuid(9, 9, 9) = 0\nwrite(7, \"1\", 1) = 1\n",
	  "t0: open e0 dummy cpu=0 in_cgroup=a\nt0: open e1 dummy cpu=0 in_cgroup=a/b\n"
	  "t0: join a/b\nt0: paranoid -1\nt0: hotplug 0\nt0: drop_privilege\n",
	  "privilege that the actor has dropped\n      write 1 (line 12)" },
	{ STRACE_OPEN(3) STRACE_DUMMY "0, -1, -1, PERF_FLAG_FD_CLOEXEC) = 4\n"
	  "fcntl(3, F_SETFD, FD_CLOEXEC) = 0\nfcntl(4, F_SETFD, 0) = 0\nexecve(\"a\", [], 0) = 0\n"
	  "fcntl(4, F_SETFL, O_RDWR|FASYNC) = 0\ndup2(1, 4) = 4\n",
	  "t0: close e0\nt0: dup e1 e2\nt0: exec\nt0: async e2\nt0: close e2\n", "" },
	{ STRACE_OPEN(3) "mmap(NULL, 196608, PROT_READ, MAP_SHARED, 3, 0) = 0x10000\n"
	  "munmap(0x11000, 4096) = 0\nmmap(NULL, 16384, 3, 1, 3, 0) = -1 EINVAL (Invalid argument)\n"
	  "getpgid(0) = 1\ngetpgid(0) = 1\nsched_setaffinity(0, 8, [1 2]) = 0\n"
	  "ioctl(9, PERF_EVENT_IOC_ID, [1]) = 0\nioctl(9, PERF_EVENT_IOC_ID, 0x1) = -1 EBADF (Bad)\n",
	  "t0: mmap e0 2 read_only\nt0: drain e0\nt0: munmap e0\nt0: mmap e0 3\nt0: munmap e0\nt0: call 2\n"
	  "t0: move 1\nt0: id e799\n",
	  "the open of its event is missing\n      ioctl ID 1 (line 8)" },
	{ STRACE_DUMMY "55, -1, -1, 0) = 3\nfork() = 9\nkill(9, SIGSTOP) = 0\n"
	  "--- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_KILLED, si_pid=9} ---\n",
	  "t0: fork t1\nt0: open e0 dummy target=t1\nt0: fork t2\nt0: stop t2\nt0: kill t2\n",
	  "an actor stands in" },

	{ "12:00 [pid 7] " STRACE_OPEN(3) "12:01 [pid 7] vfork(strace: Process 8 attached\n"
	  "12:01  <unfinished ...>\n12:02 [pid 8]\nclose(3) = 0\n",
	  "t0: fork t1\nt1: close e0\n", "3 carried over" },
	{ STRACE_OPEN(3) "mmap(NULL, 8192, 3, MAP_SHARED, 3, 0) = 0x10000\n"
	  "poll([{fd=3, events=POLLIN}], 1, 0) = 1\n",
	  "t0: poll e0\nt0: drain e0\nt0: drain e0\n", "" },
	{ "open(\"/sys/kernel/debug/tracing/kprobe_events\", 1) = 3\n"
	  "write(3, \"r:g/a m:f.isra.0 $retval\\np:probe/g_1 _text+64\\np:c long_na\"..., 99) = 99\n"
	  TRACEPOINT("g/a", 1) TRACEPOINT("probe/g_1", 2) TRACEPOINT("kprobes/c", 3)
	  TRACEPOINT("probe/h__return", 4) TRACEPOINT("probe_libc/malloc", 5),
	  "t0: open e0 kprobe name=f config=1\nt0: open e1 kprobe name=g\nt0: open e2 kprobe\n"
	  "t0: open e3 kprobe name=h config=1\nt0: open e4 uprobe\n", "perf_event_open 2 (line 11)" },

	/* perf -vv */
	{ "perf_event_attr:\n  size 128\n  { bp_addr, config1 } 0x2\n  read_format\nID|GROUP\n----------\n"
	  "sys_perf_event_open: pid 0  cpu -1  group_fd -1  flags 0\nsys_perf_event_open failed, error -2\n"
	  "perf_event_attr:\n  type 2 (PERF_TYPE_TRACEPOINT)\n  size 128\n  config 0x13b (sched:sched_switch)\n"
	  "sys_perf_event_open: pid 9  cpu 0  group_fd -1\nflags 0 = 5\n"
	  "sys_perf_event_open: pid 9  cpu 0  group_fd 5  flags 0 = 6\n",
	  "t0: open e0 raw read_format=ID|GROUP config1=2\nt0: close e0\nt0: fork t1\n"
	  "t0: open e1 tracepoint name=sched/sched_switch target=t1 cpu=0\n"
	  "t0: open e2 tracepoint name=sched/sched_switch target=t1 cpu=0 group=e1\n", "opens alone" },
	{ "perf_event_attr:\n  type 1\n  size 128\n  config 0x9\n", HEADING "t0: open e0 dummy\n", "" },

	/* syzkaller: the five layouts, and squashed bytes */
	{ SYZ_ATTR("{0x1, 0x78, 0x9, 0x3, 0x0, 0x0, 0x3, 0x1, 0x0, 0x0, 0x0, 0x4, 0x0, 0x0, 0x0, "
		   "0x0, 0x0, 0x0, 0x7, 0x0, 0x0}"),
	  "dummy size=120 sample_period=3 disabled inherit mmap wakeup_events=4 "
	  "sample_regs_intr=7\n", "" },
	{ SYZ_ATTR("{0x4, 0x78, 0x1, 0x2, 0x0, 0x0, 0x0, 0x3, 0x0, 0x0, 0x2, " NIL_9
		   "0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0}"),
	  "raw type=RAW size=120 config=513 sample_period=3 inherit\n", "" },
	{ SYZ_ATTR("{0x1, 0x78, " NIL_9 NIL_9 NIL_9 NIL_9 "0x0, 0x5, 0x0, "
		   "@perf_config_ext={0x6}, 0x0, 0x0, 0x0, 0x7}"),
	  "size=120 wakeup_events=5 config1=6 sample_regs_intr=7\n", "" },
	{ SYZ_ATTR("{0x5, 0x70, " NIL_9 NIL_9 NIL_9 NIL_9 "0x0, 0x0, 0x1, "
		   "@perf_bp={&(0x7f0000000040), 0x4}, 0x0, 0x0, 0x0, 0x7}"),
	  "breakpoint size=112 bp_type=R bp_len=4 clockid=BOOTTIME\n", "" },
	{ SYZ_ATTR("{0x5, AUTO, " NIL_9 NIL_9 NIL_9 NIL_9 NIL_9 "0x0, 0x0, 0x0, @perf_bp, "
		   "0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x8}"),
	  "breakpoint bp_type=7 bp_len=9 sig_data=8\n", "" },
	{ SYZ_ATTR("{0x1, AUTO, " NIL_9 NIL_9 NIL_9 NIL_9 NIL_9 "0x2, 0x0, 0x0, @perf_config_ext, "
		   NIL_9 "0x0, 0x0, 0x3, 0x4, 0x1}"),
	  "cpu-clock size=152 defer_output config3=3 config4=4 sample_simd_regs_enabled=1\n", "" },
	{ SYZ_ATTR("ANY=[@ANYBLOB=\"01000000b0000000\"/168, @ANYBLOB=\"07\"]"),
	  "cpu-clock size=176 sample_simd_vec_reg_user=7\n", "" },
	{ SYZ_ATTR("ANY=[@ANYBLOB=\"0100000080000000\", @ANYRES64=r9, @ANYBLOB='\\x05\\x00'/9]"),
	  "t0: open e0 cpu-clock sample_period=5\n", "a resource among the attributes" },

	/* syzkaller: resources, races and logs */
	{ SYZ_OPEN(r0) "r1 = gettid()\nr2 = syz_clone(0x0, 0x0, 0x0, 0x0, 0x0, 0x0)\n"
	  "perf_event_open(&AUTO, r1, 0x5, r0, 0x0)\nperf_event_open(&AUTO, r2, -1, r7, 0x0)\n"
	  "mmap$perf(&(0x7f0000ffd000/0x3000)=nil, 0x3000, 0x3, 0x11, r0, 0x0) # note (async)\n"
	  "munmap(&(0x7f0000ffd000/0x3000)=nil, 0x3000)\ntkill(r2, 0x9)\n",
	  "t0: fork t1\nt0: open e1 raw target=t0 cpu=5 group=e0 size=64\n"
	  "t0: open e2 raw target=t1 group=e799 size=64\nt0: mmap e0 2\nt0: munmap e0\nt0: kill t1\n",
	  "" },
	{ SYZ_OPEN(r0) SYZ_OPEN(r1) "poll$auto(&(0x7f0000000080)={<r2=>r0, 0x1}, 0x1, 0x0)\n"
	  "dup2(0xffffffffffffffff, r0)\nr3 = dup2(r2, r1)\nclose(r3)\nclose(r1)\n",
	  "t0: poll e0\nt0: close e1\nt0: dup e0 e2\nt0: close e2\n", "" },
	{ SYZ_OPEN(r0) "ioctl$PERF_EVENT_IOC_PERIOD(r0, 0x40082404, &(0x7f0000000100)=0x7) (async)\n"
	  "ioctl$PERF_EVENT_IOC_RESET(r0, 0x2403, 0x0) (async, rerun: 1)\nsocket(0x1, 0x1, 0x0)\n"
	  "close(r0) (fail_nth: 2)\nsyz_clone(0x0, 0x0, 0x0, 0x0, 0x0, 0x0) (async)\n",
	  "t0: thread t1\nt1: move 1\nt0: thread t2\nrace\n    t1: period e0 7\n    t2: reset e0\n"
	  "    t2: reset e0\n    t0: close e0\nend\nt0: fork t3\n",
	  "no failure is injected" },
	{ SYZ_OPEN(r0) "r1 = syz_clone(0x0, 0x0, 0x0, 0x0, 0x0, 0x0)\n"
	  "sched_setaffinity(r1, 0x8, &(0x7f0000000100)=0x2) (async)\ngetpgid(0x0)\n",
	  "t1: move 1\nt0: call 1\n", "" },
	{ "#{\"repeat\":true}\n1.5s ago: executing program 0 (id=1):\n" SYZ_OPEN(r0)
	  "[   9.1][ T1] a console line\n12:00:00 executing program 1:\nsocket(0x1, 0x1, 0x0)\n"
	  "executing program 2:\n" SYZ_OPEN(r1) "close(r0)\nclose(r1",
	  HEADING "t0: open e0 dummy\n\n" HEADING "t0: open e0 dummy\n",
	  "f:4: no call is on this line (1 such line)\nf:10: the last line is cut short" },
};
// clang-format on
