#include "replay/reproduce/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "program/expect.h"
#include "program/headline.h"
#include "replay/reproduce/compare.h"
#include "vm/crash_file.h"

/* Its failure means that the kernel has leaked something that later programs would miss. */
#define LEAK_ORACLE "call.release"
#define RETURN_KEY "known bug" KEY_JOINT "%s" KEY_JOINT "back"

const struct promise *symptom_promise(const struct symptom *symptom)
{
	return symptom_is_difference(symptom) ? &kernels_agree : oracle_promise(symptom->oracle);
}

struct symptom symptom_of_violation(const struct violation *violation, const struct trace *trace)
{
	struct symptom symptom = { .oracle = violation->oracle, .bug = violation->bug };

	snprintf(symptom.kind, sizeof(symptom.kind), "%s: %s", violation->claim.oracle,
		 violation->claim.complaint);
	if (violation->grounds)
		snprintf(symptom.kind, sizeof(symptom.kind), "%s: %s (on grounds %" PRIx64 ")",
			 violation->claim.oracle, violation->claim.complaint, violation->grounds);
	snprintf(symptom.title, sizeof(symptom.title), "%s",
		 claim_headline(&violation->claim, trace));
	snprintf(symptom.key, sizeof(symptom.key), "%s", violation->key);

	/* Each of these is one finding, whichever promise it breaks. */
	if (violation->returned) {
		symptom.returned = violation->returned;
		snprintf(symptom.title, sizeof(symptom.title), "%s", violation->return_title);
		snprintf(symptom.key, sizeof(symptom.key), RETURN_KEY, violation->returned->name);
	} else if (violation->broken) {
		snprintf(symptom.title, sizeof(symptom.title), "%s is broken",
			 violation->broken->name);
		snprintf(symptom.key, sizeof(symptom.key), BROKEN_KEY, violation->broken->name);
	} else {
		return symptom;
	}
	memcpy(symptom.kind, symptom.key, sizeof(symptom.kind));
	return symptom;
}

void symptom_judge_crash(struct symptom *symptom, const struct features *features,
			 const struct program *program)
{
	int bug = judge_crash(features, program, symptom->key);

	if (bug != NONE && should_lack(features, known_bugs[bug])) {
		symptom->returned = known_bugs[bug];
		snprintf(symptom->title, sizeof(symptom->title), "%s",
			 bug_return_title(features, known_bugs[bug]));
	} else if (bug != NONE && bug_standing(features, known_bugs[bug]) == BUG_EXPECTED) {
		symptom->bug = bug;
	}
}

bool crash_read_operand(const char *operand, struct crash *crash, struct text *report,
			struct error *error)
{
	int bug = path_is_taken(operand) ? NONE : bug_named(operand);

	if (bug == NONE)
		return crash_read_file(operand, crash, report, error);
	*crash = (struct crash){ 0 };
	snprintf(crash->title, sizeof(crash->title), "%s", known_bugs[bug]->crashes[0] ?: "");
	return crash->title[0] ||
	       bad_input(error, "%s is a wrong result, and no crash; `perfidy run %s` shows it",
			 operand, operand);
}

struct symptom symptom_of_crash(const struct crash *crash)
{
	struct symptom symptom = {
		.is_crash = true,
		.is_hang = crash->is_hang,
		.oracle = oracle_named(crash->is_hang ? "kernel.hang" : "kernel.crash"),
		.bug = NONE,
	};

	snprintf(symptom.kind, sizeof(symptom.kind), "%s", crash->title);
	snprintf(symptom.title, sizeof(symptom.title), "%s", crash->title);
	snprintf(symptom.key, sizeof(symptom.key), "%s", crash->title);
	return symptom;
}

bool symptom_same(const struct symptom *a, const struct symptom *b)
{
	return a->is_crash == b->is_crash && a->bug == b->bug && a->returned == b->returned &&
	       a->blame == b->blame && strcmp(a->kind, b->kind) == 0;
}

bool symptom_spoils_guest(const struct symptom *symptom)
{
	return symptom->is_crash || starts_with(symptom->kind, LEAK_ORACLE ":");
}

bool verdict_spoils_guest(const struct verdict *verdict)
{
	for_each(violation, &verdict->violations)
		if (strcmp(violation->claim.oracle, LEAK_ORACLE) == 0)
			return true;
	return false;
}

char *symptom_name(const struct symptom *symptom)
{
	uint64_t hash = hash_string(symptom->key);

	return format("%s-%08x", symptom_promise(symptom)->name, (uint32_t)(hash ^ hash >> 32));
}

static struct failure failure_new(struct symptom symptom, const struct features *features,
				  const struct program *program)
{
	struct failure failure = { .symptom = symptom };
	struct program *copy = &failure.recording.program;

	failure.recording.features = *features;
	*copy = program_copy(program);
	snprintf(copy->check, sizeof(copy->check), "%s",
		 symptom_is_difference(&symptom) ? "" : symptom_promise(&symptom)->name);
	return failure;
}

struct failure failure_of_violation(const struct features *features, const struct program *program,
				    const struct trace *trace, const struct violation *violation)
{
	struct failure failure =
		failure_new(symptom_of_violation(violation, trace), features, program);

	failure.recording.trace = trace_copy(trace);
	failure.claim = violation->claim;
	program_keep_expect(&failure.recording.program, &failure.claim);
	return failure;
}

struct failure failure_of_crash(const struct session *session, const struct program *program,
				const struct run *run)
{
	const struct features *features = session_features(session);
	struct failure failure = failure_new(symptom_of_crash(&run->crash), features, program);

	symptom_judge_crash(&failure.symptom, features, program);
	failure.recording.program.expects = NULL;
	failure.console = text_copy(&run->console);
	failure.history = log_copy(session_history(session));
	failure.crash_offset = MIN(run->crash.offset, run->console.length);
	return failure;
}

struct failure failure_copy(const struct failure *failure)
{
	struct failure copy = *failure;

	copy.recording.program = program_copy(&failure->recording.program);
	if (!failure->symptom.is_crash)
		copy.recording.trace = trace_copy(&failure->recording.trace);
	if (failure->other.target)
		copy.other.trace = trace_copy(&failure->other.trace);
	copy.history = log_copy(&failure->history);
	copy.console = text_copy(&failure->console);
	return copy;
}

void failure_free(struct failure *failure)
{
	recording_free(&failure->recording);
	trace_free(&failure->other.trace);
	text_free(&failure->console);
	log_free(&failure->history);
}

void failures_free(struct failures *failures)
{
	for_each(failure, failures)
		failure_free(failure);
	free(failures->items);
}

void failure_replace(struct failure *old, struct failure *fresh)
{
	failure_free(old);
	*old = *fresh;
	*fresh = (struct failure){ 0 };
}

const struct violation *first_new_violation(const struct verdict *verdict)
{
	for_each(violation, &verdict->violations)
		if (violation->bug == NONE)
			return violation;
	return NULL;
}

static size_t telling_length(const char *key)
{
	const char *first = strstr(key, KEY_JOINT);
	const char *second = first ? strstr(first + 1, KEY_JOINT) : NULL;

	return second ? (size_t)(second - key) : strlen(key);
}

bool keys_agree(const char *a, const char *b)
{
	return telling_length(a) == telling_length(b) && strncmp(a, b, telling_length(a)) == 0;
}

bool key_is_crash(const char *key)
{
	return telling_length(key) == strlen(key);
}

int bug_of_key(const char *key)
{
	for_each_bug(bug) {
		AUTO_FREE char *own = format(RETURN_KEY, known_bugs[bug]->name);

		if (strcmp(key, own) == 0)
			return bug;
	}
	return NONE;
}
