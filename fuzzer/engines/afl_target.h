/* What afl-fuzz takes for an instrumented program with a fork server. */
#pragma once

#include "base/error.h"

enum exit_status afl_be_target(void);
