#include "replay/reproduce/session.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "oracles/verdict.h"
#include "program/omission.h"
#include "replay/reproduce/journal.h"
#include "vm/start.h"

enum {
	ATTEMPTS = 3,
	MAX_QUEUED = 64
};

/* Beyond the program's own limit: long enough for the kernel to name a hang itself. */
#define PATIENCE (20 * SECOND)

struct request {
	struct text bytes;
	uint64_t patience;
	struct manner manner;
	bool is_untuned;
};

struct session {
	const struct target *target;
	struct guest *guest; /* NULL until one is needed */
	bool is_untuned;     /* that guest, or the next */
	struct features features;
	unsigned boots, kills;
	struct log history;
	size_t history_limit; /* 0 for none */
	struct journal journal;
	loss_listener *listener; /* may be NULL */
	void *listener_context;

	/* Oldest first. The guest has been given the first `sent`. */
	struct request queue[MAX_QUEUED];
	size_t queued, sent;
};

void run_free(struct run *run)
{
	trace_free(&run->trace);
	coverage_free(&run->coverage);
	text_free(&run->console);
}

static bool parse_greeting(const char *greeting, struct features *features, struct error *error)
{
	for_each_part(line, greeting, "\n") {
		if (starts_with(line, "error "))
			return no_target(error, "%s", line + strlen("error "));
		if (!features_parse_line(features, line))
			return no_target(error, "the guest's greeting is malformed: %.80s", line);
	}
	return true;
}

void session_retire_guest(struct session *session)
{
	if (session->guest) {
		session->kills += guest_was_killed(session->guest);
		guest_stop(session->guest);
	}
	session->guest = NULL;
	session->sent = 0;
}

void session_suit(struct session *session, const struct program *program)
{
	bool is_untuned = target_is_untuned(session->target, program->is_untuned);

	if (is_untuned != session->is_untuned)
		session_retire_guest(session);
	session->is_untuned = is_untuned;
}

static bool boot(struct session *session, struct error *error)
{
	static atomic_bool has_missed_pmu;
	struct target target = *session->target;
	struct features features = { 0 };

	target.is_untuned = session->is_untuned;
	session->guest = guest_start(&target, error);
	if (!session->guest)
		return false;
	if (!parse_greeting(guest_greeting(session->guest), &features, error)) {
		session_retire_guest(session);
		return false;
	}
	if (!features.counters && !guest_is_emulated(session->guest))
		notice_once(&has_missed_pmu, "the guest has no PMU, since %s",
			    guest_explain_no_pmu(session->guest));
	log_free(&session->history);
	session->boots++;
	if (!session->features.release[0])
		session->features = features;
	return true;
}

struct session *session_new(const struct target *target, struct error *error)
{
	return session_for(target, &(struct program){ 0 }, error);
}

struct session *session_for(const struct target *target, const struct program *program,
			    struct error *error)
{
	struct session *session = allocate(sizeof(*session));

	session->target = target;
	session_suit(session, program);
	if (boot(session, error))
		return session;
	free(session);
	return NULL;
}

struct session *session_like(const struct session *model)
{
	struct session *session = allocate(sizeof(*session));

	session->target = model->target;
	session->features = model->features;
	session->is_untuned = model->is_untuned;
	return session;
}

static void forget_oldest(struct session *session)
{
	text_free(&session->queue[0].bytes);
	memmove(session->queue, session->queue + 1, --session->queued * sizeof(*session->queue));
	if (session->sent)
		session->sent--;
}

void session_delete(struct session *session)
{
	if (!session)
		return;
	session_retire_guest(session);
	while (session->queued)
		forget_oldest(session);
	journal_close(&session->journal);
	log_free(&session->history);
	free(session);
}

const struct features *session_features(const struct session *session)
{
	return &session->features;
}

struct features *session_profile(struct session *session)
{
	return &session->features;
}

const struct target *session_target(const struct session *session)
{
	return session->target;
}

unsigned session_boots(const struct session *session)
{
	return session->boots;
}

unsigned session_kills(const struct session *session)
{
	return session->kills;
}

const struct log *session_history(const struct session *session)
{
	return &session->history;
}

void session_forget_last(struct session *session)
{
	log_drop_last(&session->history);
}

void session_limit_history(struct session *session, size_t operations)
{
	session->history_limit = operations;
}

void session_listen_for_losses(struct session *session, loss_listener *listener, void *context)
{
	session->listener = listener;
	session->listener_context = context;
}

static void announce_loss(struct session *session, const char *cause)
{
	if (session->listener)
		session->listener(session->listener_context, cause, guest_console(session->guest),
				  &session->history);
}

/* What the link has no room for yet, or needs another guest, is sent on a later call. */
static void send_queued(struct session *session)
{
	for (; session->guest && session->sent < session->queued; session->sent++) {
		const struct request *request = &session->queue[session->sent];

		if (request->is_untuned != session->is_untuned ||
		    !guest_send(session->guest, LINK_PROGRAM, request->bytes.data,
				request->bytes.length))
			break;
	}
}

static void remember_oldest(struct session *session)
{
	struct program program = request_program(&session->queue[0].bytes);

	log_add_program(&session->history, &program);
}

bool session_survey(struct session *session, const struct program *program, struct text *reply,
		    struct error *error)
{
	AUTO(text) names = { 0 }, answer = { 0 };
	bool was_killed = true;

	if (program && !program_has_unknown_events(program, &session->features, &names))
		return true;
	for (int tries = 0; tries < MAX_KILLS_IN_A_ROW && was_killed; tries++) {
		struct guest *guest = session_guest(session, error);

		if (guest && guest_survey(guest, &names, reply ?: &answer, error) &&
		    parse_greeting(text_string(reply ?: &answer), &session->features, error))
			return true;
		was_killed = guest && guest_was_killed(guest);
		session_retire_guest(session);
	}
	return false;
}

static void enqueue(struct session *session, const struct program *program, struct manner manner)
{
	struct request *request = &session->queue[session->queued++];

	*request = (struct request){ .patience = program_time_limit(program) + PATIENCE,
				     .manner = manner,
				     .is_untuned = target_is_untuned(session->target,
								     program->is_untuned) };
	request_encode(program, manner, &request->bytes);
	send_queued(session);
}

bool session_queue(struct session *session, const struct program *program, struct manner manner)
{
	bool fits = session->queued < MAX_QUEUED && !session->target->is_host &&
		    !program_has_unknown_events(program, &session->features, NULL);

	if (fits)
		enqueue(session, program, manner);
	return fits;
}

void session_flush(struct session *session)
{
	AUTO(text) reply = { 0 };

	for (; session->queued; forget_oldest(session)) {
		if (!session->sent)
			continue;
		remember_oldest(session);

		enum guest_outcome outcome =
			guest_receive(session->guest, session->queue[0].patience, &reply);
		if (outcome == GUEST_CRASHED)
			announce_loss(session, guest_crash(session->guest)->title);
		else if (outcome == GUEST_LOST)
			announce_loss(session, guest_loss(session->guest));
		if (outcome != GUEST_REPLIED)
			session_retire_guest(session);
	}
}

/* One try at the oldest request, which is `program`'s. */
static struct run attempt(struct session *session, const struct program *program,
			  struct error *error)
{
	struct run run = { .outcome = RUN_FAILED };
	AUTO(text) reply = { 0 };

	if (session->history_limit && session->history.op_count > session->history_limit)
		session_retire_guest(session);
	if (!session->guest && !boot(session, error))
		return run;
	send_queued(session);
	remember_oldest(session);
	session->history.programs.items[session->history.programs.count - 1].expects =
		program->expects;
	switch (guest_receive(session->guest, session->queue[0].patience, &reply)) {
	case GUEST_REPLIED:
		run.coverage = coverage_decode((enum coverage_kind)session->queue[0].manner.covers,
					       guest_coverage(session->guest));
		if (trace_decode(&run.trace, program, &reply))
			run.outcome = RUN_TRACED;
		else
			error_set(error, STATUS_NO_TARGET, "the guest's trace is malformed");
		if (run.trace.header.ending == ENDING_TIME_LIMIT &&
		    guest_was_starved(session->guest))
			run.trace.header.ending = ENDING_STARVED;
		break;
	case GUEST_CRASHED:
		run.outcome = RUN_CRASHED;
		run.crash = *guest_crash(session->guest);
		text_add(&run.console, "%s", guest_console(session->guest));
		break;
	case GUEST_LOST:
		error_set(error, STATUS_NO_TARGET, "lost the guest: %s",
			  guest_loss(session->guest));
		announce_loss(session, guest_loss(session->guest));
		break;
	case GUEST_INTERRUPTED:
		break;
	}
	if (run.outcome != RUN_TRACED || run.trace.header.spoils_guest)
		session_retire_guest(session);
	return run;
}

void session_set_folder(struct session *session, const char *folder)
{
	session->journal.folder = folder;
}

bool session_allows(const struct session *session, const struct program *program,
		    struct error *error)
{
	const struct features *features = &session->features;
	int omission = NONE;

	for (size_t i = 0; i < program->count && omission == NONE; i++)
		omission = op_omission(features, &program->items[i]);
	if (omission == NONE && omits(features, OMIT_KNOWN_CRASHES) &&
	    judge_crash(features, program, NULL) != NONE)
		omission = OMIT_KNOWN_CRASHES;
	return omission == NONE ||
	       bad_input(error, "--host leaves out %s (%s)", omission_specs[omission].name,
			 omission_specs[omission].reason);
}

struct run session_run(struct session *session, const struct program *program, struct error *error)
{
	struct run run = { .outcome = RUN_FAILED };

	if (!session_allows(session, program, error))
		return (struct run){ .outcome = RUN_OMITTED };
	if (session->target->is_host && !journal_write(&session->journal, program, error))
		return run;
	session_suit(session, program);
	if (!session->queued && !session_survey(session, program, NULL, error))
		return (struct run){ .outcome = interrupted() ? RUN_INTERRUPTED : RUN_FAILED };
	if (!session->queued)
		enqueue(session, program, (struct manner){ 0 });

	/* A guest that was killed says nothing about the program. */
	unsigned kills = session->kills;
	for (unsigned i = 0; i < ATTEMPTS + MIN(session->kills - kills, MAX_KILLS_IN_A_ROW) &&
			     run.outcome == RUN_FAILED && !interrupted();
	     i++) {
		run_free(&run);
		run = attempt(session, program, error);
	}
	if (run.outcome == RUN_FAILED && interrupted()) {
		session_retire_guest(session);
		error_set(error, STATUS_NO_TARGET, "interrupted");
		run.outcome = RUN_INTERRUPTED;
	}
	forget_oldest(session);
	return run;
}

struct guest *session_guest(struct session *session, struct error *error)
{
	/* One that is busy with queued programs is not idle; its successor gets them later. */
	if (session->sent)
		session_retire_guest(session);
	return session->guest || boot(session, error) ? session->guest : NULL;
}
