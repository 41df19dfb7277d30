/* perf_fuzzer's replay logs: a letter and numbers for each call that succeeded. */
#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "replay/import/formats.h"

enum {
	CHILD_PID = FIRST_MADE_UP, /* there is one child at a time */
	OUTSIDER_PID,
};

struct reader {
	struct builder *builder;
	char *rest;
	bool is_damaged;
	size_t attr_words; /* in this log's opens; 0 before the first */
};

static int64_t number_in(struct reader *reader, const char *word, int base)
{
	char *end = NULL;
	int64_t value = word ? (int64_t)strtoull(word, &end, base) : 0;

	reader->is_damaged |= !end || *end;
	return value;
}

static int64_t decimal(struct reader *reader)
{
	return number_in(reader, next_word(&reader->rest), 10);
}

static uint64_t hexadecimal(struct reader *reader)
{
	const char *word = next_word(&reader->rest);

	return word && is_named(word, "(nil)") ? 0 : (uint64_t)number_in(reader, word, 16);
}

static void read_open(struct reader *reader)
{
	struct builder *builder = reader->builder;
	struct foreign_open open = { 0 };

	builder->call.result = (int)decimal(reader);
	open.pid = (int)decimal(reader);
	open.cpu = (int)decimal(reader);
	open.group_fd = (int)decimal(reader);
	open.flags = hexadecimal(reader);
	reader->is_damaged |= !attr_from_words(reader->rest, &reader->attr_words, &open.attr);
	if (builder->call.result < 0)
		builder->call.outcome = OUTCOME_FAILURE;
	if (open.pid > 0 && open.pid != builder->scene.pids[0] &&
	    !(open.flags & PERF_FLAG_PID_CGROUP)) {
		bool may_be_child = open.pid > builder->scene.pids[0] &&
				    actor_lives(builder, actor_of(builder, CHILD_PID));

		call_changed(builder, STAND_IN);
		open.pid = may_be_child ? CHILD_PID : OUTSIDER_PID;
	}
	if (!reader->is_damaged)
		build_open(builder, &open);
}

static void read_close(struct reader *reader)
{
	int fd = (int)decimal(reader);

	if (!reader->is_damaged)
		build_close(reader->builder, fd, fd);
}

static void read_ioctl(struct reader *reader)
{
	int fd = (int)decimal(reader);
	struct foreign_ioctl ioctl = { .request = (uint32_t)decimal(reader) };

	ioctl.value = decimal(reader);
	if (ioctl_kind(ioctl.request) == OP_PAUSE) {
		call_changed(reader->builder, "the log lacks the argument, so it pauses");
		ioctl.value = 1;
	}
	if (!reader->is_damaged)
		build_ioctl(reader->builder, fd, &ioctl);
}

static void read_read(struct reader *reader)
{
	int fd = (int)decimal(reader);
	uint64_t size = (uint64_t)decimal(reader);

	if (!reader->is_damaged)
		build_read(reader->builder, fd, size);
}

/* The log lacks the offset, but a ring can be mapped again only at the size that it has. */
static bool is_aux_area(struct builder *builder, int event, uint64_t size)
{
	for_each(mapping, &calling_process(builder)->mappings)
		if (mapping->event == event)
			return (mapping->size - 1) / 4096 != (size - 1) / 4096;
	return false;
}

static void read_mmap(struct reader *reader)
{
	struct builder *builder = reader->builder;
	uint64_t size = (uint64_t)decimal(reader);
	int fd = (int)decimal(reader), event = event_of(builder, fd);
	uint64_t address = hexadecimal(reader);

	if (is_aux_area(builder, event, size))
		call_left_out(builder, AUX_AREA);
	else if (!reader->is_damaged)
		build_mmap(builder, fd, address, size, true);
}

static void read_munmap(struct reader *reader)
{
	decimal(reader); /* the descriptor, which may be closed by now */

	uint64_t size = (uint64_t)decimal(reader), address = hexadecimal(reader);
	if (!reader->is_damaged)
		build_munmap(reader->builder, address, size);
}

static void read_prctl(struct reader *reader)
{
	bool enables = decimal(reader);

	if (!reader->is_damaged)
		build_simple(reader->builder, enables ? OP_ENABLE_OWN : OP_DISABLE_OWN, 0, 0);
}

static void read_fork(struct reader *reader)
{
	struct builder *builder = reader->builder;
	bool forks = decimal(reader);

	if (reader->is_damaged)
		return;
	if (!forks)
		strcpy(builder->call.name, "kill");
	/* Two forks in a row mean that the first one failed. */
	if (!forks || actor_lives(builder, actor_of(builder, CHILD_PID)))
		build_signal(builder, CHILD_PID, SIGKILL);
	if (forks) {
		call_changed(builder, "the child waits, where perf_fuzzer's spins");
		build_task(builder, CHILD_PID, false);
	}
}

static void read_poll(struct reader *reader)
{
	bool polled[MAX_EVENTS] = { 0 };

	for (int64_t left = decimal(reader); left > 0 && !reader->is_damaged; left--) {
		int fd = (int)decimal(reader);

		hexadecimal(reader); /* always POLLIN */
		/* Only a poll that found something ready is logged, so none has waited long. */
		if (!reader->is_damaged)
			build_poll(reader->builder, fd, POLLIN, false, polled);
	}
}

static void read_overflow(struct reader *reader)
{
	int fd = (int)decimal(reader);

	call_changed(reader->builder, "the ioctls of perf_fuzzer's signal handler are not logged");
	if (!reader->is_damaged)
		build_on_event(reader->builder, OP_ASYNC, fd);
}

static void read_affinity(struct reader *reader)
{
	int64_t lowest = NONE;
	uint64_t cpus = 0;

	decimal(reader); /* how the set was drawn */
	/* They are in order, and only the lowest two matter. */
	for (int64_t count = decimal(reader), i = 0; i < MIN(count, 2); i++) {
		int64_t cpu = decimal(reader);

		lowest = i ? lowest : cpu;
		cpus |= (uint64_t)cpu < 64 ? BIT(cpu) : 0;
	}
	if (!reader->is_damaged)
		build_affinity(reader->builder, 0, cpus, lowest);
}

static const struct record {
	char letter;
	const char *name;
	void (*read)(struct reader *reader);
	const char *omission;
} records[] = {
	{ 'O', "perf_event_open", read_open, NULL },
	{ 'C', "close", read_close, NULL },
	{ 'I', "ioctl", read_ioctl, NULL },
	{ 'R', "read", read_read, NULL },
	{ 'M', "mmap", read_mmap, NULL },
	{ 'U', "munmap", read_munmap, NULL },
	{ 'P', "prctl", read_prctl, NULL },
	{ 'F', "fork", read_fork, NULL },
	{ 'p', "poll", read_poll, NULL },
	{ 'o', "fcntl", read_overflow, NULL },
	{ 'a', "sched_setaffinity", read_affinity, NULL },
	{ 'Q', "store", NULL, "no operation scribbles on the user page" },
	{ 'A', "sysctl", NULL, "the log lacks what was written, and a read changes nothing" },
	{ 'W', "write", NULL, NO_OPERATION },
	{ 'V', "vsyscall", NULL, NO_OPERATION },
};

bool is_perf_fuzzer_line(const char *line)
{
	size_t space = *line ? strspn(line + 1, " \t") : 0;
	const char *number = line + 1 + space;

	return space && strchr("OCIRMUPFpoaQAWVSGr", *line) &&
	       isdigit((unsigned char)number[*number == '-']);
}

/* The seed, the fuzzer's pid and the sample rate open each run. */
static void read_setting(struct reader *reader, char letter)
{
	struct builder *builder = reader->builder;
	int64_t value = decimal(reader);

	if (reader->is_damaged) {
		builder_skip_line(builder);
	} else if (letter == 'S') {
		builder_next_program(builder);
		reader->attr_words = 0;
	} else if (letter == 'G') {
		builder->scene.pids[0] = (int)value;
	} else if (value > 0 && value != USUAL_SAMPLE_RATE) {
		call_begin(builder, "sysctl");
		build_simple(builder, OP_SAMPLE_RATE,
			     build_clamped(builder, OP_SAMPLE_RATE, 0, value), 0);
		call_end(builder);
	}
}

static void read_line(struct reader *reader, char *line)
{
	struct builder *builder = reader->builder;

	reader->rest = line + 1;
	reader->is_damaged = false;
	for_each_in_array(record, records) {
		if (record->letter != *line)
			continue;
		call_begin(builder, record->name);
		builder->call.outcome = OUTCOME_SUCCESS;
		builder->call.result = 0;
		if (record->read)
			record->read(reader);
		builder->call.omission =
			reader->is_damaged ? UNREADABLE : record->omission ?: builder->call.omission;
		call_end(builder);
		return;
	}
	read_setting(reader, *line);
}

void read_perf_fuzzer(struct builder *builder)
{
	struct reader reader = { .builder = builder };

	for (char *line; (line = builder_next_line(builder));) {
		/* If failures are logged, each attempt to open is, before it is made. */
		if (starts_with(line, "# O -1 "))
			line += 2;
		if (is_perf_fuzzer_line(line))
			read_line(&reader, line);
		else if (*line != '#')
			builder_skip_line(builder);
		if (builder->lines->is_cut)
			builder->account->cut_line = builder->lines->number;
	}
}
