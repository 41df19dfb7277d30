/* The loop that runs each program on two kernels. The other kernel is the first one's baseline. */
#pragma once

#include "fuzzer/campaign/job.h"

void job_compare(struct job *job);
