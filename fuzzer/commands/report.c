/* perfidy report */
#include <string.h>

#include "base/file.h"
#include "base/prose.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/report/report.h"

#define LATEST "logs/latest"
#define PAGE "report.html"

static bool save_page(const struct results *results, const char *folder, struct error *error)
{
	AUTO(text) page = { 0 }, shown = { 0 };
	AUTO_FREE char *path = format("%s/" PAGE, folder);

	if (!file_is_replaceable(path, PAGE_OPENING))
		return bad_input(error, "%s is no page of perfidy's, and is left as it is", path);
	report_page(results, &page);
	if (!save_text(folder, PAGE, &page, error))
		return false;
	prose_add_visible(&shown, folder, strlen(folder), UNICODE_LINE);
	printf("\nThe page is %s/" PAGE "\n", text_string(&shown));
	return true;
}

enum exit_status command_report(const struct options *options)
{
	const char *folder = options->operand_count ? options->operands[0] : LATEST;
	AUTO(results) results = { 0 };
	struct error error;

	if (!options->operand_count && !folder_exists(folder)) {
		error_set(&error, STATUS_BAD_INPUT,
			  "there is no " LATEST " here: name a campaign's folder");
		return error_report(&error);
	}
	if (!results_load(&results, folder, &error))
		return error_report(&error);

	enum exit_status status = report_show(&results);
	if (!save_page(&results, options->out ?: results.folder, &error)) {
		fflush(stdout);
		error_report(&error);
		if (!options->out)
			fputs("perfidy: --out DIR puts the page elsewhere\n", stderr);
		status = status ?: error.status;
	}
	return status;
}
