/* The frozen programs of bench/ordinary.txt. */
#pragma once

#include "program/log.h"

struct log ordinary_programs(void);
