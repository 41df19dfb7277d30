/* What --engine chooses from. */
#pragma once

#include "fuzzer/campaign/engine.h"

extern const struct engine engine_native, engine_blind, engine_afl;

const struct engine *engine_named(const char *name, struct error *error);
