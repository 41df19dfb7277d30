/* What a campaign says while it runs. All are called with its lock held. */
#pragma once

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/terminal.h"

void status_print_line(const struct campaign *campaign, struct text *out);
void status_print_screen(const struct campaign *campaign, struct window window, struct text *out);
/* Adds it to the news. */
void status_announce(struct campaign *campaign, const struct entry *entry);
/* "H:MM:SS", or "M:SS" within the first hour. */
void status_print_time(uint64_t time, struct text *out);
