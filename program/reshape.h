/* Many programs as one, and one that is too long as many. */
#pragma once

#include "program/log.h"

/*
 * One program that does what the log's do: a child process plays each but the last, and ends
 * before the next begins. If the log checks a result, those programs' races that the model
 * cannot follow go in lockstep. False if it takes too many operations or actors.
 */
bool log_join(const struct log *log, struct program *joined);

/*
 * Cuts each program of more than `limit` operations into overlapping ones. A piece begins by
 * rebuilding the actors and events that the piece before it left.
 */
void log_cut_into_pieces(struct log *log, size_t limit);

/*
 * The model stops where an actor's name is given again. This puts pieces of such programs in front,
 * in which no name is: about `limit` operations at most.
 */
void log_prepend_judgeable_pieces(struct log *log, size_t limit);
