/* Real guests: booting, executing binaries, and the verdict on each way that a guest can end. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "vm/errands.h"
#include "vm/guest_state.h"
#include "vm/start.h"

#define PATIENCE (60 * SECOND)
#define LOG_A_WARNING "echo 'WARNING: CPU: 0 PID: 1 at a.c:1 made_up+0x1/0x2' >/dev/kmsg"

static struct error error;
static struct guest *guest;
static struct guest_exec exec;
static struct text reply;

static int stop(void **state)
{
	(void)state;
	guest_stop(guest);
	guest = NULL;
	text_free(&exec.output);
	text_free(&exec.errors);
	text_free(&reply);
	return 0;
}

static bool try_to_boot(const char *kernel, const char *append, const char *fault)
{
	struct target_options options = { .kernel = kernel, .append = append, .fault = fault };
	struct target *target = target_new(&options, &error);

	stop(NULL);
	guest = target ? guest_start(target, &error) : NULL;
	target_delete(target);
	return guest != NULL;
}

static enum guest_outcome shell(const char *script, uint64_t time_limit)
{
	char *const arguments[] = { "-c", (char *)script, NULL };

	text_truncate(&exec.output, 0);
	text_truncate(&exec.errors, 0);
	exec.binary = "/bin/sh";
	exec.arguments = arguments;
	exec.time_limit = time_limit;

	enum guest_outcome outcome = guest_exec(guest, &exec, &error);
	exec.arguments = NULL;
	return outcome;
}

static void assert_prints(const char *script, const char *output)
{
	assert_int_equal(shell(script, PATIENCE), GUEST_REPLIED);
	assert_string_equal(text_string(&exec.output), output);
}

/* Leaves the shell in the guest, for queue(). The fault kernel's later guests are restored. */
static void boot(const char *kernel)
{
	static struct target *kept;

	if (strcmp(kernel, "fault") == 0) {
		kept = kept ?: target_new(&(struct target_options){ .kernel = kernel }, &error);
		stop(NULL);
		guest = kept ? guest_start(kept, &error) : NULL;
	} else {
		try_to_boot(kernel, NULL, NULL);
	}
	assert_string_equal(guest ? "" : error.message, "");
	assert_prints("echo $0", "/bin/sh\n");
}

static void queue(const char *script)
{
	const uint64_t no_time_limit = 0;
	struct text request = { 0 };

	text_add_bytes(&request, &no_time_limit, sizeof(no_time_limit));
	text_add(&request, "/bin/sh%c-c%c%s%c", 0, 0, script, 0);
	assert_true(guest_send(guest, LINK_EXEC, request.data, request.length));
	text_free(&request);
}

static void assert_holds(const char *text, const char *words)
{
	if (!strstr(text, words))
		assert_string_equal(text, words);
}

static void assert_crashes(uint64_t patience, const char *title, bool is_hang)
{
	assert_int_equal(guest_receive(guest, patience, &reply), GUEST_CRASHED);
	assert_string_equal(guest_crash(guest)->title, title);
	assert_int_equal(guest_crash(guest)->is_hang, is_hang);
}

static void assert_setting(const char *path, const char *value)
{
	char *const arguments[] = { (char *)path, NULL };
	struct guest_exec cat = { .binary = "/bin/cat", .arguments = arguments };

	assert_int_equal(guest_exec(guest, &cat, &error), GUEST_REPLIED);
	assert_string_equal(text_string(&cat.output), value);
	text_free(&cat.output);
	text_free(&cat.errors);
}

static void every_kernel_boots_ready_to_fuzz(void **state)
{
	static const char *const kernels[] = { OLDEST_SERIES, DEFAULT_SERIES, "fault" };

	(void)state;
	for_each_in_array(kernel, kernels) {
		boot(*kernel);
		assert_true(guest_greeting(guest)[0]);
		/* First, since "tsc-early" soon goes by itself. */
		assert_setting("/sys/devices/system/clocksource/clocksource0/current_clocksource",
			       "tsc\n");
		assert_setting("/proc/sys/kernel/perf_event_paranoid", "2\n");
		assert_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0\n");
		assert_setting("/proc/sys/kernel/perf_event_max_sample_rate", "100000\n");
		if (strcmp(*kernel, "fault") != 0) {
			assert_setting("/proc/self/attr/current", "unconfined\n"); /* AppArmor */
			assert_false(guest_set_fault(guest, "crash-warn", &error));
			assert_int_equal(error.status, STATUS_BAD_INPUT);
			assert_holds(error.message, "no planted faults");
		}
		/* start_brk: however it is randomized, the heap is clear of the watched page. */
		assert_prints(
			"read -r all </proc/1/stat; set -- $all; echo $((${47} > 0x10000000))",
			"1\n");
		assert_setting("/sys/devices/system/cpu/online", "0-2\n");
		assert_prints(
			"echo /sys/kernel/tracing/events/syscall? /sys/fs/cgroup/cgroup.proc?",
			"/sys/kernel/tracing/events/syscalls /sys/fs/cgroup/cgroup.procs\n");
	}
}

static void exec_returns_everything_and_leaves_nothing(void **state)
{
	(void)state;
	boot("fault");
	assert_prints("read x || echo end; echo bad >&2; exit 7", "end\n");
	assert_string_equal(exec.errors.data, "bad\n");
	assert_int_equal(exec.status, 7);

	assert_prints("kill -SEGV $$", "");
	assert_int_equal(exec.status, 128 + SIGSEGV);
	assert_int_equal(shell("while :; do :; done", 100 * MILLISECOND), GUEST_REPLIED);
	assert_int_equal(exec.status, PROCESS_TIMED_OUT);

	assert_int_equal(shell("printf %9000000s x", PATIENCE), GUEST_REPLIED);
	assert_int_equal(exec.output.length, 9000000);

	assert_prints("while :; do :; done & echo $! >/tmp/orphan", "");
	assert_prints("read pid </tmp/orphan && test ! -e /proc/$pid && echo gone", "gone\n");

	exec.binary = "Makefile";
	assert_int_equal(guest_exec(guest, &exec, &error), GUEST_LOST);
	assert_int_equal(error.status, STATUS_BAD_INPUT);
	assert_prints("echo alive", "alive\n");
}

static void a_request_larger_than_the_link_keeps_its_place(void **state)
{
	const struct link_file file = { .path = "/tmp/large" };
	struct text request = { 0 };

	(void)state;
	if (!guest) /* that of the test before will do */
		boot("fault");
	text_add_bytes(&request, &file, sizeof(file));
	text_add(&request, "#!/bin/sh\nexit 5\n%*s", (int)(2 * LINK_MEMORY_SIZE), "");
	queue("exit 4");
	assert_true(guest_send(guest, LINK_FILE, request.data, request.length));
	text_free(&request);
	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_REPLIED);
	assert_memory_equal(reply.data, &(int){ 4 }, sizeof(int));
	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_REPLIED);
	assert_int_equal(reply.length, 0);
	assert_int_equal(shell("/tmp/large", PATIENCE), GUEST_REPLIED);
	assert_int_equal(exec.status, 5);
}

static void a_warning_is_blamed_on_its_own_request(void **state)
{
	(void)state;
	boot("fault");
	queue("echo 'hrtimer: interrupt took 1 ns' >/dev/kmsg");
	queue(":");
	queue(LOG_A_WARNING);
	queue("echo 'BUG: later' >/dev/kmsg");
	while (!strstr(guest_console(guest), "BUG: later"))
		clock_sleep(10 * MILLISECOND);

	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_REPLIED);
	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_REPLIED);
	assert_crashes(PATIENCE, "WARNING in made_up", false);
	assert_holds(guest_console(guest) + guest_crash(guest)->offset, "made_up+0x1");
}

static void a_muted_console_hides_no_warning(void **state)
{
	(void)state;
	boot("fault");
	queue("echo 1 >/proc/sys/kernel/printk; " LOG_A_WARNING);
	assert_crashes(PATIENCE, "WARNING in made_up", false);
}

static void a_panic_is_collected_whole(void **state)
{
	(void)state;
	boot(DEFAULT_SERIES);
	assert_int_equal(shell("echo c >/proc/sysrq-trigger", PATIENCE), GUEST_CRASHED);
	assert_string_equal(guest_crash(guest)->title, "kernel panic: sysrq triggered crash");
	assert_holds(guest_console(guest), "</TASK>");
}

static void *resume_later(void *unused)
{
	clock_sleep(12 * SECOND); /* past both the patience and the kernel's own watchdog */
	kill(process_id(guest->qemu->process), SIGCONT);
	return unused;
}

static void silence_is_a_hang_but_a_pause_is_not(void **state)
{
	pthread_t thread;

	(void)state;
	boot(DEFAULT_SERIES);
	queue("echo started >/dev/kmsg; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done");
	while (!strstr(guest_console(guest), "] started"))
		clock_sleep(MILLISECOND);
	kill(process_id(guest->qemu->process), SIGSTOP);
	assert_int_equal(pthread_create(&thread, NULL, resume_later, NULL), 0);

	enum guest_outcome outcome = guest_receive(guest, 10 * SECOND, &reply);
	pthread_join(thread, NULL);
	assert_int_equal(outcome, GUEST_REPLIED);

	queue("kill -STOP $$");
	assert_crashes(SECOND / 2, "no answer from the guest", true);
}

static void our_own_failures_are_no_kernel_bugs(void **state)
{
	static const int signals[] = { SIGKILL, SIGTERM };

	(void)state;
	boot("fault");
	assert_true(guest_send(guest, LINK_GREETING, "", 0));
	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_LOST);
	assert_holds(guest_loss(guest), "is not a request");

	for_each_in_array(number, signals) {
		boot("fault");
		queue("kill -STOP $$");
		kill(process_id(guest->qemu->process), *number);
		assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_LOST);
		assert_holds(guest_loss(guest), "QEMU ended");
	}
}

static void faults_are_switched_by_name(void **state)
{
	static const char current[] = "read x </sys/module/planted/parameters/fault; echo $x";

	(void)state;
	assert_true(try_to_boot(NULL, NULL, "crash-warn"));
	assert_prints(current, "crash-warn\n");
	assert_true(guest_set_fault(guest, "none", &error));
	assert_prints(current, "none\n");
	assert_false(guest_set_fault(guest, "misspelt", &error));
	assert_int_equal(error.status, STATUS_BAD_INPUT);
	assert_holds(error.message, " stopped-task-time");
}

static void *start(void *target)
{
	struct error own_error;

	return guest_start(target, &own_error);
}

static bool is_restored(void)
{
	char *path = format("/proc/%d/cmdline", process_id(guest->qemu->process));
	struct text words = { 0 };

	assert_true(file_read(path, 1 << 20, &words, &error));

	bool is = memmem(words.data, words.length, "-incoming", sizeof("-incoming"));
	text_free(&words);
	free(path);
	return is;
}

static void assert_is_fresh(const char *greeting)
{
	assert_true(is_restored());
	assert_string_equal(guest_greeting(guest), greeting);
	assert_true(starts_with(guest_console(guest), "[    0.000000] Linux version"));
	assert_null(strstr(guest_console(guest), "{\""));
	assert_prints("read x </sys/module/planted/parameters/fault; echo $x /tmp/*; : >/tmp/used",
		      "crash-warn /tmp/*\n");
}

/* The threads that start them have ended by the time they are used. */
static void later_guests_come_from_one_snapshot(void **state)
{
	struct target *target =
		target_new(&(struct target_options){ .fault = "crash-warn" }, &error);
	pthread_t threads[2];

	stop(state);
	assert_non_null(guest = guest_start(target, &error));
	assert_false(is_restored());

	char *greeting = format("%s", guest_greeting(guest));
	for_each_in_array(thread, threads)
		assert_int_equal(pthread_create(thread, NULL, start, target), 0);
	for_each_in_array(thread, threads) {
		stop(state);
		pthread_join(*thread, (void **)&guest);
		assert_is_fresh(greeting);
		queue(LOG_A_WARNING);
		assert_crashes(PATIENCE, "WARNING in made_up", false);
	}
	stop(state);
	assert_non_null(guest = guest_start(target, &error));
	target_delete(target);
	assert_is_fresh(greeting);
	free(greeting);
}

static void assert_does_not_boot(const char *kernel, const char *append, const char *words)
{
	assert_false(try_to_boot(kernel, append, NULL));
	assert_int_equal(error.status, STATUS_NO_TARGET);
	assert_holds(error.message, words);
}

static void a_failed_boot_names_its_cause(void **state)
{
	(void)state;
	assert_does_not_boot("fault", "pci=off", "CONFIG_PCI");
	assert_does_not_boot("fault", "rdinit=/absent", "Kernel panic");
	assert_does_not_boot(DEFAULT_SERIES, "rdinit=/absent root=/dev/sda rootwait",
			     "hangs while booting");
}

/* The last test, since the flag stays up. */
static void an_interrupt_ends_the_wait_and_qemu(void **state)
{
	boot("fault");
	queue("kill -STOP $$");
	interrupt_catch();
	raise(SIGINT);
	assert_int_equal(guest_receive(guest, PATIENCE, &reply), GUEST_INTERRUPTED);

	pid_t qemu = process_id(guest->qemu->process);
	stop(state);
	assert_int_equal(kill(qemu, 0), -1);
}

/* An argument picks tests by a pattern. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kernel_boots_ready_to_fuzz),
		cmocka_unit_test(exec_returns_everything_and_leaves_nothing),
		cmocka_unit_test(a_request_larger_than_the_link_keeps_its_place),
		cmocka_unit_test(a_warning_is_blamed_on_its_own_request),
		cmocka_unit_test(a_muted_console_hides_no_warning),
		cmocka_unit_test(a_panic_is_collected_whole),
		cmocka_unit_test(silence_is_a_hang_but_a_pause_is_not),
		cmocka_unit_test(our_own_failures_are_no_kernel_bugs),
		cmocka_unit_test(faults_are_switched_by_name),
		cmocka_unit_test(later_guests_come_from_one_snapshot),
		cmocka_unit_test(a_failed_boot_names_its_cause),
		cmocka_unit_test(an_interrupt_ends_the_wait_and_qemu),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests_name("vm", tests, NULL, stop);
}
