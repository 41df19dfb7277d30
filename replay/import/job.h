/* What one import is given, and what it makes. */
#pragma once

#include "base/lines.h"
#include "program/log.h"
#include "replay/import/account.h"
#include "replay/import/recorded.h"

/* All zeroes is a new one. */
struct import {
	char *const *later_paths;  /* the operands after the file's, up to a NULL; may be NULL */
	struct recorded *recorded; /* gets what the kernel answered; may be NULL */

	VECTOR(struct lines) siblings; /* the first of those, if they are of one strace -ff */
	struct log log;
	struct import_account account;
};
