/* The kernel's coverage of each actor. */
#pragma once

#include "program/coverage.h"
#include "program/features.h"

/* In the runner, before any actor exists. Adds what the kernel offers to the features. */
void kcov_open(struct features *features);

/* In an actor. Its coverage ends with its task, or with kcov_stop(). */
bool kcov_start(int actor, enum coverage_kind kind);
void kcov_stop(int actor);

/* In the runner, after a program: appends what the actors saw, and forgets it. */
void kcov_collect(enum coverage_kind kind, struct text *out);
