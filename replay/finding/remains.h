/* What a finding's folder still tells when one of its files is damaged or gone. */
#pragma once

#include "replay/operand.h"
#include "replay/reproduce/failure.h"

/* Appends a regular file. A link could lead to a private file, and a pipe could block. */
bool remains_read_file(const char *folder, const char *name, struct text *content,
		       struct error *error);
/* Nothing is left to free if it fails. */
bool remains_read_trace(const char *folder, const char *name, struct recording *recording,
			struct error *error);

/* The complaint in a key, or all of a crash's. The caller frees it. */
char *key_title(const char *key);
/* From the report; failing that, from the trace, or from the console of a crash. */
bool remains_symptom(const char *folder, struct symptom *symptom);
/*
 * As operand_load_log(), but falls back on program.txt and then on original.txt, and warns that it
 * does.
 */
bool remains_load(struct operand *operand, const char *folder, struct error *error);
/* Only a report that says no is taken to mean it: a damaged one may have said yes. */
bool remains_are_confirmed(const char *folder);
