/* A status line or screen, redrawn in place on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

bool terminal_redraws(FILE *stream);
bool terminal_allows_colours(void); /* unless NO_COLOR is set */

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

struct window {
	unsigned columns, rows;
};

struct window terminal_window(FILE *stream);
/* False while a shell has it in the background. */
bool terminal_is_ours(FILE *stream);
/*
 * Replaces all from the cursor's line down with the lines, cut to fit the window, and without the
 * colours above under NO_COLOR. The cursor stays on the first, which a resize leaves in place.
 */
void terminal_draw(FILE *stream, const char *lines, struct window window);
void terminal_erase(FILE *stream); /* what was drawn */
