#include "fuzzer/campaign/pending.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "replay/finding/remains.h"
#include "replay/json/paths.h"

#define LARGEST_CONSOLE ((size_t)16 << 20)

enum {
	SEEN_VERSION = 1,
	RUNS_FOR_A_TRACE = 30,
};

char *finding_stage(struct campaign *campaign, const struct finding *finding,
		    const struct target *target, const char *name, struct text *text)
{
	char *staged = scratch_path(&campaign->scratch, "finding");
	struct error error;

	pthread_mutex_lock(&campaign->log_turn);

	bool is_saved = save_text(staged, name, text, &error) &&
			finding_save(finding, target, staged, &error);
	pthread_mutex_unlock(&campaign->log_turn);
	if (is_saved && scratch_sync(staged, &error))
		return staged;
	folder_remove(staged);
	free(staged);
	pthread_mutex_lock(&campaign->lock);
	campaign_fail_to_write(campaign, &error);
	pthread_mutex_unlock(&campaign->lock);
	return NULL;
}

static void print_seen(const struct failure *failure, const struct milestone *seen_at,
		       struct text *out)
{
	json_t *root = json_object();

	field_put(root, "version", field_number(SEEN_VERSION));
	field_put(root, "program", field_number(seen_at->number));
	field_put(root, "seconds_until_seen", field_seconds(seen_at->time));
	field_put(root, "programs_until_seen", field_number(seen_at->programs));
	field_put(root, "crash", json_boolean(failure->symptom.is_crash));
	field_put(root, "hang", json_boolean(failure->symptom.is_hang));
	field_put(root, "title",
		  field_string(failure->symptom.is_crash ? failure->symptom.key
							 : failure->symptom.title));
	field_put(root, "crash_offset", field_number(failure->crash_offset));
	field_print(root, false, out);
}

char *pending_save(struct campaign *campaign, const struct finding *finding,
		   const struct target *target, const struct milestone *seen_at)
{
	char *symptom = symptom_name(&finding->original.symptom);
	char *name = format("%s-%" PRIu64 "-%u", symptom, campaign->resumes,
			    ++campaign->pending_folders);
	char *shelf = format("%s/" PENDING_SHELF, campaign->folder), *folder = NULL;
	struct text text = { 0 };
	struct error error;

	print_seen(&finding->original, seen_at, &text);

	char *staged = finding_stage(campaign, finding, target, SEEN_FILE, &text);
	/* Or another job could remove the shelf for being empty. */
	pthread_mutex_lock(&campaign->lock);
	if (staged && scratch_move(staged, shelf, name, &error))
		folder = format("%s/%s", shelf, name);
	else if (staged)
		campaign_fail_to_write(campaign, &error);
	pthread_mutex_unlock(&campaign->lock);
	path_sync(shelf);
	path_sync(campaign->folder);
	free(staged);
	free(shelf);
	free(name);
	free(symptom);
	return folder;
}

void pending_tidy(struct campaign *campaign)
{
	char *shelf = format("%s/" PENDING_SHELF, campaign->folder);

	pthread_mutex_lock(&campaign->lock);
	rmdir(shelf); /* if it is empty */
	pthread_mutex_unlock(&campaign->lock);
	free(shelf);
}

void pending_set_aside(struct campaign *campaign, const char *folder, const char *reason)
{
	char *shelf = format("%s/" LOST_SHELF, campaign->folder);
	char *wanted = format("%s/%s", shelf, basename(folder)), *place = path_unused(wanted, "");
	struct error error;

	pthread_mutex_lock(&campaign->lock);
	text_add(&campaign->news, "%s goes to %s: %s\n", folder, shelf, reason);
	if (!scratch_move(folder, shelf, basename(place), &error))
		campaign_fail_to_write(campaign, &error);
	pthread_mutex_unlock(&campaign->lock);
	pending_tidy(campaign);
	free(place);
	free(wanted);
	free(shelf);
}

void pending_remove(struct campaign *campaign, const char *folder)
{
	if (folder_exists(folder) &&
	    !folder_has_only(folder, finding_files, ARRAY_SIZE(finding_files))) {
		pending_set_aside(campaign, folder, "it holds a file that perfidy did not write");
		return;
	}
	scratch_discard(&campaign->scratch, folder);
	pending_tidy(campaign);
}

static bool judge_again(const struct recording *recording, struct failure *failure)
{
	struct verdict verdict =
		judge(&recording->features, &recording->program, &recording->trace);
	const struct violation *violation = first_new_violation(&verdict);
	bool fails = violation;

	if (violation)
		*failure = failure_of_violation(&recording->features, &recording->program,
						&recording->trace, violation);
	verdict_free(&verdict);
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
		failure->symptom = *symptom;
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
	char *console = format("%s/console.log", folder), *log = format("%s/log.txt", folder);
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
	free(console);
	free(log);
}

static bool take_symptom(const json_t *seen, const char *folder, struct symptom *symptom)
{
	struct crash crash = { .is_hang = json_is_true(json_at(seen, "hang")) };

	if (!json_is_true(json_at(seen, "crash")) || !*json_string_at(seen, "title"))
		return remains_symptom(folder, symptom);
	snprintf(crash.title, sizeof(crash.title), "%s", json_string_at(seen, "title"));
	*symptom = symptom_of_crash(&crash);
	return true;
}

enum pending_state pending_load(const char *folder, struct reproduction *repro,
				struct failure *failure, struct milestone *seen_at,
				struct error *error)
{
	char *path = format("%s/" SEEN_FILE, folder);
	json_t *seen = field_load(path, SEEN_VERSION, error);
	struct field_reader lenient = { 0 }; /* the failure stands without these */
	enum pending_state state = PENDING_DAMAGED;
	struct recording recording;
	struct symptom symptom;

	*failure = (struct failure){ .crash_offset = json_count_at(seen, "crash_offset") };
	*seen_at = (struct milestone){ field_take_number(&lenient, seen, "program"),
				       field_take_seconds(&lenient, seen, "seconds_until_seen"),
				       field_take_number(&lenient, seen, "programs_until_seen") };
	if (remains_read_trace(folder, "trace.txt", &recording, error)) {
		state = judge_again(&recording, failure) ? PENDING_LOADED : PENDING_EXPLAINED;
		recording_free(&recording);
	} else if (take_symptom(seen, folder, &symptom) &&
		   rebuild(folder, &symptom, repro, failure, error)) {
		state = PENDING_LOADED;
	}
	if (state == PENDING_LOADED)
		add_circumstances(folder, failure);
	json_decref(seen);
	free(path);
	return state;
}
