/* A failure's race in words: its actors' timelines side by side, and the window. */
#pragma once

#include "replay/json/fields.h"
#include "replay/reproduce/failure.h"

/* Nothing if no race comes before the failure. */
void failure_put_race(const struct failure *failure, json_t *details);
