#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "fuzzer/cli/help.h"
#include "fuzzer/cli/version.h"
#include "fuzzer/engines/afl_channel.h"
#include "fuzzer/engines/afl_target.h"

/* The commit. Only this file is compiled again when it changes. */
#ifndef REVISION
#define REVISION "unknown"
#endif

static bool means_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

/* A system service gets no HOME, and the cache is there. */
static void supply_home(void)
{
	const char *home = getenv("HOME");
	const struct passwd *account = home && *home ? NULL : getpwuid(geteuid());

	if (account)
		setenv("HOME", account->pw_dir, 1);
}

static enum exit_status dispatch(char **arguments)
{
	const char *name = arguments[0];
	bool wants_help = means_help(name);
	struct options options;
	struct error error;

	if (!strcmp(name, "--version") || !strcmp(name, "-V") || !strcmp(name, "version")) {
		version_print(REVISION);
		return STATUS_CLEAN;
	}
	if (strcmp(name, AFL_TARGET_ARGUMENT) == 0)
		return afl_be_target();
	if (wants_help && (!arguments[1] || means_help(arguments[1]))) {
		help_print_overview(stdout);
		return STATUS_CLEAN;
	}

	const struct command_spec *command = command_named(arguments[wants_help], &error);
	if (!command)
		return error_report(&error);
	if (wants_help || options_ask_for_help(command, arguments + 1)) {
		help_print_command(command, stdout);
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
		help_print_overview(stderr);
		return STATUS_BAD_INPUT;
	}
	supply_home();

	enum exit_status status = dispatch(argv + 1);
	if (fflush(stdout) == 0 && !ferror(stdout))
		return (int)status;
	fprintf(stderr, "perfidy: cannot write to standard output: %s\n", strerror(errno));
	return status == STATUS_CLEAN ? STATUS_BAD_INPUT : (int)status;
}
