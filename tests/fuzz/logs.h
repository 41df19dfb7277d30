/* What must hold of any log of programs, whichever parser made it. */
#pragma once

#include "program/log.h"

void require_round_trip(const struct log *log);
