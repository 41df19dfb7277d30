#pragma once

#include "oracles/oracle.h"

void claim_field(const struct fact *fact, struct checker *out, struct value field, struct sum due);
/* That the record's time, cpu, pid and tid are those of its cause. An offset of 0 is none. */
void claim_origin(const struct fact *fact, struct checker *out, int time_at, int cpu_at,
		  int tid_at);
