/* A reproducer's variables. Asking for a name declares it. */
#pragma once

#include "replay/emit/emitter.h"

const char *shared_variable(struct emitter *emitter, const char *type, const char *name);
const char *private_variable(struct emitter *emitter, const char *type, const char *name);
const char *preset_variable(struct emitter *emitter, const char *name, int value);
const char *status_variable(struct emitter *emitter); /* for wait() */
const char *event_variable(struct emitter *emitter, int64_t event);
const char *task_variable(struct emitter *emitter, int64_t actor);
const char *cgroup_variable(struct emitter *emitter, int64_t cgroup);
const char *cgroup_path(struct emitter *emitter, int64_t cgroup, const char *file); /* quoted */
const char *watched_variable(struct emitter *emitter, int64_t index);
const char *semaphores_variable(struct emitter *emitter); /* one for each actor */
const char *probed_function(struct emitter *emitter);
const char *yield_variable(struct emitter *emitter, size_t op);
const char *numbered(struct emitter *emitter, const char *stem, size_t op); /* by its ordinal */
const char *step_name(struct emitter *emitter, size_t op);
const char *read_word_name(struct emitter *emitter, size_t op, int word);
bool read_fits_exactly(const struct emitter *emitter, size_t op);
/* The functions, after those variables that cannot be declared in them. */
void emit_with_variables(struct emitter *emitter, struct text *functions, struct text *out);
