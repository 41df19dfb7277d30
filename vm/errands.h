/* What a guest does besides running programs: executing a binary, a survey, switching its fault. */
#pragma once

#include "vm/guest.h"

/*
 * Copies a binary, with its shared libraries, into an idle guest and runs it there. GUEST_LOST sets
 * `error`; with STATUS_BAD_INPUT the binary was at fault, and the guest is still usable.
 */
enum guest_outcome guest_exec(struct guest *guest, struct guest_exec *exec, struct error *error);

/* Asks an idle guest about hardware events: see LINK_SURVEY. */
bool guest_survey(struct guest *guest, const struct text *names, struct text *reply,
		  struct error *error);

/* Switches an idle guest of the fault kernel to another planted fault, or to "none". */
bool guest_set_fault(struct guest *guest, const char *fault, struct error *error);
/* See LINK_MUTANTS. The reply is empty unless the kernel has them. */
bool guest_count_mutants(struct guest *guest, struct text *reply, struct error *error);
