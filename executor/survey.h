/* What libpfm4 knows of this machine's PMUs. */
#pragma once

#include "program/catalog.h"

/* Not measured. Never NULL: a name that libpfm4 refuses is not encoded. */
const struct catalog *survey_encode(const char *name);

/* Catalog lines for the names, which spaces separate. With none: for every event that is there. */
void survey(const char *names, struct text *reply);
