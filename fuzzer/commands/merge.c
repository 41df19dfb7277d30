/* perfidy merge */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/merge/merge.h"
#include "fuzzer/store/output.h"

/* A machine that died before its first summary has nothing to add, and must not stop the rest. */
static bool add_input(struct merge *merge, const char *folder, struct error *error)
{
	AUTO(paths) held = folder_paths(folder);
	struct results results;

	if (held.count || !folder_exists(folder) || access(folder, R_OK) != 0) {
		if (!results_load(&results, folder, error))
			return false;
		if (!results.trouble.length) {
			*vector_add(&merge->inputs) =
				(struct input){ results, sources_of(&results), false };
			return true;
		}

		AUTO(results) troubled = results;
		if (troubled.summary_is_damaged || troubled.findings.count)
			return bad_input(error, "%s", troubled.trouble.data);
	}
	note_add(&merge->remarks, "left out", "%s has no results yet", folder);
	return true;
}

static bool prepare(struct merge *merge, const struct options *options, struct error *error)
{
	if (!options->out)
		return bad_input(error, "merge needs --out DIR, for the joined campaign");
	for (int i = 0; i < options->operand_count; i++)
		if (!add_input(merge, options->operands[i], error))
			return false;
	if (!merge->inputs.count)
		return bad_input(error, "none of the folders has a summary.json");
	return merge_check(merge, error);
}

/* The summary comes last: it marks the folder complete. */
static bool join(struct merge *merge, struct error *error)
{
	struct text text = { 0 };

	merge_totals(merge);
	if (!merge_findings(merge, error) || !merge_copy_keepsakes(merge, error) ||
	    !merge_coverage(merge, error))
		return false;
	merge_history(merge);
	field_print(json_incref(merge->summary), false, &text);
	return scratch_write(&merge->scratch, merge->folder, SUMMARY_FILE, &text, AT_ONCE, error);
}

static enum exit_status conclude(const struct merge *merge)
{
	AUTO(results) joined = { 0 };
	struct error error;

	return results_load(&joined, merge->folder, &error) ? report_show(&joined)
							    : error_report(&error);
}

enum exit_status command_merge(const struct options *options)
{
	struct merge merge = { .summary = json_object() };
	struct error error;
	AUTO_FREE char *folder = prepare(&merge, options, &error)
					 ? output_create(options->out, OUTPUT_CAMPAIGN, &error)
					 : NULL;

	merge.folder = folder;

	bool is_joined = folder && scratch_open(&merge.scratch, folder, false, &error) &&
			 join(&merge, &error);
	scratch_close(&merge.scratch);
	for_each(remark, &merge.remarks) {
		struct error warning;

		error_set(&warning, STATUS_CLEAN, "%s: %s", remark->label,
			  text_string(&remark->words));
		error_report(&warning);
	}

	enum exit_status status = is_joined ? conclude(&merge) : error_report(&error);
	for_each(input, &merge.inputs) {
		results_free(&input->results);
		json_decref(input->sources);
	}
	free(merge.inputs.items);
	notes_free(&merge.remarks);
	json_decref(merge.summary);
	return status;
}
