/* The loop that takes programs from an engine, runs them and judges them. */
#pragma once

#include "fuzzer/campaign/job.h"

void job_fuzz(struct job *job);
