/* perfidy fuzz */
#include "fuzzer/campaign.h"
#include "fuzzer/commands.h"
#include "vm/crash_file.h"

static bool read_quarry(const char *path, struct crash *crash, struct leads *leads,
			struct error *error)
{
	struct text report = { 0 };
	struct stack stack;
	bool is_read = crash_read_file(path, crash, &report, error);

	crash_stack(text_string(&report), report.length, &stack);
	for (size_t i = 0; i < stack.functions.count; i++)
		leads_add(leads, stack.functions.names[i]);
	text_free(&report);
	return is_read;
}

enum exit_status command_fuzz(const struct options *options)
{
	struct crash quarry;
	struct campaign campaign = { .options = options,
				     .hunted = options->console ? quarry.title : NULL };
	struct error error;

	if (options->engine->is_available && !options->engine->is_available(&error))
		return error_report(&error);
	if (options->console && !read_quarry(options->console, &quarry, &campaign.leads, &error))
		return error_report(&error);

	struct target *target = target_new(&options->target, &error);
	if (!target)
		return error_report(&error);
	campaign.target = target;

	enum exit_status status = campaign_run(&campaign);
	target_delete(target);
	return status;
}
