/* Measures the PMU by using it. */
#pragma once

#include "program/features.h"

/* Whether raw events go to the test PMU. A processor would take PULSES_CONFIG, and count nothing.
 */
bool counters_take_pulses(void);
/* Fills in `fits` and `limit`. */
void counters_measure(struct catalog *entry);
/* Whether the PMU still counts on each CPU that an actor can be on. */
bool counters_work(void);
/* Whether so many cycle events can run at once on each of those CPUs, with no other waiting. */
bool counters_are_free(unsigned count);
/* Fills in `counters`, and the features that go with them. */
void counters_probe(struct features *features);
