#include "fuzzer/campaign/pending.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/guard.h"
#include "fuzzer/campaign/shelves.h"
#include "replay/finding/remains.h"
#include "replay/finding/symptom.h"

#define LARGEST_CONSOLE ((size_t)16 << 20)

enum {
	RUNS_FOR_A_TRACE = 30
};

struct pending {
	struct workspace *workspace;
	char *shelf;
	pthread_mutex_t
		lock; /* or a job could remove the shelf for being empty, as another fills it */
	struct paths leftovers;
};

static const struct field first_sight[] = {
	FIELD("seconds_until_seen", milestone, time),
	FIELD("programs_until_seen", milestone, programs),
	{ 0 },
};

struct pending *pending_new(struct workspace *workspace)
{
	struct pending *pending = allocate(sizeof(*pending));

	pending->workspace = workspace;
	pending->shelf = format("%s/" PENDING_SHELF, workspace_folder(workspace));
	pending->leftovers = folder_paths(pending->shelf);
	return pending;
}

void pending_delete(struct pending *pending)
{
	paths_free(&pending->leftovers);
	free(pending->shelf);
	free(pending);
}

char *pending_take_leftover(struct pending *pending)
{
	guard(&pending->lock);
	return pending->leftovers.count ? pending->leftovers.items[--pending->leftovers.count]
					: NULL;
}

/* What a later run needs to know besides. */
static json_t *circumstances(const struct finding *finding, const struct milestone *seen_at)
{
	json_t *more = fields_put(json_object(), first_sight, seen_at);

	json_put_at(more, "details.number", field_number(seen_at->number));
	json_put_at(more, "details.crash_offset", field_number(finding->original.crash_offset));
	return more;
}

/* Under a name that is free there. The path is to be freed; NULL if it failed. */
static char *move(struct pending *pending, const char *folder, const char *shelf, const char *name)
{
	AUTO_FREE char *wanted =
		format("%s/%s/%s", workspace_folder(pending->workspace), shelf, name);

	guard(&pending->lock);

	char *place = path_unused(wanted, "");
	if (workspace_move(pending->workspace, folder, shelf, basename(place)))
		return place;
	free(place);
	return NULL;
}

char *pending_save(struct pending *pending, const struct finding *finding,
		   const struct target *target, const struct milestone *seen_at)
{
	AUTO_FREE char *name = symptom_name(&finding->original.symptom);
	AUTO_FREE char *staged =
		shelves_stage(pending->workspace, finding, target, circumstances(finding, seen_at));
	char *folder = staged ? move(pending, staged, PENDING_SHELF, name) : NULL;

	workspace_sync(pending->workspace, PENDING_SHELF);
	return folder;
}

void pending_update(struct pending *pending, const char *folder, const struct finding *finding,
		    const struct target *target, const struct milestone *seen_at)
{
	json_auto_t *described = finding_describe(finding, target, folder),
		    *more = circumstances(finding, seen_at);
	struct text text = { 0 };

	json_object_update_recursive(described, more);
	for_each_in_array(name, finding_texts) {
		finding_print_text(described, *name, &text);
		if (text.length)
			workspace_write(pending->workspace, folder, *name, &text, AT_ONCE);
	}
}

static void tidy(struct pending *pending)
{
	guard(&pending->lock);
	rmdir(pending->shelf); /* if it is empty */
}

void pending_set_aside(struct pending *pending, const char *folder, const char *reason)
{
	workspace_say(pending->workspace, "%s goes to %s/" LOST_SHELF ": %s\n", folder,
		      workspace_folder(pending->workspace), reason);
	free(move(pending, folder, LOST_SHELF, basename(folder)));
	tidy(pending);
}

void pending_remove(struct pending *pending, const char *folder)
{
	if (folder_exists(folder) &&
	    !folder_has_only(folder, finding_files, ARRAY_SIZE(finding_files)))
		pending_set_aside(pending, folder, "it holds a file that perfidy did not write");
	else
		scratch_discard(workspace_scratch(pending->workspace), folder);
	tidy(pending);
}

static bool judge_again(const struct recording *recording, struct failure *failure)
{
	AUTO(verdict) verdict = judge(&recording->features, &recording->program, &recording->trace);
	const struct violation *violation = first_new_violation(&verdict);
	bool fails = violation;

	if (violation)
		*failure = failure_of_violation(&recording->features, &recording->program,
						&recording->trace, violation);
	return fails;
}

static int is_like(const void *key, const struct symptom *symptom)
{
	return symptom->bug == NONE && keys_agree(key, symptom->key);
}

static bool run_again(struct reproduction *repro, const struct program *program, const char *key,
		      struct failure *failure)
{
	enum showing showing = SHOWING_NO;

	for (int run = 0; run < RUNS_FOR_A_TRACE && showing == SHOWING_NO; run++)
		showing = reproduction_attempt_for(repro, 0, program, (struct wish){ is_like, key },
						   failure);
	return showing == SHOWING_YES;
}

/* A crash needs only its program, and a wrong result a trace in place of the damaged one. */
static bool rebuild(const char *folder, const struct symptom *symptom, struct reproduction *repro,
		    struct failure *failure, struct error *error)
{
	const struct features *features = session_features(repro->session);
	struct operand stored;

	if (!remains_load(&stored, folder, error))
		return false;

	const struct program *program = &stored.recording.program;
	bool is_rebuilt = program->count &&
			  (symptom->is_crash || run_again(repro, program, symptom->key, failure));

	if (is_rebuilt && symptom->is_crash) {
		/* This run's profile decides anew whether it is a known bug. */
		failure->symptom = *symptom;
		failure->symptom.bug = NONE;
		failure->symptom.returned = NULL;
		memcpy(failure->symptom.title, symptom->key, sizeof(symptom->title));
		symptom_judge_crash(&failure->symptom, features, program);
		failure->recording = (struct recording){ .features = *features,
							 .program = program_copy(program) };
	}
	operand_free(&stored);
	return is_rebuilt;
}

/* The failure stands without either. */
static void add_circumstances(const char *folder, struct failure *failure)
{
	AUTO_FREE char *console = format("%s/console.log", folder),
		       *log = format("%s/log.txt", folder);
	struct operand earlier;
	struct error ignored;

	text_truncate(&failure->console, 0);
	log_free(&failure->history);
	file_read(console, LARGEST_CONSOLE, &failure->console, &ignored);
	if (failure->symptom.is_crash && !failure->crash_offset)
		crash_locate(text_string(&failure->console), failure->console.length,
			     &failure->crash_offset);
	failure->crash_offset = MIN(failure->crash_offset, failure->console.length);
	if (file_exists(log) && operand_load_log(&earlier, log, &ignored)) {
		failure->history = log_copy(&earlier.log);
		operand_free(&earlier);
	}
}

enum pending_state pending_load(const char *folder, struct reproduction *repro,
				struct failure *failure, struct milestone *seen_at,
				struct error *error)
{
	json_auto_t *finding = finding_load(folder, NULL);
	struct field_reader lenient = { 0 }; /* the failure stands without these */
	enum pending_state state = PENDING_DAMAGED;
	struct recording recording;
	struct symptom symptom;

	*failure =
		(struct failure){ .crash_offset = json_count_at(finding, "details.crash_offset") };
	seen_at->number = field_take_number(&lenient, json_at(finding, "details"), "number");
	fields_take(&lenient, finding, first_sight, seen_at);
	if (remains_read_trace(folder, "trace.txt", &recording, error)) {
		state = judge_again(&recording, failure) ? PENDING_LOADED : PENDING_EXPLAINED;
		recording_free(&recording);
	} else if (symptom_take(finding, &symptom) &&
		   rebuild(folder, &symptom, repro, failure, error)) {
		state = PENDING_LOADED;
	}
	if (state == PENDING_LOADED)
		add_circumstances(folder, failure);
	return state;
}
