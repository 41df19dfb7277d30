/* Lets one process be the first actor of many programs, which saves a fork and an exit each time.
 */
#pragma once

#include "program/program.h"

/* In each thread that starts. */
void reuse_note_thread(int actor);
/* Ends the other actors, and undoes what the program did to this one. False if it cannot. */
bool reuse_clear_up(const struct program *program);
