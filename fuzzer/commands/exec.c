/* perfidy exec */
#include <stdio.h>
#include <string.h>

#include "fuzzer/commands/commands.h"
#include "vm/cargo.h"
#include "vm/errands.h"
#include "vm/start.h"

static bool load_cargo(struct cargo *cargo, const struct options *options,
		       const struct target *target, struct error *error)
{
	for (unsigned i = 0; i < options->carried_count; i++)
		if (!cargo_add(cargo, options->carried[i], error))
			return false;
	return cargo_complete(cargo, options->operands[0], arch_named(target->arch, error), error);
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
				   .time_limit = options->time,
				   .is_in_cargo = true,
				   .passes_output_on = true };
	struct error error;
	enum guest_outcome outcome = guest_exec(guest, &exec, &error);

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

	struct cargo *cargo = cargo_new(options->memory ?: GUEST_MEMORY);
	target->cargo = cargo;

	struct guest *guest =
		load_cargo(cargo, options, target, &error) ? guest_start(target, &error) : NULL;
	enum exit_status status = guest ? execute(guest, options) : error_report(&error);
	guest_stop(guest);
	target_delete(target);
	cargo_delete(cargo);
	return status;
}
