/* Measures the PMU by using it. */
#pragma once

#include "program/features.h"

/* Fills in `fits` and `limit`. */
void counters_measure(struct catalog *entry);
/* Whether the PMU still counts on each CPU that an actor can be on. */
bool counters_work(const struct features *features);
/* Whether so many cycle events can run at once on each of those CPUs, with no other waiting. */
bool counters_are_free(unsigned count);
/* Fills in `counters`, and the features that go with them. */
void counters_probe(struct features *features);
