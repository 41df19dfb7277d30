/* perfidy fuzz */
#include "fuzzer/campaign.h"
#include "fuzzer/commands.h"

enum exit_status command_fuzz(const struct options *options)
{
	struct error error;
	struct target *target = target_new(&options->target, &error);

	if (!target)
		return error_report(&error);

	enum exit_status status =
		campaign_run(&(struct campaign){ .options = options, .target = target });
	target_delete(target);
	return status;
}
