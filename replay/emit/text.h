/* Lines of C. */
#pragma once

#include "replay/emit/emitter.h"

/* Strings last as long as the emitter. */
const char *phrase(struct emitter *emitter, const char *pattern, ...) PRINTF_LIKE(2);
const char *phrase_from(struct emitter *emitter, struct text *text); /* empties the text */
const char *quoted(struct emitter *emitter, const char *foreign);    /* without the quotes */
void say(struct text *out, const char *pattern, ...) PRINTF_LIKE(2); /* and ends the line */
void fold_lines(const char *code, struct text *out);
void roll_into_loops(const char *code, struct text *out); /* what comes three times or more */
void say_blank(struct text *out); /* unless a block has just begun, or there is one already */
void say_comment(struct text *out, const char *foreign); /* lines of a block comment */
