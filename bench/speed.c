/*
 * Usage: speed FLOOR [PEER [ARGUMENT...]]
 *
 * In one guest of the stock kernel, takes turns at running and judging the ordinary programs, as a
 * campaign does, and at running the floor. Prints JSON. A peer runs last, as it may spoil the
 * guest.
 */
#include <jansson.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bench/ordinary.h"
#include "oracles/verdict.h"
#include "replay/reproduce/session.h"

enum {
	TURNS = 5,
	ROUNDS = 8, /* over all the programs, in each turn */
	AHEAD = 8,
};

#define TIME_LIMIT (120 * SECOND)

struct total {
	uint64_t calls, claims;
	uint64_t programs, time;
};

static VECTOR(struct program) programs;

static void insist(bool condition, const struct error *error)
{
	if (!condition)
		exit(error_report(error));
}

static void run_rounds(struct session *session, size_t rounds, struct total *total)
{
	size_t count = rounds * programs.count, queued = 0;
	uint64_t start = clock_now();

	for (size_t done = 0; done < count; done++) {
		const struct program *program = &programs.items[done % programs.count];
		struct error error;

		while (queued < MIN(count, done + AHEAD) &&
		       session_queue(session, &programs.items[queued % programs.count],
				     (struct manner){ .reuses_first_actor = true }))
			queued++;
		error_set(&error, STATUS_NO_TARGET, "an ordinary program crashed the kernel");

		struct run run = session_run(session, program, &error);
		insist(run.outcome == RUN_TRACED, &error);

		struct verdict verdict = judge(session_features(session), program, &run.trace);
		total->calls += verdict.tally.perf_calls;
		for_each_in_array(claims, verdict.tally.claims)
			total->claims += *claims;
		verdict_free(&verdict);
		run_free(&run);
	}
	total->programs += count;
	total->time += clock_now() - start;
}

/* The caller frees the texts. */
static struct guest_exec execute(struct session *session, const char *binary, char **arguments)
{
	struct guest_exec exec = { .binary = binary,
				   .arguments = arguments,
				   .time_limit = TIME_LIMIT };
	struct error error;
	struct guest *guest = session_guest(session, &error);

	insist(guest, &error);
	insist(guest_exec(guest, &exec, &error) != GUEST_LOST, &error);
	return exec;
}

static void run_floor(struct session *session, const char *binary, struct total *total)
{
	char *rounds = format("%d", ROUNDS), *rest;
	struct guest_exec exec = execute(session, binary, (char *[]){ rounds, NULL });
	struct error error;

	error_set(&error, STATUS_NO_TARGET, "the floor failed with status %d: %s", exec.status,
		  text_string(&exec.errors));
	insist(!exec.status && exec.output.length, &error);
	total->calls += strtoull(exec.output.data, &rest, 10);
	total->time += strtoull(rest, NULL, 10);
	total->programs += ROUNDS * programs.count;
	text_free(&exec.output);
	text_free(&exec.errors);
	free(rounds);
}

static json_t *run_peer(struct session *session, char **command)
{
	uint64_t start = clock_now();
	struct guest_exec exec = execute(session, command[0], command + 1);
	double seconds = (double)(clock_now() - start) / SECOND;
	struct text plain = { 0 };

	text_add_plain(&plain, text_string(&exec.output));
	text_add_plain(&plain, text_string(&exec.errors));

	json_t *peer = json_pack("{s:f, s:i, s:s}", "seconds", seconds, "status", exec.status,
				 "output", text_string(&plain));
	text_free(&plain);
	text_free(&exec.output);
	text_free(&exec.errors);
	return peer;
}

static json_t *describe(const struct total *total)
{
	return json_pack("{s:f, s:I, s:I, s:I}", "seconds", (double)total->time / SECOND,
			 "programs", (json_int_t)total->programs, "calls", (json_int_t)total->calls,
			 "claims", (json_int_t)total->claims);
}

int main(int argc, char **argv)
{
	struct total ours = { 0 }, floor = { 0 }, warm_up = { 0 };
	struct error error;

	error_set(&error, STATUS_BAD_INPUT, "usage: speed FLOOR [PEER [ARGUMENT...]]");
	insist(argc >= 2, &error);

	struct log log = ordinary_programs();
	for (size_t i = 0; i < log.programs.count; i++)
		*vector_add(&programs) = log_program(&log, i);

	struct target *target = target_new(&(struct target_options){ 0 }, &error);
	insist(target, &error);

	struct session *session = session_new(target, &error);
	insist(session, &error);
	for (int turn = 0; turn < TURNS; turn++) {
		run_rounds(session, 1, &warm_up);
		run_rounds(session, ROUNDS, &ours);
		run_floor(session, argv[1], &floor);
	}

	json_t *result =
		json_pack("{s:s, s:o, s:o, s:o?}", "kernel", session_features(session)->release,
			  "perfidy", describe(&ours), "floor", describe(&floor), "peer",
			  argc > 2 ? run_peer(session, argv + 2) : NULL);
	session_delete(session);
	target_delete(target);
	return json_dumpf(result, stdout, 0) ? STATUS_NO_TARGET : STATUS_CLEAN;
}
