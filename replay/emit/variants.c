#include "replay/emit/variants.h"

#include <string.h>

/* Nothing takes its one BPF program away again, or tells when that is unloaded. */
static bool can_keep_program(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op->attr.is.ksymbol || op->attr.is.bpf_event)
			return false;
	return emitter->of_kind[OP_SET_BPF] == 1 && !emitter->of_kind[OP_UNLINK_BPF] &&
	       !emitter->has_exec;
}

/* Whether the line is an #ifdef or #ifndef that can be decided, and if so whether it holds. */
static bool decide(const struct emitter *emitter, const char *line, bool *holds)
{
	bool is_arm = is_arm64(emitter->reproducer->features);
	/* The executor defines none of our own, and so gets the general code. */
	const struct {
		const char *name;
		bool is_known, is_defined;
	} macros[] = {
		{ "__x86_64__", knows_arch(emitter), !is_arm },
		{ "__aarch64__", knows_arch(emitter), is_arm },
		{ "NO_SIGNALS", true, !emitter->catches_signals },
		{ "NO_PREFAULT", true, !emitter->counts_faults },
		{ "ONE_PROGRAM", true, can_keep_program(emitter) },
		{ "ONE_EVENT", true,
		  is_one_task(emitter) && emitter->of_kind[OP_OPEN] == 1 &&
			  emitter->events.count == 1 && !emitter->of_kind[OP_CLOSE] },
	};

	for_each_in_array(macro, macros) {
		if (starts_with(line, "#if") && starts_with(strchr(line, ' ') + 1, macro->name)) {
			*holds = macro->is_defined == starts_with(line, "#ifdef");
			return macro->is_known;
		}
	}
	return false;
}

struct text variant_of(const struct emitter *emitter, const char *fragment)
{
	struct text variant = { 0 };
	bool is_inside = false, holds = false;

	for (const char *line = fragment, *next; *line; line = next) {
		next = strchr(line, '\n') + 1;
		if (*line == '#' && decide(emitter, line, &holds))
			is_inside = true;
		else if (is_inside && starts_with(line, "#else"))
			holds = !holds;
		else if (is_inside && starts_with(line, "#endif"))
			is_inside = false;
		else if (!is_inside || holds)
			text_add_bytes(&variant, line, (size_t)(next - line));
	}
	return variant;
}
