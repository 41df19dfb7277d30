#include <errno.h>
#include <string.h>

#include "base/interrupt.h"
#include "fuzzer/afl/channel.h"
#include "fuzzer/afl_target.h"
#include "fuzzer/usage.h"
#include "program/trace.h"

#define VERSION "0.1.0"

static enum exit_status dispatch(char **arguments)
{
	const char *name = arguments[0];
	bool wants_help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
	struct options options;
	struct error error;

	if (strcmp(name, "--version") == 0) {
		printf("perfidy %s (program format %d, trace format %d)\n", VERSION,
		       PROGRAM_VERSION, TRACE_VERSION);
		return STATUS_CLEAN;
	}
	if (strcmp(name, AFL_TARGET_ARGUMENT) == 0)
		return afl_be_target();
	if (wants_help && !arguments[1]) {
		usage_print(stdout);
		return STATUS_CLEAN;
	}

	const struct command_spec *command = command_named(arguments[wants_help], &error);
	if (!command)
		return error_report(&error);
	if (wants_help || options_ask_for_help(command, arguments + 1)) {
		command_print_help(command, stdout);
		return STATUS_CLEAN;
	}
	if (!options_parse(&options, command, arguments + 1, &error))
		return error_report(&error);
	if (!command->dies_on_interrupt)
		interrupt_catch();
	return command->run(&options);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		usage_print(stderr);
		return STATUS_BAD_INPUT;
	}

	enum exit_status status = dispatch(argv + 1);
	if (fflush(stdout) == 0 && !ferror(stdout))
		return (int)status;
	fprintf(stderr, "perfidy: cannot write to standard output: %s\n", strerror(errno));
	return status == STATUS_CLEAN ? STATUS_BAD_INPUT : (int)status;
}
