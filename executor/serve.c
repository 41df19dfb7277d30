#include "executor/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "executor/boot.h"
#include "executor/exec.h"
#include "executor/patching.h"
#include "executor/runner.h"
#include "executor/survey.h"
#include "program/omission.h"

#define FAULT_PARAMETERS "/sys/module/planted/parameters/"
#define MAX_KERNEL_LOG ((size_t)256 << 10)
/* Only a bell that went missing is waited for this long. */
#define IDLE_MILLISECONDS 100

static struct link host;
static int bell_input = STDIN_FILENO, bell_output = STDOUT_FILENO, kernel_log;
static bool is_guest;

static int open_bell(void)
{
	int fd = open("/dev/console", O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct termios mode;

	if (fd < 0 || tcgetattr(fd, &mode) != 0)
		give_up("the kernel has no serial console: %s", strerror(errno));
	cfmakeraw(&mode);
	tcsetattr(fd, TCSANOW, &mode);
	return fd;
}

static void ring_bell(void)
{
	const char byte = LINK_BELL;

	if (link_peer_wants_bell(&host) && write(bell_output, &byte, 1) < 0 && errno != EAGAIN &&
	    errno != EINTR)
		give_up("cannot write to the console: %s", strerror(errno));
}

static void sleep_until_bell(void)
{
	struct pollfd console = { .fd = bell_input, .events = POLLIN };
	char bytes[256];

	link_want_bell(&host, true);
	if (!link_has_message(&host) && poll(&console, 1, IDLE_MILLISECONDS) > 0 &&
	    read(bell_input, bytes, sizeof(bytes)) <= 0)
		clock_sleep(MILLISECOND); /* a console that was hung up is always ready */
	link_want_bell(&host, false);
}

/* Waits for room if need be. */
static void serve_send(enum link_kind kind, const void *bytes, size_t size)
{
	size_t sent = 0;

	if (size > LINK_MAX_REPLY)
		give_up("a reply of %zu bytes is too large for the link", size);
	while (!link_send(&host, kind, bytes, size, &sent)) {
		ring_bell();
		clock_sleep(MILLISECOND);
	}
}

/* A record is "LEVEL,SEQUENCE,TIME,FLAGS;TEXT\n", with the text's own newlines escaped. */
static void add_log_record(struct text *log, const char *record)
{
	static const char newline[] = "\\x0a";
	const char *separator = strchr(record, ';');

	if (!separator)
		return;
	for (const char *at = separator + 1; *at && *at != '\n'; at++) {
		bool escaped = *at == '\\' && starts_with(at, newline);

		text_add_bytes(log, escaped ? "\n" : at, 1);
		if (escaped)
			at += strlen(newline) - 1;
	}
	text_add_bytes(log, "\n", 1);
}

/* The console alone could not say which of several queued requests a warning belongs to. */
static void forward_kernel_log(void)
{
	static char record[8192];
	AUTO(text) log = { 0 };

	while (log.length < MAX_KERNEL_LOG) {
		ssize_t size = read(kernel_log, record, sizeof(record) - 1);

		if (size < 0 && errno == EPIPE) /* some records were overwritten */
			continue;
		if (size <= 0)
			break;
		record[size] = '\0';
		add_log_record(&log, record);
	}
	if (log.length)
		serve_send(LINK_KERNEL_LOG, log.data, log.length);
}

static void set_fault(const char *name, struct text *complaint)
{
	AUTO(text) names = { 0 };
	struct error ignored;

	if (!file_read(FAULT_PARAMETERS "names", 65536, &names, &ignored)) {
		text_add(complaint, "this kernel has no planted faults: leave out --kernel to use "
				    "the one that has");
	} else if (!*name || !write_setting(FAULT_PARAMETERS "fault", name)) {
		text_add(complaint, "no planted fault is called \"%s\"; there are:", name);
		for_each_part(word, text_string(&names), " ,\n")
			if (*word)
				text_add(complaint, " %s", word);
	}
}

static void run_program(const struct text *request, struct text *reply)
{
	static struct text coverage;

	text_truncate(&coverage, 0);
	runner_run(request->data, request->length, reply, &coverage);
	if (coverage.length)
		serve_send(LINK_COVERAGE, coverage.data, coverage.length);
}

static void answer(enum link_kind kind, const struct text *request, struct text *reply)
{
	if (!is_guest && (kind == LINK_FILE || kind == LINK_EXEC || kind == LINK_FAULT))
		give_up("message kind %d is for a guest only", (int)kind);
	switch (kind) {
	case LINK_PROGRAM:
		run_program(request, reply);
		break;
	case LINK_FILE:
		exec_store_file(request, reply);
		break;
	case LINK_EXEC:
		runner_release();
		exec_run(request, serve_send, reply);
		break;
	case LINK_SURVEY:
		survey(text_string(request), reply);
		break;
	case LINK_FAULT:
		set_fault(text_string(request), reply);
		break;
	case LINK_MUTANTS:
		file_read("/sys/kernel/debug/mutants", LINK_MAX_REPLY, reply, &(struct error){ 0 });
		break;
	case LINK_PING:
		break;
	default:
		give_up("message kind %d is not a request", (int)kind);
	}
}

static enum link_kind await_request(struct text *request)
{
	enum link_result result = LINK_EMPTY;
	enum link_kind kind;

	while (result == LINK_EMPTY) {
		/* While requests are queued the host polls, which spares us the slow console. */
		if (!link_has_message(&host))
			ring_bell();
		while (!link_has_message(&host))
			sleep_until_bell();
		result = link_receive(&host, &kind, request);
	}
	if (result != LINK_RECEIVED)
		give_up("the link's memory is corrupt");
	return kind;
}

/* Or every later fork would copy its page tables. */
static void give_back_if_large(struct text *buffer)
{
	if (buffer->length <= LINK_PIECE)
		return;
	text_free(buffer);
	malloc_trim(0);
}

void serve(void *link_memory, const struct features *known)
{
	struct text request = { 0 }, reply = { 0 };

	is_guest = !is_host(known);
	if (is_guest)
		bell_input = bell_output = open_bell();
	host = link_attach(link_memory, LINK_GUEST);
	runner_start(known, &reply);
	if (is_guest)
		boot_await_clock();
	if (is_guest && runs_stale_code())
		text_add(&reply, LINK_STALE_CODE);
	kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (kernel_log < 0 && is_guest)
		give_up("cannot open /dev/kmsg (%s): the kernel needs CONFIG_PRINTK",
			strerror(errno));
	lseek(kernel_log, 0, SEEK_END);
	/* A warning that the probes have used up must come again, for a program to be blamed. */
	if (is_guest)
		write_setting("/sys/kernel/debug/clear_warn_once", "1");
	serve_send(LINK_GREETING, reply.data, reply.length);

	for (;;) {
		enum link_kind kind = await_request(&request);

		text_truncate(&reply, 0);
		answer(kind, &request, &reply);
		forward_kernel_log();
		serve_send(LINK_REPLY, reply.data, reply.length);
		give_back_if_large(&request);
		give_back_if_large(&reply);
	}
}
