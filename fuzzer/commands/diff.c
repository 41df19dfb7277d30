/* perfidy diff */
#include <stdlib.h>

#include "fuzzer/campaign/run.h"
#include "fuzzer/commands/commands.h"

static bool load_programs(const struct options *options, struct operand *given, struct error *error)
{
	if (options->operand_count && options->only)
		return bad_input(error, "--only chooses among generated programs: leave it out, or "
					"name no PROGRAM");
	for (int i = 0; i < options->operand_count; i++)
		if (!operand_load(&given[i], options->operands[i], error))
			return false;
	return true;
}

enum exit_status command_diff(const struct options *options)
{
	struct operand *given = allocate((size_t)(options->operand_count + 1) * sizeof(*given));
	struct target_options other_options = options_other_target(options);
	struct campaign campaign = { .options = *options,
				     .given = options->operand_count ? given : NULL };
	struct error error;
	bool is_ready =
		load_programs(options, given, &error) &&
		(campaign.kernels.target = target_new(&options->target, &error)) &&
		(campaign.kernels.other = target_new(&other_options, &error)) &&
		expected_load(&campaign.goal.known, options->known, options->known_count, &error);
	enum exit_status status = is_ready ? campaign_run(&campaign) : error_report(&error);

	campaign_free(&campaign);
	for (int i = 0; i < options->operand_count; i++)
		operand_free(&given[i]);
	free(given);
	return status;
}
