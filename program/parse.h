/* For formats that hold a program among other things. */
#pragma once

#include "base/lines.h"
#include "program/log.h"
#include "program/trace.h"

/* Reads the first line, "perfidy KIND VERSION". */
bool parse_heading(struct lines *lines, const char *kind, int version, struct error *error);

/* Reads a program from its heading to the line `last`, or to the end if that is NULL. */
bool parse_program(struct lines *lines, const char *last, struct program *program,
		   struct error *error);

/* Reads programs to the end, into an empty log. On failure nothing is left to free. */
bool parse_log(struct lines *lines, struct log *log, struct error *error);

bool looks_like_recording(struct lines *lines); /* reads nothing away */
bool parse_recording(struct lines *lines, struct recording *recording, struct error *error);
