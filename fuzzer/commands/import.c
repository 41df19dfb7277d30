/* perfidy import */
#include <stdio.h>

#include "fuzzer/commands/commands.h"
#include "replay/import/import.h"

enum exit_status command_import(const struct options *options)
{
	AUTO(import) import = { 0 };
	struct error error;
	bool is_read = import_operands(&import, options->operands, &error);

	if (is_read)
		log_write(&import.log, stdout);
	fflush(stdout);
	if (import.account.format)
		import_account_print(&import.account, stderr);
	return is_read ? STATUS_CLEAN : error_report(&error);
}
