#pragma once

#include "oracles/oracle.h"

/* "the sample has the wrong ip", for a field of that name. */
const char *complaint_about(const struct fact *fact, const char *name);
/* Of a field that the fact's record lacks, nothing is claimed. */
void claim_field(const struct fact *fact, struct checker *out, struct value field, struct sum due);
/* That a time in the record lies within its cause. */
void claim_time(const struct fact *fact, struct checker *out, struct value time);
/* That the record's time, cpu, pid and tid are those of its cause. */
void claim_origin(const struct fact *fact, struct checker *out);
/* Whether the sample is of a hit that a workload caused in user space. */
bool is_user_hit(const struct fact *fact);
