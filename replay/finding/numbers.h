/* A failed claim in plain words. */
#pragma once

#include "replay/json/fields.h"
#include "replay/reproduce/failure.h"

/* What was expected, what was seen, and where. */
void failure_put_numbers(const struct failure *failure, json_t *details);
