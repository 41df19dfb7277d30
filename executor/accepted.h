/* Which bits and numbers the kernel takes, whether perfidy knows them or not. For guests only. */
#pragma once

#include "base/text.h"

/* Adds lines that begin with TAKES_KEY. */
void accepted_probe(struct text *reply);
