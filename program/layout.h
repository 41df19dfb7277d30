/* Where the kernel puts each field of a read. */
#pragma once

#include "program/op.h"

/* Positions are in 8-byte words, and NONE for a field that is not there. */
struct read_layout {
	int members, enabled, running, words;
	int count, id, lost; /* of the first member */
	int stride;	     /* from one member to the next */
};

struct read_layout read_layout(uint64_t read_format, int members);
