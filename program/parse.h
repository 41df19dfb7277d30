/* For formats that hold a program among other things. */
#pragma once

#include "base/lines.h"
#include "program/program.h"

/* Reads the first line, "perfidy KIND VERSION". */
bool parse_heading(struct lines *lines, const char *kind, int version, struct error *error);

/* Reads a program from its heading to the line `last`, or to the end if that is NULL. */
bool parse_program(struct lines *lines, const char *last, struct program *program,
		   struct error *error);
