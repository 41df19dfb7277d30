#pragma once

#include "oracles/oracle.h"

/* Of a field that the fact's record lacks, nothing is claimed. */
void claim_field(const struct fact *fact, struct checker *out, struct value field, struct sum due);
/* That the record's time, cpu, pid and tid are those of its cause. */
void claim_origin(const struct fact *fact, struct checker *out);
