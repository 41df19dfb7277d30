/* The files of a finding's folder, any of which may be damaged, gone, or a stranger's. */
#pragma once

#include "replay/json/paths.h"
#include "replay/operand.h"

/* Appends a regular file. A link could lead to a private file, and a pipe could block. */
bool remains_read_file(const char *folder, const char *name, struct text *content,
		       struct error *error);
/* As field_load(). */
json_t *remains_read_json(const char *folder, const char *name, unsigned version,
			  struct error *error);
/* Nothing is left to free if it fails. */
bool remains_read_trace(const char *folder, const char *name, struct recording *recording,
			struct error *error);
/*
 * As operand_load_log(), but falls back on program.txt and then on original.txt, and warns that it
 * does.
 */
bool remains_load(struct operand *operand, const char *folder, struct error *error);
