/* Many programs as one, and one that is too long as many. */
#pragma once

#include "program/log.h"

/*
 * One program that does what the log's do: a child process plays each but the last, and ends
 * before the next begins. False if that would be too long to run.
 */
bool log_join(const struct log *log, struct program *joined);

/*
 * Cuts each program of more than `limit` operations into overlapping ones. A piece begins by
 * rebuilding the actors and events that the piece before it left.
 */
void log_cut_into_pieces(struct log *log, size_t limit);
