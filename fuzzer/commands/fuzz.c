/* perfidy fuzz */
#include "fuzzer/campaign/engine.h"
#include "fuzzer/campaign/run.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/engines/engines.h"

static bool read_quarry(const char *path, struct crash *crash, struct leads *leads,
			struct error *error)
{
	AUTO(text) report = { 0 };
	struct stack stack;
	bool is_read = crash_read_operand(path, crash, &report, error);

	crash_stack(text_string(&report), report.length, &stack);
	for (size_t i = 0; i < stack.functions.count; i++)
		leads_add(leads, stack.functions.names[i]);
	return is_read;
}

static bool aim(struct campaign *campaign, struct error *error)
{
	const struct options *options = &campaign->options;

	if (options->focus && options->engine != &engine_native)
		return bad_input(error, "--focus steers the native engine: leave out --engine");
	return !options->focus ||
	       (campaign->focus = focus_of(campaign->kernels.target, options->focus, error));
}

/* The tree may be in the middle of a build. */
static void mention_kept_kernel(const struct options *options)
{
	if (options->out && folder_has(options->out, "kernel/" KEPT_IMAGE))
		fprintf(stderr,
			"To go on with the kept kernel, pass --kernel %s/kernel/" KEPT_IMAGE "\n",
			options->out);
}

enum exit_status command_fuzz(const struct options *options)
{
	struct crash quarry;
	struct campaign campaign = { .options = *options,
				     .goal.hunted = options->console ? quarry.title : NULL };
	struct error error;

	if ((options->engine->is_available && !options->engine->is_available(&error)) ||
	    (options->console &&
	     !read_quarry(options->console, &quarry, &campaign.leads, &error)) ||
	    !expected_load(&campaign.goal.known, options->known, options->known_count, &error))
		return error_report(&error);
	campaign.kernels.target = target_new(&options->target, &error);

	enum exit_status status = campaign.kernels.target && aim(&campaign, &error)
					  ? campaign_run(&campaign)
					  : error_report(&error);
	if (!campaign.kernels.target)
		mention_kept_kernel(options);
	campaign_free(&campaign);
	return status;
}
