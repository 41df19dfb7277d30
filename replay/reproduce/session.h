/* Runs programs on a target, and replaces its guest whenever that dies. One thread's. */
#pragma once

#include "program/log.h"
#include "program/trace.h"
#include "vm/errands.h"

enum run_outcome {
	RUN_TRACED,
	RUN_CRASHED,
	RUN_FAILED, /* no guest could be had: see the error */
	RUN_INTERRUPTED,
	RUN_OMITTED, /* it must not run on the host: the error says why */
};

struct run {
	enum run_outcome outcome;
	struct trace trace;	  /* if traced */
	struct coverage coverage; /* likewise, and if it was queued in that manner */
	struct crash crash;	  /* if crashed */
	struct text console;	  /* likewise; from the boot on */
};

void run_free(struct run *run);

struct session;

/* Boots. The target must outlive the session. */
struct session *session_new(const struct target *target, struct error *error);
/* The same, with the settings that this program will need. */
struct session *session_for(const struct target *target, const struct program *program,
			    struct error *error);
/* Another on the same target. It boots when it is first used. */
struct session *session_like(const struct session *model);
void session_delete(struct session *session);
const struct features *session_features(const struct session *session);
/* The same, to be completed to a profile. A session that is like this one gets a copy. */
struct features *session_profile(struct session *session);
const struct target *session_target(const struct session *session);
unsigned session_boots(const struct session *session);
/* How many of its guests were killed from outside, taking along what earlier runs had left. */
unsigned session_kills(const struct session *session);

/* What the latest guest has run, to its death. Good until the session is next used. */
const struct log *session_history(const struct session *session);
/* Takes a program that has left nothing behind out of that. */
void session_forget_last(struct session *session);
/* Replaces a guest after this many operations, so that its history stays small and whole. */
void session_limit_history(struct session *session, size_t operations);

/* Hears of each guest whose death no run reports: one that was lost, or crashed during a flush. */
typedef void loss_listener(void *context, const char *cause, const char *console,
			   const struct log *history);
void session_listen_for_losses(struct session *session, loss_listener *listener, void *context);

/* Under --host: where each program is written before it runs. It must outlive the session. */
void session_set_folder(struct session *session, const char *folder);

/*
 * Adds hardware events to the catalog of an idle session: those that the program names, as
 * session_run() does, or with NULL all that the guest has. `reply`, if given, gets the guest's
 * words.
 */
bool session_survey(struct session *session, const struct program *program, struct text *reply,
		    struct error *error);

/* False, with the reason, if --host leaves the program out. */
bool session_allows(const struct session *session, const struct program *program,
		    struct error *error);
struct run session_run(struct session *session, const struct program *program, struct error *error);

/*
 * Hands the guest a program ahead of its turn, so that it need not wait for the host. The next
 * calls of session_run() must be for the programs that were queued, in order; they are sent again
 * if the guest is replaced. False if there is no room, as under --host, or if the catalog lacks one
 * of its events.
 */
bool session_queue(struct session *session, const struct program *program, struct manner manner);
/* Waits for the queued programs, and forgets them. */
void session_flush(struct session *session);

/*
 * Replaces the guest if the program asks for other settings, unless the target has chosen.
 * session_run() does so itself.
 */
void session_suit(struct session *session, const struct program *program);
/* The next program runs on a fresh boot. */
void session_retire_guest(struct session *session);
/* For guest_exec() and guest_console(): the idle guest, booted if need be. NULL sets `error`. */
struct guest *session_guest(struct session *session, struct error *error);
