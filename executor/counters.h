/* Measures the PMU by using it. */
#pragma once

#include "program/features.h"

/* Fills in `fits` and `limit`. */
void counters_measure(struct catalog *entry);
/* Whether cycles are still counted on each CPU that an actor can be on. */
bool counters_work(void);
/* How many cycle events can run at once now, on each of those CPUs. */
unsigned counters_free(void);
/* Fills in `counters`, and the features that go with them. */
void counters_probe(struct features *features);
