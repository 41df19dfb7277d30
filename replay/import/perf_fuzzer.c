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

/* In decimal for a "d", in hexadecimal for an "x". */
static int64_t next_number(struct reader *reader, char form)
{
	char *word = next_word(&reader->rest), *end = NULL;

	if (form == 'x' && word && is_named(word, "(nil)"))
		return 0;

	int64_t value = word ? (int64_t)strtoull(word, &end, form == 'x' ? 16 : 10) : 0;
	reader->is_damaged |= !end || *end;
	return value;
}

static void read_open(struct reader *reader, const int64_t *numbers)
{
	struct builder *builder = reader->builder;
	struct foreign_open open = { .pid = (int)numbers[1],
				     .cpu = (int)numbers[2],
				     .group_fd = (int)numbers[3],
				     .flags = (uint64_t)numbers[4] };

	builder->call.result = (int)numbers[0];
	reader->is_damaged = !attr_from_words(reader->rest, &reader->attr_words, &open.attr);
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

static void read_close(struct reader *reader, const int64_t *numbers)
{
	build_close(reader->builder, (int)numbers[0], (int)numbers[0]);
}

static void read_ioctl(struct reader *reader, const int64_t *numbers)
{
	struct foreign_ioctl ioctl = { .request = (uint32_t)numbers[1], .value = numbers[2] };

	if (ioctl_kind(ioctl.request) == OP_PAUSE) {
		call_changed(reader->builder, "the log lacks the argument, so it pauses");
		ioctl.value = 1;
	}
	build_ioctl(reader->builder, (int)numbers[0], &ioctl);
}

static void read_read(struct reader *reader, const int64_t *numbers)
{
	build_read(reader->builder, (int)numbers[0], (uint64_t)numbers[1]);
}

/* The log lacks the offset, but a ring can be mapped again only at the size that it has. */
static bool is_aux_area(struct builder *builder, int event, uint64_t size)
{
	for_each(mapping, &calling_process(builder)->mappings)
		if (mapping->event == event)
			return (mapping->size - 1) / 4096 != (size - 1) / 4096;
	return false;
}

static void read_mmap(struct reader *reader, const int64_t *numbers)
{
	struct builder *builder = reader->builder;
	uint64_t size = (uint64_t)numbers[0], address = (uint64_t)numbers[2];
	int fd = (int)numbers[1];

	if (is_aux_area(builder, event_of(builder, fd), size))
		call_left_out(builder, AUX_AREA);
	else
		build_mmap(builder, fd, address, size, true);
}

/* The descriptor comes first, and may be closed by now. */
static void read_munmap(struct reader *reader, const int64_t *numbers)
{
	build_munmap(reader->builder, (uint64_t)numbers[2], (uint64_t)numbers[1]);
}

static void read_prctl(struct reader *reader, const int64_t *numbers)
{
	build_simple(reader->builder, numbers[0] ? OP_ENABLE_OWN : OP_DISABLE_OWN, 0, 0);
}

static void read_fork(struct reader *reader, const int64_t *numbers)
{
	struct builder *builder = reader->builder;
	bool forks = numbers[0];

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

static void read_poll(struct reader *reader, const int64_t *numbers)
{
	bool polled[MAX_EVENTS] = { 0 };

	for (int64_t left = numbers[0]; left > 0 && !reader->is_damaged; left--) {
		int fd = (int)next_number(reader, 'd');

		next_number(reader, 'x'); /* always POLLIN */
		/* Only a poll that found something ready is logged, so none has waited long. */
		if (!reader->is_damaged)
			build_poll(reader->builder, fd, POLLIN, false, polled);
	}
}

static void read_overflow(struct reader *reader, const int64_t *numbers)
{
	call_changed(reader->builder, "the ioctls of perf_fuzzer's signal handler are not logged");
	build_async(reader->builder, (int)numbers[0]);
}

/* The first number says how the set was drawn. */
static void read_affinity(struct reader *reader, const int64_t *numbers)
{
	int64_t lowest = NONE;
	uint64_t cpus = 0;

	/* They are in order, and only the lowest two matter. */
	for (int64_t i = 0; i < MIN(numbers[1], 2); i++) {
		int64_t cpu = next_number(reader, 'd');

		lowest = i ? lowest : cpu;
		cpus |= (uint64_t)cpu < 64 ? BIT(cpu) : 0;
	}
	if (!reader->is_damaged)
		build_affinity(reader->builder, 0, cpus, lowest);
}

static const struct record {
	char letter;
	const char *name, *forms; /* of the numbers that come first */
	void (*read)(struct reader *reader, const int64_t *numbers);
	const char *omission;
} records[] = {
	{ 'O', "perf_event_open", "ddddx", read_open, NULL },
	{ 'C', "close", "d", read_close, NULL },
	{ 'I', "ioctl", "ddd", read_ioctl, NULL },
	{ 'R', "read", "dd", read_read, NULL },
	{ 'M', "mmap", "ddx", read_mmap, NULL },
	{ 'U', "munmap", "ddx", read_munmap, NULL },
	{ 'P', "prctl", "d", read_prctl, NULL },
	{ 'F', "fork", "d", read_fork, NULL },
	{ 'p', "poll", "d", read_poll, NULL },
	{ 'o', "fcntl", "d", read_overflow, NULL },
	{ 'a', "sched_setaffinity", "dd", read_affinity, NULL },
	{ 'Q', "store", "", NULL, "no operation scribbles on the user page" },
	{ 'A', "sysctl", "", NULL, "the log lacks what was written, and a read changes nothing" },
	{ 'W', "write", "", NULL, NO_OPERATION },
	{ 'V', "vsyscall", "", NULL, NO_OPERATION },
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
	int64_t value = next_number(reader, 'd');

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
	int64_t numbers[5];

	reader->rest = line + 1;
	reader->is_damaged = false;
	for_each_in_array(record, records) {
		if (record->letter != *line)
			continue;
		call_begin(builder, record->name);
		builder->call.outcome = OUTCOME_SUCCESS;
		builder->call.result = 0;
		for (size_t i = 0; record->forms[i]; i++)
			numbers[i] = next_number(reader, record->forms[i]);
		if (record->read && !reader->is_damaged)
			record->read(reader, numbers);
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
			builder->import->account.cut_line = builder_line(builder);
	}
}
