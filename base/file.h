/* Whole files and folders. Every error names the path. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* A descriptor, or -1, that is closed when it goes out of scope. errno stays as it is. */
#define AUTO_CLOSE __attribute__((cleanup(close_descriptor)))
void close_descriptor(const int *fd);

/* Appends the file to `content`; a file of more than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct text *content, struct error *error);
/* Whether writing there destroys nothing but an earlier regular file that begins with `mark`. */
bool file_is_replaceable(const char *path, const char *mark);
/* Writes under another name and renames, so that a reader sees all of it or none. Sets errno. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);
/* The same, and returns only when the disk has it, with the folders that lead to it. */
bool file_write_durably(const char *path, const void *bytes, size_t size, struct error *error);
/* Writes the text as a file in the folder, which is created if need be, and empties it. */
bool save_text(const char *folder, const char *name, struct text *text, struct error *error);
bool write_all(int fd, const char *bytes, size_t size); /* false sets errno */
bool file_copy(int source, const char *path);		/* likewise */
bool file_exists(const char *path);
bool path_is_taken(const char *path); /* if only by a link that leads nowhere */
/* `stem` and `suffix`, with a number between them if that is taken. The caller frees it. */
char *path_unused(const char *stem, const char *suffix);
bool folder_exists(const char *path);
bool is_real_folder(const char *path);			   /* and no link to one */
bool is_real_file(const char *path);			   /* likewise */
bool folder_create(const char *path, struct error *error); /* with its parents */
char *folder_create_temporary(struct error *error);	   /* the caller frees the path */
void folder_remove(const char *path);			   /* with all that it holds */

struct paths {
	char **items;
	size_t count, capacity;
};

/* The paths of what a folder holds, sorted, less the hidden ones. Empty if it cannot be read. */
struct paths folder_paths(const char *folder);
void paths_free(struct paths *paths);
bool folder_has(const char *folder, const char *name);
/* Whether it is a real folder, and holds nothing but these names. */
bool folder_has_only(const char *folder, const char *const *names, size_t count);
/* Waits until the disk has a file, or the names in a folder. False sets errno. */
bool path_sync(const char *path);
