/* One afl-fuzz and its folder. */
#pragma once

#include "base/process.h"

struct afl_process {
	char *folder;
	struct process *process;
	int channel, log;
};

/* Takes the folder's name over. */
struct afl_process afl_process_new(char *folder);
/* Whether an earlier run has left a queue. If not, it starts from the folder's "seeds". */
bool afl_process_has_queue(const struct afl_process *afl);
/* The library is its custom mutator. */
bool afl_process_start(struct afl_process *afl, const void *library, size_t library_size,
		       uint32_t seed, struct error *error);
/* It writes a line for every few programs, of which only the last ones matter. */
void afl_process_limit_log(const struct afl_process *afl);
void afl_process_free(struct afl_process *afl);
