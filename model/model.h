/* What a sound kernel would do. The model makes no system call. */
#pragma once

#include "model/event.h"

/*
 * With a trace the model follows what happened; without one it predicts. The program may grow
 * between calls of model_advance(). Set `imitated` and `listener` before the first.
 */
struct model *model_new(const struct features *features, const struct program *program,
			const struct trace *trace);
void model_delete(struct model *model);

/* Up to operation `end`, which must not be inside a race or a workload's handlers. */
void model_advance(struct model *model, size_t end);

/* Whether the race that comes next, as far as it is written, can be judged. */
bool model_can_follow_race(const struct model *model);

/* The results that a sound kernel would most likely give, and nothing that they yield. */
struct trace model_predict(const struct features *features, const struct program *program);
