/* perfidy exec */
#include <stdio.h>
#include <string.h>

#include "fuzzer/commands/commands.h"
#include "vm/binary.h"
#include "vm/guest.h"

/* So that a mistyped name does not cost a boot. */
static bool can_load(const char *path, const struct target *target, struct error *error)
{
	const struct arch *arch = arch_named(target->arch, error);
	struct binary binary = { 0 };
	bool loads = arch && binary_load(&binary, path, arch, error);

	binary_free(&binary);
	return loads;
}

static enum exit_status report_crash(struct guest *guest)
{
	const char *console = guest_console(guest);
	const struct crash *crash = guest_crash(guest);

	fprintf(stderr, "%s\nperfidy: the kernel %s: %s\n",
		console + MIN(crash->offset, strlen(console)), crash->is_hang ? "hung" : "crashed",
		crash->title);
	return STATUS_FINDING;
}

static enum exit_status execute(struct guest *guest, const struct options *options)
{
	struct guest_exec exec = { .binary = options->operands[0],
				   .arguments = options->operands + 1,
				   .time_limit = options->time };
	struct error error;
	enum guest_outcome outcome = guest_exec(guest, &exec, &error);

	fwrite(text_string(&exec.output), 1, exec.output.length, stdout);
	fflush(stdout);
	fwrite(text_string(&exec.errors), 1, exec.errors.length, stderr);
	text_free(&exec.output);
	text_free(&exec.errors);
	if (outcome == GUEST_CRASHED)
		return report_crash(guest);
	return outcome == GUEST_REPLIED ? (enum exit_status)exec.status : error_report(&error);
}

enum exit_status command_exec(const struct options *options)
{
	const struct arch *arch = arch_of_binary(options->operands[0]);
	struct target_options wanted = options->target;
	struct error error;

	if (!wanted.arch && arch)
		wanted.arch = arch->name;

	struct target *target = target_new(&wanted, &error);
	if (!target)
		return error_report(&error);

	struct guest *guest =
		can_load(options->operands[0], target, &error) ? guest_start(target, &error) : NULL;
	enum exit_status status = guest ? execute(guest, options) : error_report(&error);
	if (guest)
		guest_stop(guest);
	target_delete(target);
	return status;
}
