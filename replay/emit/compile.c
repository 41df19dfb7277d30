#include "replay/emit/compile.h"

#include <string.h>

#include "base/clock.h"
#include "base/process.h"

#define COMPILE_LIMIT (120 * SECOND)

bool compile_c(const struct arch *arch, const char *source, const char *output,
	       const char *const *options, struct error *error)
{
	const char *const usual[] = { arch_compiler(arch), "-Wall", "-Wextra", "-Werror",
				      "-pthread",	   source,  "-o",      output };
	AUTO_FREE VECTOR(const char *) arguments = { 0 };

	if (!command_exists(usual[0]))
		return no_target(error, "there is no %s", usual[0]);
	for_each_in_array(argument, usual)
		*vector_add(&arguments) = *argument;
	/* The host need not have the other architecture's loader and shared libraries. */
	if (!arch_is_native(arch))
		*vector_add(&arguments) = "-static";
	for (; options && *options; options++)
		*vector_add(&arguments) = *options;
	*vector_add(&arguments) = NULL;

	AUTO(command) command = { .arguments = arguments.items, .time_limit = COMPILE_LIMIT };
	if (!command_run(&command, error))
		return false;

	const char *messages = text_string(&command.errors);
	const char *cause = strstr(messages, "error") ?: messages;
	return !command.status ||
	       bad_input(error, "it does not compile: %.*s", (int)strcspn(cause, "\n"), cause);
}
