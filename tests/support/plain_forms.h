/* Programs whose reproducers do without a general helper. */
#pragma once

static const struct example_in_c {
	int most_lines;
	const char *has, *lacks, *program;
} plain_forms[] = {
	{ 97, "signal_count++", "take_signals",
	  "check overflow.signal\nt0: open e0 breakpoint sample_period=1\nt0: async e0\n"
	  "t0: write 3\nt0: signals\n" },
	{ 87, "si_perf_data", "take_signals",
	  "check overflow.signal\n"
	  "t0: open e0 breakpoint sample_period=1 remove_on_exec sigtrap sig_data=7\n"
	  "t0: write 1\nt0: signals\n" },
	{ 50, "dup2(event0, ", "shared",
	  "check control.exec\nt0: open e0 breakpoint disabled enable_on_exec\nt0: exec\n"
	  "t0: write 2\nt0: read e0\n" },
	{ 66, "static int epoll", "sets[",
	  "check ring.poll\nt0: open e0 breakpoint sample_period=1 wakeup_events=1\n"
	  "t0: mmap e0 1\nt0: poll e0 epoll\nt0: write 1\nt0: poll e0 epoll\n" },
	{ 90, "memfd_create", "write_elf",
	  "check ring.sideband\nt0: open e0 dummy mmap\nt0: mmap e0 1\nt0: map_file\n"
	  "t0: drain e0\n" },
	{ 56, "dprintf", "write_number",
	  "check call.privilege\nt0: paranoid 1\nt0: drop_privilege\n"
	  "t0: open e0 task-clock target=all cpu=0\n" },
	{ 39, "stray_bytes = bytes - at", "struct records",
	  "check ring.framing\nt0: open e0 dummy write_backward\nt0: mmap e0 1\nt0: drain e0\n" },
	{ 79, "SET_BPF, load_verdict", "sigprocmask",
	  "check control.modify\nt0: open e0 tracepoint name=syscalls/sys_enter_getpgid\n"
	  "t0: set_bpf e0\nt0: call 2\nt0: read e0\n" },
	{ 60, "i < 3; i++) {\n\t\tmust(ioctl(event0, PERF_EVENT_IOC_DISABLE", "attr3",
	  "check count.exact\nt0: open e0 breakpoint\nt0: open e1 dummy\nt0: open e2 breakpoint\n"
	  "t0: disable e0\nt0: enable e0\nt0: disable e0\nt0: enable e0\nt0: disable e0\n"
	  "t0: enable e0\nt0: write 2\nt0: read e0\n" },
};
