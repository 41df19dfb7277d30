/* perfidy report */
#include "fuzzer/commands.h"

enum exit_status command_report(const struct options *options)
{
	(void)options;
	return STATUS_BAD_INPUT;
}
