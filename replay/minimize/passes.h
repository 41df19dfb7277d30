/* The minimizer's passes. */
#pragma once

#include "replay/minimize/shrinker.h"

void cut_slices(struct shrinker *shrinker);
void cut_actors(struct shrinker *shrinker);
void cut_operations(struct shrinker *shrinker);
void cut_pairs(struct shrinker *shrinker);
void cut_raw_fields(struct shrinker *shrinker);
void simplify_order(struct shrinker *shrinker);
void simplify_kinds(struct shrinker *shrinker);
void simplify_fields(struct shrinker *shrinker);
void renumber(struct shrinker *shrinker);

void remove_operations(struct program *program, size_t first, size_t count);
