/* Which of an input's failures `perfidy minimize` goes for. */
#pragma once

#include "replay/confirm/search.h"
#include "replay/operand.h"

struct choice {
	const struct operand *input;
	const char *title; /* of the only crash that is wanted, or NULL */
	uint64_t deadline; /* 0 unless the user gave one */
};

/* A stored trace's own failure has no runs in its rate. */
struct found choose_failure(const struct choice *choice, struct reproduction *repro);
