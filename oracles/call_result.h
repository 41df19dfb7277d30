#pragma once

#include "oracles/oracle.h"

void claim_call_ends_as_expected(const struct fact *fact, struct checker *out);
