/* Where all parts of a campaign put things: files, lines for the user, and the first error. */
#pragma once

#include "base/file.h"
#include "fuzzer/store/scratch.h"

struct workspace;

/* Takes the path over, and writes nothing yet. `advice` follows the message of a failed write. */
struct workspace *workspace_new(char *folder, const char *advice);
void workspace_delete(struct workspace *workspace);
const char *workspace_folder(const struct workspace *workspace);
struct scratch *workspace_scratch(struct workspace *workspace); /* to be opened before a write */

/* A shelf is a folder in the campaign's. */
struct paths workspace_list(const struct workspace *workspace, const char *shelf);
size_t workspace_count(const struct workspace *workspace, const char *shelf);

/* If one of these three fails, the campaign ends. The first two empty the text. */
bool workspace_write(struct workspace *workspace, const char *folder, const char *name,
		     struct text *text, enum durability durability);
/* As `name`.txt, or with a number, `name`-N.txt. */
void workspace_keep(struct workspace *workspace, const char *shelf, const char *name,
		    const uint64_t *number, struct text *text);
bool workspace_move(struct workspace *workspace, const char *path, const char *shelf,
		    const char *name);
/* Returns when the disk has what was moved there. No lock should be held meanwhile. */
void workspace_sync(const struct workspace *workspace, const char *shelf);
/* For any other write: it ends the campaign unless `is_written`, which it returns. */
bool workspace_check(struct workspace *workspace, bool is_written, const struct error *error);

void workspace_say(struct workspace *workspace, const char *pattern, ...) PRINTF_LIKE(2);
struct text workspace_take_news(struct workspace *workspace);

/* Ends the campaign. The first cause is kept. */
void workspace_fail(struct workspace *workspace, const struct error *error);
/* `error` may be NULL. */
bool workspace_has_failed(struct workspace *workspace, struct error *error);
bool workspace_cannot_write(const struct workspace *workspace);
