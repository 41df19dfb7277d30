/* strace's output: puts together the calls that other lines have broken, and finds their tasks. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/stamp.h"
#include "replay/import/formats.h"
#include "replay/import/strace_files.h"
#include "replay/import/strace_line.h"
#include "replay/import/syscalls.h"

enum {
	MAX_UNFINISHED = 1024,
	MAX_PIECES = 64,
};

/* A call, or as much as has been seen of it. */
struct piece {
	int pid;
	struct file_line line;
	struct text text;
	bool is_wrapped;
	bool is_made;	    /* ahead of its result */
	size_t begun_after; /* so many calls on events */
};

struct reader {
	struct builder *builder;
	VECTOR(struct piece) unfinished; /* the oldest first */
	struct piece current;		 /* one whose line was broken by other output */
	int pieces;
	bool attached_to_threads;
	struct text stamp; /* of the last line that was strace's */
	int lone_pid;	   /* of a line that had nothing after it */
	size_t calls_on_events;
	struct terms terms;
};

static bool is_call_of(const struct piece *piece, const char *const *names)
{
	for (; *names; names++)
		if (starts_with(text_string(&piece->text), *names))
			return true;
	return false;
}

/* A line without a pid belongs to the only task that is alive. */
static void choose_actor(struct builder *builder, int pid)
{
	uint64_t alive = builder->scene.task_set.alive & ~builder->scene.gone;

	if (pid)
		call_is_by(builder, pid);
	else if (alive)
		builder->call.actor = next_bit(alive, 0);
}

static void read_result(struct builder *builder, const char *result)
{
	if (!result || *result == '?') {
		/* A call that is to be restarted is printed again. */
		if (result && strstr(result, "ERESTART"))
			builder->call.outcome = OUTCOME_FAILURE;
		return;
	}
	builder->call.outcome = *result == '-' ? OUTCOME_FAILURE : OUTCOME_SUCCESS;
	builder->call.result = (int64_t)strtoull(result, NULL, 0);

	const char *name = result + strcspn(result, "E");
	for (int error = 1; *result == '-' && error <= EHWPOISON; error++)
		if (strerrorname_np(error) && starts_with(name, strerrorname_np(error)) &&
		    strchr(" ", name[strlen(strerrorname_np(error))]))
			builder->call.error = error;
}

/* Other tasks' calls have overlapped it, or there are threads whose calls cannot be placed. */
static bool is_unordered(const struct reader *reader, const struct piece *piece)
{
	const struct builder *builder = reader->builder;
	int actor = builder->call.actor;

	for_each(other, &reader->unfinished)
		if (starts_with(other->text.data, "ioctl("))
			return true;
	return piece->begun_after != reader->calls_on_events ||
	       (actor != NONE && (!piece->pid || builder->import->siblings.count) &&
		count_bits(task_set_threads_of(&builder->scene.task_set, actor)) > 1);
}

/* What such a call writes may be in the middle of its own line. */
static bool is_plain_output(struct builder *builder, const char *name, const char *arguments)
{
	return is_named(name, "write") && builder->call.actor != NONE &&
	       !descriptor_of(builder, (int)strtol(arguments, NULL, 10));
}

static void make_call(struct reader *reader, struct piece *piece, const char *result)
{
	struct builder *builder = reader->builder;

	if (piece->is_made)
		return;
	piece->is_made = true;

	AUTO_FREE char *copy = duplicate(piece->text.data, piece->text.length + 1);
	char *arguments = copy, *name = strsep(&arguments, "(");
	const struct syscall *syscall = syscall_named(name);

	call_begin(builder, name);
	builder->call.line = piece->line;
	if (syscall) {
		char *mark = strstr(arguments, "<unfinished ...>"); /* the task died in the call */

		if (mark && ends_with(mark, "?"))
			*mark = '\0';
		choose_actor(builder, piece->pid);
		read_result(builder, result);
		builder->call.is_wrapped = piece->is_wrapped;
		builder->call.is_unordered =
			builder->import->recorded && is_unordered(reader, piece);
		if (!is_plain_output(builder, name, arguments))
			build_syscall(builder, syscall,
				      terms_parse(&reader->terms, arguments, DIALECT_STRACE),
				      DIALECT_STRACE);
	} else {
		call_left_out(builder, NO_OPERATION);
	}
	reader->calls_on_events +=
		builder->call.op_count && (is_named(name, "read") || is_named(name, "ioctl"));
	call_end(builder);
}

static struct piece take_unfinished(struct reader *reader, struct piece *piece)
{
	struct piece taken = *piece, *end = reader->unfinished.items + --reader->unfinished.count;

	memmove(piece, piece + 1, (size_t)(end - piece) * sizeof(*piece));
	return taken;
}

/* It never returned: if the kernel died, it is the call that matters most. */
static void abandon(struct reader *reader, struct piece *piece)
{
	struct piece taken = take_unfinished(reader, piece);

	make_call(reader, &taken, NULL);
	text_free(&taken.text);
}

/* The pid is printed only while there are several tasks, which may change during a call. */
static struct piece *unfinished_of(struct reader *reader, int pid)
{
	struct piece *found = NULL;

	for_each(piece, &reader->unfinished) {
		if (piece->pid == pid)
			return piece;
		if (!pid || (!piece->pid && actor_of(reader->builder, pid) == 0))
			found = piece;
	}
	return found;
}

static void abandon_call_of(struct reader *reader, int pid)
{
	struct piece *last = unfinished_of(reader, pid);

	if (last)
		abandon(reader, last);
}

static void set_aside(struct reader *reader)
{
	/* Others can see the effect of these before they return. */
	static const char *const prompt[] = { "close(", "munmap(", "exit", "kill(", NULL };

	if (is_call_of(&reader->current, prompt))
		make_call(reader, &reader->current, NULL);
	if (reader->unfinished.count == MAX_UNFINISHED)
		abandon(reader, reader->unfinished.items);
	*vector_add(&reader->unfinished) = reader->current;
	reader->current = (struct piece){ 0 };
}

/* The current call gets no more text. Without a result, it may be the program's output. */
static void end_current(struct reader *reader)
{
	struct piece *current = &reader->current;

	if (current->text.length) {
		char *name = strndupa(current->text.data,
				      MIN(strcspn(current->text.data, "("), CALL_NAME_SIZE));

		if (current->pid || syscall_named(name))
			make_call(reader, current, NULL);
		else
			line_tally_add(&reader->builder->import->account.other_lines,
				       current->line);
	}
	text_truncate(&current->text, 0);
}

static void continue_current(struct reader *reader, const char *more)
{
	struct text *text = &reader->current.text;
	const char *remark = strstr(more, "strace: Process "), *mark, *result;

	text_add_bytes(text, more, remark ? (size_t)(remark - more) : strlen(more));
	if ((mark = strace_break_in(text->data)) && mark > strchr(text->data, '(')) {
		text_truncate(text, (size_t)(mark - text->data));
		set_aside(reader);
	} else if ((result = strace_result_in(text->data))) {
		make_call(reader, &reader->current, result);
		text_truncate(text, 0);
	} else if (++reader->pieces == MAX_PIECES || text->length > MAX_LINE_SIZE) {
		end_current(reader);
	} else {
		text_add_bytes(text, " ", 1);
		reader->current.is_wrapped = true;
	}
}

/* A child can run before the call that starts it returns. */
static bool is_early_child(struct reader *reader, int pid)
{
	static const char *const births[] = { "clone(", "clone3(", "fork(", "vfork(", NULL };

	for_each(piece, &reader->unfinished) {
		char result[16];

		if (piece->is_made || !is_call_of(piece, births))
			continue;
		snprintf(result, sizeof(result), "%d", pid);
		make_call(reader, piece, result);
		return true;
	}
	return false;
}

static void meet_task(struct reader *reader, const struct strace_line *line)
{
	struct builder *builder = reader->builder;
	struct scene *scene = &builder->scene;
	bool is_known = !line->pid || task_is_known(builder, line->pid);

	/* Once every task has ended, another run follows. */
	if (line->kind == STRACE_CALL && !(scene->task_set.alive & ~scene->gone) &&
	    (!line->pid || !is_known || starts_with(line->body, "execve("))) {
		while (reader->unfinished.count)
			abandon(reader, reader->unfinished.items);
		builder_next_program(builder);
	}
	if (is_known || (line->kind != STRACE_RESUMED && is_early_child(reader, line->pid)))
		return;
	if (!scene->pids[0]) {
		scene->pids[0] = line->pid;
	} else if (line->kind == STRACE_CALL) {
		call_begin(builder, "(new task)");
		call_changed(builder, "its start is not in the trace, so t0 starts it");
		build_task(builder, line->pid, reader->attached_to_threads);
		call_end(builder);
	}
}

/* For an end that no call has shown. */
static void end_task(struct reader *reader, int pid, bool ends_process)
{
	struct builder *builder = reader->builder;

	abandon_call_of(reader, pid);
	forget_extra_task(builder, pid);
	if (pid ? !actor_lives(builder, actor_of(builder, pid))
		: !(builder->scene.task_set.alive & ~builder->scene.gone))
		return;
	call_begin(builder, "exit");
	choose_actor(builder, pid);
	build_exit(builder, ends_process);
	call_end(builder);
}

/* Without -f, only SIGCHLD tells of a child's end. */
static void read_signal(struct reader *reader, const char *body)
{
	const char *details = starts_with(body, "--- SIGCHLD") ? strchr(body, '{') : NULL;

	if (!details)
		return;

	AUTO_FREE char *fields = format("%.*s", (int)strcspn(details + 1, "}"), details + 1);
	const struct term *info = terms_parse(&reader->terms, fields, DIALECT_STRACE);
	int64_t code = info ? term_field(info, "si_code", 0)->number : 0;
	int pid = info ? (int)term_field(info, "si_pid", 0)->number : 0;

	if (pid > 0 && code >= CLD_EXITED && code <= CLD_DUMPED)
		end_task(reader, pid, true);
}

static void read_resumed(struct reader *reader, const struct strace_line *line)
{
	struct builder *builder = reader->builder;
	struct piece *start = unfinished_of(reader, line->pid);
	size_t length = strcspn(line->name, " ");

	if (start && strncmp(start->text.data, line->name, length) == 0 &&
	    start->text.data[length] == '(') {
		text_free(&reader->current.text);
		reader->current = take_unfinished(reader, start);
		reader->current.pid = reader->current.pid ?: line->pid;
		continue_current(reader, line->body);
		return;
	}
	call_begin(builder, "(resumed)");
	call_left_out(builder, "its first half is missing");
	call_end(builder);
}

static void read_other(struct reader *reader, const char *text, int pid)
{
	if (strstr(text, "strace: Process "))
		reader->attached_to_threads |= ends_with(text, " threads");
	else if (reader->current.text.length)
		continue_current(reader, stamp_match(text_string(&reader->stamp), text).rest);
	else if (pid && (reader->stamp.length || strstr(text, "[pid")))
		reader->lone_pid = pid;
	else
		builder_skip_line(reader->builder);
}

static void read_line(struct reader *reader, const char *text, int file_pid)
{
	struct strace_line line = strace_line_split(text);
	int lone_pid = reader->lone_pid;

	reader->lone_pid = 0;
	if (line.kind == STRACE_OTHER) {
		read_other(reader, text, line.pid);
		return;
	}
	if (line.pid || line.stamp_length) {
		text_truncate(&reader->stamp, 0);
		text_add_bytes(&reader->stamp, text, line.stamp_length);
	}
	line.pid = file_pid ?: line.pid ?: line.stamp_length ? 0 : lone_pid;
	end_current(reader);
	meet_task(reader, &line);
	reader->pieces = 0;
	if (line.kind == STRACE_CALL) {
		abandon_call_of(reader, line.pid); /* grep may have dropped its second half */
		reader->current = (struct piece){ .pid = line.pid,
						  .line = builder_line(reader->builder),
						  .begun_after = reader->calls_on_events,
						  .text = reader->current.text };
		continue_current(reader, line.body);
	} else if (line.kind == STRACE_RESUMED) {
		read_resumed(reader, &line);
	} else if (line.kind == STRACE_SIGNAL) {
		read_signal(reader, line.body);
	} else {
		end_task(reader, line.pid, starts_with(line.body, "+++ killed"));
	}
}

void read_strace(struct builder *builder)
{
	AUTO_FREE struct reader *reader = allocate(sizeof(*reader));
	struct strace_files *files = strace_files_new(builder);
	int pid;

	reader->builder = builder;
	builder->drains_rings = true;
	for (const char *line; (line = strace_files_next(files, &pid));) {
		if (builder->lines->is_cut && !strace_result_in(line) && !ends_with(line, "+++"))
			builder->import->account.cut_line = builder_line(builder);
		read_line(reader, line, pid);
	}
	while (reader->unfinished.count)
		abandon(reader, reader->unfinished.items);
	end_current(reader);
	strace_files_delete(files);
	text_free(&reader->stamp);
	free(reader->unfinished.items);
	text_free(&reader->current.text);
}
