/* perfidy merge */
#include "fuzzer/commands.h"

enum exit_status command_merge(const struct options *options)
{
	(void)options;
	return STATUS_BAD_INPUT;
}
