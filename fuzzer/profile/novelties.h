/* What a kernel takes and perfidy has not heard of. No header is needed: the kernel is asked. */
#pragma once

#include "replay/reproduce/session.h"

/*
 * Adds them to session_features(), and none under --host. The session must be idle. False if it
 * was interrupted, or no guest could be had.
 */
bool novelties_probe(struct session *session, struct error *error);
/* A line for each, as a program would write it. */
void novelties_print(const struct features *features, struct text *out);
