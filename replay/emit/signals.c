#include "replay/emit/signals.h"

#include <string.h>

#include "replay/emit/names.h"
#include "replay/emit/text.h"

/* In the order of the words that OP_SIGNALS yields. */
static const struct note {
	const char *signal, *change;
} notes[] = {
	{ "SIGIO", "++" },
	{ "SIGIO", " = info->si_code" },
	{ "SIGIO", " = info->si_fd" },
	{ "SIGTRAP", "++" },
	{ "SIGTRAP", " = ((long *)&info->si_addr)[1] /* si_perf_data */" },
	{ "SIGTRAP", " = (long)info->si_addr" },
	{ "SIGTRAP", " = ((int *)&info->si_addr)[4] /* si_perf_type */" },
	{ "SIGTRAP", " = ((int *)&info->si_addr)[5] /* si_perf_flags */" },
};

/* The check reads what the handler writes, so no signal may come after the program's last look. */
bool can_have_own_signal_handler(const struct emitter *emitter)
{
	const struct program *program = emitter->program;

	for_each(op, program) {
		if (op->kind == OP_SIGNALS && op != &program->items[program->count - 1])
			return false;
		if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] != SOURCE_BREAKPOINT)
			return false;
	}
	return emitter->catches_signals && is_one_task(emitter) && !emitter->has_handlers &&
	       !emitter->has_exec;
}

const char *signal_variable(struct emitter *emitter, uint32_t word)
{
	return private_variable(
		emitter, "volatile long",
		phrase(emitter, "signal_%s", op_specs[OP_SIGNALS].yields.words[word]));
}

void emit_signal_handler(struct emitter *emitter, struct text *out)
{
	AUTO(text) body = { 0 };

	if (!emitter->has_own_signal_handler)
		return;
	for_each_bit(word, emitter->of_kind[OP_SIGNALS]
				   ? emitter->steps[emitter->program->count - 1].used_words
				   : 0)
		say(&body, "\tif (number == %s)\n\t\t%s%s;", notes[word].signal,
		    signal_variable(emitter, (uint32_t)word), notes[word].change);
	say(out, "static void note_signal(int number, siginfo_t *info, void *context)\n{");
	if (!body.length)
		say(out, "\t(void)number;");
	if (!strstr(text_string(&body), "info->"))
		say(out, "\t(void)info;");
	say(out, "\t(void)context;");
	say(out, "%s}\n", text_string(&body));
}

void emit_catching(const struct emitter *emitter, struct text *out)
{
	bool traps = false;

	if (!emitter->has_own_signal_handler) {
		say(out, "\tcatch_signals();");
		return;
	}
	for_each(op, emitter->program)
		traps |= op->attr.is.sigtrap;
	say(out,
	    "\tstruct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO };\n");
	if (emitter->of_kind[OP_ASYNC])
		say(out, "\tsigaction(SIGIO, &action, NULL);");
	if (traps)
		say(out, "\tsigaction(SIGTRAP, &action, NULL);");
}
