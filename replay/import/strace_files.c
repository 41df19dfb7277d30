/*
 * With -tt the lines go by their times. Otherwise a thread runs as soon as it is started, and a
 * process as late as it can: before its parent waits for it, signals it or exits.
 */
#include "replay/import/strace_files.h"

#include "replay/import/strace_line.h"

struct task_file {
	int pid;
	struct lines *lines;
	const char *line; /* that is next; NULL at the end */
	struct task_file *parent, *resumes;
	bool is_started;
};

struct strace_files {
	struct builder *builder;
	VECTOR(struct task_file) tasks; /* in the order of their pids */
	struct task_file *running;
	bool is_timed;
};

int strace_file_pid(const char *path)
{
	const char *dot = strrchr(path, '.');
	size_t digits = dot ? strspn(dot + 1, DIGITS) : 0;

	return digits && digits < 9 && !dot[1 + digits] ? (int)strtol(dot + 1, NULL, 10) : 0;
}

static int by_pid(const void *left, const void *right)
{
	return ((const struct task_file *)left)->pid - ((const struct task_file *)right)->pid;
}

static void advance(struct strace_files *files, struct task_file *task)
{
	files->builder->lines = task->lines;
	task->line = builder_next_line(files->builder);
}

/* Of the day or since the epoch, and finer than a second. Those of -r are neither. */
static bool has_time(const char *line)
{
	size_t whole = strspn(line, DIGITS ":");

	return whole >= strlen("12:00:00") && line[whole] == '.';
}

struct strace_files *strace_files_new(struct builder *builder)
{
	struct strace_files *files = allocate(sizeof(*files));

	files->builder = builder;
	vector_add(&files->tasks)->lines = builder->lines;
	for_each(sibling, &builder->import->siblings)
		vector_add(&files->tasks)->lines = sibling;
	files->is_timed = true;
	for_each(task, &files->tasks) {
		task->pid = files->tasks.count > 1 ? strace_file_pid(task->lines->name) : 0;
		advance(files, task);
		files->is_timed &= !task->line || has_time(task->line);
	}
	qsort(files->tasks.items, files->tasks.count, sizeof(struct task_file), by_pid);
	if (files->tasks.count > 1 && !files->is_timed)
		builder->import->account.remark =
			"the order between the tasks' files is a guess; strace -tt would tell it";
	return files;
}

void strace_files_delete(struct strace_files *files)
{
	free(files->tasks.items);
	free(files);
}

static struct task_file *unstarted(struct strace_files *files, const char *digits)
{
	struct task_file key = { .pid = (int)strtol(digits, NULL, 10) };
	struct task_file *task =
		bsearch(&key, files->tasks.items, files->tasks.count, sizeof(key), by_pid);

	return task && !task->is_started ? task : NULL;
}

static bool start(struct strace_files *files, struct task_file *task)
{
	task->is_started = true;
	task->resumes = files->running;
	files->running = task;
	return true;
}

static bool is_call(const struct strace_line *line, const char *name)
{
	return starts_with(line->name ?: line->body, name);
}

/* After the builder has seen the running task's line. */
static struct task_file *thread_started_by(struct strace_files *files, struct task_file *task)
{
	struct strace_line line = strace_line_split(task->line);
	const char *result = strace_result_in(line.body);
	struct task_file *child = result ? unstarted(files, result) : NULL;

	if (!child ||
	    !(is_call(&line, "clone") || is_call(&line, "fork") || is_call(&line, "vfork")))
		return NULL;
	child->parent = task;

	int actor = actor_of(files->builder, child->pid);
	return actor != NONE && files->builder->scene.task_set.process[actor] != actor ? child
										       : NULL;
}

static bool start_child_that_is_due(struct strace_files *files)
{
	struct task_file *task = files->running, *child;
	struct strace_line line = strace_line_split(task->line ?: "exit(");

	if (line.kind == STRACE_EXIT || is_call(&line, "exit"))
		for_each(each, &files->tasks)
			if (each->parent == task && !each->is_started)
				return start(files, each);
	if (!is_call(&line, "wait") && !is_call(&line, "kill") && !is_call(&line, "--- SIGCHLD"))
		return false;
	for (const char *at = line.body; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS))
		if ((child = unstarted(files, at)) && child->parent == task)
			return start(files, child);
	return false;
}

static bool start_stranger(struct strace_files *files)
{
	for_each(task, &files->tasks)
		if (!task->is_started)
			return start(files, task);
	return false;
}

static void choose_by_cause(struct strace_files *files)
{
	while (files->running || start_stranger(files)) {
		if (start_child_that_is_due(files))
			continue;
		if (files->running->line)
			return;
		files->running = files->running->resumes;
	}
}

/* Times of day that are over twelve hours apart have midnight between them. */
static bool is_earlier(const char *line, const char *other)
{
	bool wraps = has_time(line) && has_time(other) && line[2] == ':' &&
		     labs(strtol(line, NULL, 10) - strtol(other, NULL, 10)) > 12;

	return wraps != (strcmp(line, other) < 0);
}

/* A line with no time goes on from the one above it. */
static void choose_by_time(struct strace_files *files)
{
	if (files->running && files->running->line && !has_time(files->running->line))
		return;
	files->running = NULL;
	for_each(task, &files->tasks)
		if (task->line && (!files->running || is_earlier(task->line, files->running->line)))
			files->running = task;
}

const char *strace_files_next(struct strace_files *files, int *pid)
{
	struct task_file *last = files->running;
	bool goes_by_time = files->is_timed || files->tasks.count == 1;
	struct task_file *thread = last && !goes_by_time ? thread_started_by(files, last) : NULL;

	if (last)
		advance(files, last);
	if (thread)
		start(files, thread);
	if (goes_by_time)
		choose_by_time(files);
	else
		choose_by_cause(files);
	if (!files->running)
		return NULL;
	files->builder->lines = files->running->lines;
	*pid = files->running->pid;
	return files->running->line;
}
