/* perfidy import */
#include <stdio.h>

#include "fuzzer/commands/commands.h"
#include "replay/import/import.h"

enum exit_status command_import(const struct options *options)
{
	AUTO(import_account) account = { 0 };
	AUTO(log) log = { 0 };
	struct lines lines;
	struct error error;

	bool is_read = lines_open_file(&lines, options->operands[0], &error) &&
		       import_read(&lines, import_format_of(&lines), &log, &account, &error);
	if (is_read)
		log_write(&log, stdout);
	fflush(stdout);
	if (account.format)
		import_account_print(&account, stderr);
	lines_close(&lines);
	return is_read ? STATUS_CLEAN : error_report(&error);
}
