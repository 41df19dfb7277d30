/* A failure's race in words. */
#pragma once

#include "replay/reproduce/failure.h"

/* Its actors' timelines, side by side. Nothing if no race comes before the failure. */
void failure_show_race(const struct failure *failure, struct text *out);
/* Where one was while the others ran. Nothing if none was held. */
void failure_name_window(const struct failure *failure, struct text *out);
