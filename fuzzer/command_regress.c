/* perfidy regress */
#include "fuzzer/commands.h"

enum exit_status command_regress(const struct options *options)
{
	(void)options;
	return STATUS_BAD_INPUT;
}
