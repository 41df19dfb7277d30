/* A status line: redrawn in place on a terminal, and a plain line elsewhere. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

bool terminal_redraws(FILE *stream);
void terminal_show(FILE *stream, const char *line, bool redraws);
void terminal_clear(FILE *stream); /* the line that was redrawn */
