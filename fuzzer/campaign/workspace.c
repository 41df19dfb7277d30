#include "fuzzer/campaign/workspace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/guard.h"

struct workspace {
	char *folder;
	const char *advice;
	struct scratch scratch;
	pthread_mutex_t lock;
	struct text news;
	atomic_bool has_failed, cannot_write;
	struct error error;
};

struct workspace *workspace_new(char *folder, const char *advice)
{
	struct workspace *workspace = allocate(sizeof(*workspace));

	workspace->folder = folder;
	workspace->advice = advice;
	return workspace;
}

void workspace_delete(struct workspace *workspace)
{
	scratch_close(&workspace->scratch);
	text_free(&workspace->news);
	free(workspace->folder);
	free(workspace);
}

const char *workspace_folder(const struct workspace *workspace)
{
	return workspace->folder;
}

struct scratch *workspace_scratch(struct workspace *workspace)
{
	return &workspace->scratch;
}

struct paths workspace_list(const struct workspace *workspace, const char *shelf)
{
	AUTO_FREE char *path = format("%s/%s", workspace->folder, shelf);

	return folder_paths(path);
}

size_t workspace_count(const struct workspace *workspace, const char *shelf)
{
	AUTO(paths) paths = workspace_list(workspace, shelf);

	return paths.count;
}

bool workspace_check(struct workspace *workspace, bool is_written, const struct error *error)
{
	if (is_written)
		return true;
	guard(&workspace->lock);
	/* It replaces another cause, since a full disk may first have made something else fail. */
	if (!workspace->cannot_write)
		error_set(&workspace->error, STATUS_NO_TARGET, "%.1800s%s", error->message,
			  workspace->advice);
	workspace->has_failed = workspace->cannot_write = true;
	return false;
}

bool workspace_write(struct workspace *workspace, const char *folder, const char *name,
		     struct text *text, enum durability durability)
{
	struct error error;

	return workspace_check(
		workspace,
		scratch_write(&workspace->scratch, folder, name, text, durability, &error), &error);
}

void workspace_keep(struct workspace *workspace, const char *shelf, const char *name,
		    const uint64_t *number, struct text *text)
{
	AUTO_FREE char *folder = format("%s/%s", workspace->folder, shelf);
	AUTO_FREE char *file =
		number ? format("%s-%" PRIu64 ".txt", name, *number) : format("%s.txt", name);

	workspace_write(workspace, folder, file, text, IN_DUE_COURSE);
}

bool workspace_move(struct workspace *workspace, const char *path, const char *shelf,
		    const char *name)
{
	AUTO_FREE char *folder = format("%s/%s", workspace->folder, shelf);
	struct error error;

	return workspace_check(workspace, scratch_move(path, folder, name, &error), &error);
}

void workspace_sync(const struct workspace *workspace, const char *shelf)
{
	AUTO_FREE char *folder = format("%s/%s", workspace->folder, shelf);

	path_sync(folder);
	path_sync(workspace->folder);
}

void workspace_say(struct workspace *workspace, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	guard(&workspace->lock);
	text_add_list(&workspace->news, pattern, arguments);
	va_end(arguments);
}

struct text workspace_take_news(struct workspace *workspace)
{
	guard(&workspace->lock);

	struct text news = workspace->news;
	workspace->news = (struct text){ 0 };
	return news;
}

void workspace_fail(struct workspace *workspace, const struct error *error)
{
	guard(&workspace->lock);
	if (!workspace->has_failed)
		workspace->error = *error;
	workspace->has_failed = true;
}

bool workspace_has_failed(struct workspace *workspace, struct error *error)
{
	if (!workspace->has_failed)
		return false;
	guard(&workspace->lock);
	if (error)
		*error = workspace->error;
	return true;
}

bool workspace_cannot_write(const struct workspace *workspace)
{
	return workspace->cannot_write;
}
