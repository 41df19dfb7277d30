#include "replay/finding/describe.h"

#include <stdlib.h>
#include <string.h>

#include "base/prose.h"
#include "program/headline.h"
#include "program/omission.h"
#include "replay/finding/commands.h"
#include "replay/finding/kernel.h"
#include "replay/finding/numbers.h"
#include "replay/finding/privacy.h"
#include "replay/finding/race.h"
#include "replay/finding/setup.h"
#include "replay/finding/shelves.h"
#include "replay/finding/symptom.h"
#include "replay/show.h"

/* A campaign's own copy is named from the finding's folder, so that the campaign can be moved. */
static char *image_from(const char *folder, const struct target *target)
{
	AUTO_FREE char *above = format("%s/../..", folder ?: "");
	AUTO_FREE char *campaign = folder ? realpath(above, NULL) : NULL;
	AUTO_FREE char *image = realpath(target->image, NULL);
	const char *inside =
		campaign && image && starts_with(image, campaign) ? image + strlen(campaign) : "";

	return starts_with(inside, "/kernel/") ? format("../..%s", inside)
					       : format("%s", image ?: target->image);
}

static json_t *describe_kernel(const struct features *features, const struct target *target,
			       const char *folder)
{
	json_t *kernel = kernel_to_json(features, target);
	AUTO_FREE char *image = target->is_host ? NULL : image_from(folder, target);

	argument_put(kernel, "image", image);
	argument_put(kernel, "append", target->append);
	argument_put(kernel, "qemu", target->qemu);
	return kernel;
}

static void put_bug(const struct failure *best, const struct known_bug *bug, json_t *details)
{
	struct text words = { 0 };

	field_put(details, "effect", field_string(bug->symptom));
	field_put(details, "cause", field_string(bug->cause));
	bug_print_fix(bug, &words);
	field_put(details, "fix", field_text(&words));
	if (best->symptom.returned)
		bug_print_return(&best->recording.features, bug, &words);
	field_put(details, "back", field_text(&words));
}

static void put_other(const struct finding *finding, const char *folder, json_t *details)
{
	const struct failure *best = &finding->best;
	const struct promise *broken = best->other.broken;

	field_put(details, "other",
		  describe_kernel(&best->other.features, best->other.target, folder));
	field_put(details, "other_passes", field_rate(finding->tried.other_passes));
	field_put(details, "verdict",
		  broken ? json_sprintf(
				   "the kernel named below breaks %s, and the other keeps it: %s",
				   broken->name, broken->promise)
			 : json_string("neither kernel breaks a promise that perfidy knows"));
}

static void put_crash(const struct finding *finding, json_t *details)
{
	struct text text = { 0 }, report = { 0 };

	program_print(&finding->best.recording.program, &text);
	failure_show_race(&finding->best, &text);
	field_put(details, "program", field_text(&text));
	finding_print_crash(finding, &report);
	prose_add_visible(&text, text_string(&report), report.length, ASCII_LINES);
	field_put(details, "crash", field_text(&text));
	text_free(&report);
}

static void put_trace(const struct failure *best, json_t *details)
{
	const struct recording *recording = &best->recording;
	struct text text = { 0 };

	trace_show(&recording->program, &recording->trace, &text);
	if (best->other.target) {
		text_add(&text, "\nOn the other kernel:\n");
		trace_show(&recording->program, &best->other.trace, &text);
	}
	text_add(&text, "\nAt r%u, %s: %s\n", best->claim.op, best->claim.oracle,
		 claim_headline(&best->claim, &recording->trace));
	claim_explain(&best->claim, &recording->trace, "    ", &text);
	failure_show_race(best, &text);
	field_put(details, "trace", field_text(&text));
}

static json_t *details_of(const struct finding *finding, const struct target *target,
			  const char *folder)
{
	const struct failure *best = &finding->best;
	const struct promise *promise = symptom_promise(&best->symptom);
	json_t *details = describe_kernel(&best->recording.features, target, folder);
	struct text window = { 0 };

	field_put(details, "promise", field_string(promise->promise));
	field_put(details, "source", field_string(promise->source));
	failure_put_numbers(best, details);
	if (symptom_bug(&best->symptom) != NONE)
		put_bug(best, known_bugs[symptom_bug(&best->symptom)], details);
	if (best->other.target)
		put_other(finding, folder, details);
	failure_name_window(best, &window);
	if (window.length)
		field_put(details, "window", field_text(&window));
	finding_put_setup(finding, target, details);
	field_put(details, "unprivileged",
		  json_boolean(omits(&best->recording.features, OMIT_PRIVILEGE)));
	field_put(details, "origin", field_string(text_string(&finding->origin)));
	field_put(details, "culprits", field_number(finding->culprits.programs.count));
	field_put(details, "needs_culprits", json_boolean(finding->needs_culprits));
	field_put(details, "cut_short", json_boolean(finding->shrinking == SHRINKING_CUT_SHORT));
	field_put(details, "reproducer_undecided", field_number(finding->tried.undecided));
	field_put(details, "reproducer_trouble", field_string(finding->tried.trouble.data));
	if (best->symptom.is_crash)
		put_crash(finding, details);
	else
		put_trace(best, details);
	return details;
}

json_t *finding_describe(const struct finding *finding, const struct target *target,
			 const char *folder)
{
	const struct program *program = &finding->best.recording.program;
	json_t *root = json_pack("{s:i}", "version", FINDING_VERSION);

	symptom_put(&finding->best.symptom, root);
	field_put(root, "confirmed", json_boolean(finding->is_confirmed));
	field_put(root, "private", json_boolean(finding_is_private(finding)));
	field_put(root, "settings", field_string(settings_name(program->is_untuned)));
	field_put(root, "operations", field_number(program->count));
	field_put(root, "original_operations",
		  field_number(finding->input_size ?: finding->culprits.op_count ?: finding->original.recording.program.count));
	field_put(root, "minimized", json_boolean(finding->shrinking == SHRINKING_DONE));
	field_put(root, "program_rate", field_rate(finding->rate));
	field_put(root, "reproducer_rate", field_rate(finding->tried.rate));
	field_put(root, "details", details_of(finding, target, folder));
	return root;
}
