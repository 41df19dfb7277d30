#include "replay/emit/functions.h"

#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/setup.h"
#include "replay/emit/tasks.h"
#include "replay/emit/text.h"

enum {
	RACE_TRIES = 200,
	RACE_SECONDS = 10,
	STEADY_TRIES = 20,
	SURE_FACTOR = 20, /* times the runs that it takes on average */
	SPIN_TRIES = 5,
};

static void emit_loop_of_tries(struct text *out)
{
	say_blank(out);
	say(out,
	    "\tfor (long tries = 0, end = time(NULL) + %d; tries < TRIES && time(NULL) < end; tries++) {",
	    RACE_SECONDS);
}

static const char *supervised_run(struct emitter *emitter)
{
	return phrase(emitter, "supervise(task0, %u, %d)", time_limit(emitter->program),
		      emitter->must_finish ? 1 : 4);
}

static void emit_supervised_runs(struct emitter *emitter, struct text *out)
{
	const char *run = supervised_run(emitter);
	bool repeats = emitter->is_repeated || emitter->rests_on_spin;
	AUTO(text) restoring = { 0 };

	emit_saving(emitter, out);
	emit_restoring(emitter, repeats ? "\t\t" : "\t", &restoring);
	if (repeats)
		say(out, "\tint verdict = 4;");
	if (emitter->is_repeated) {
		emit_loop_of_tries(out);
		say(out, "\t\tint status = %s;\n", run);
		say(out, "%s\t\tif (status == 1)\n\t\t\treturn 1;", text_string(&restoring));
		say(out, "\t\tverdict = status ? verdict : 0;\n\t}");
	} else if (repeats) {
		say(out, "\n\tfor (int tries = 0; tries < %d && verdict == 4; tries++) {",
		    SPIN_TRIES);
		say(out, "\t\tverdict = %s;\n%s\t}", run, text_string(&restoring));
	} else if (restoring.length) {
		text_add(out, "\tint verdict = %s;\n\n%s", run, restoring.data);
	}
	say(out, "\treturn %s;", repeats || restoring.length ? "verdict" : run);
}

static void emit_retries(struct text *out)
{
	say(out, "\tint status, tries = 0;\n");
	say(out, "\tdo {\n\t\tif (must(fork()) == 0)\n\t\t\ttask0();\n\t\twait(&status);");
	say(out, "\t} while (WEXITSTATUS(status) == 4 && ++tries < %d);", SPIN_TRIES);
	say(out, "\treturn WIFEXITED(status) ? WEXITSTATUS(status) : 4;");
}

/* An oops kills the task, and the last close of an event may be what warns. */
static void emit_crash_run(struct emitter *emitter, struct text *out)
{
	say(out,
	    "\tint kmsg = open(\"/dev/kmsg\", O_RDONLY | O_NONBLOCK), had_report = has_report(kmsg);");
	if (emitter->is_supervised)
		emit_saving(emitter, out);
	else if (emitter->of_kind[OP_FORK])
		say(out, "\tprctl(PR_SET_CHILD_SUBREAPER, 1);");
	emit_loop_of_tries(out);
	if (emitter->is_supervised) {
		say(out, "\t\t%s;", supervised_run(emitter));
		emit_restoring(emitter, "\t\t", out);
	} else {
		say(out, "\t\tif (must(fork()) == 0)\n\t\t\ttask0();");
		say(out, emitter->of_kind[OP_FORK] ? "\t\twhile (wait(NULL) > 0)\n\t\t\t;"
						   : "\t\twait(NULL);");
	}
	say(out, "\t\tif (has_report(kmsg))");
	say(out, "\t\t\terrx(1, \"the kernel has warned or oopsed; see dmesg\");\n\t}");
	say(out, "\tif (kmsg < 0 || had_report) /* many come only once after a boot */");
	say(out, "\t\terrx(4, \"cannot tell: dmesg is closed to us, or had a report already\");");
	say(out, "\treturn 0;");
}

static void emit_ktap_report(struct emitter *emitter, struct text *out)
{
	const struct selftest *selftest = emitter->reproducer->selftest;

	if (selftest)
		say(out, "\treport_in_ktap(\"%s\", %s);\n", quoted(emitter, selftest->name),
		    selftest->known_bug
			    ? phrase(emitter, "\"%s\"", quoted(emitter, selftest->known_bug))
			    : "NULL");
}

static unsigned tries_for(const struct emitter *emitter)
{
	if (!emitter->is_flaky)
		return STEADY_TRIES;
	return MAX(RACE_TRIES, SURE_FACTOR * emitter->reproducer->runs_to_show);
}

static void emit_outer_main(struct emitter *emitter, struct text *out)
{
	const struct program *program = emitter->program;

	if (emitter->is_repeated)
		say(out, "#ifndef TRIES\n#define TRIES %u\n#endif\n", tries_for(emitter));
	say(out, "int main(%s)\n{", emitter->has_exec ? "int argc, char **argv" : "void");
	for (size_t index = 0; index < program->count; index++) {
		if (program->items[index].kind != OP_EXEC)
			continue;
		say(out, "\tif (argc == 3 && atoi(argv[2]) == %u)",
		    MAX(emitter->steps[index].ordinal, 1));
		say(out, "\t\tresume_%s();", step_name(emitter, index));
	}
	say_blank(out);
	emit_ktap_report(emitter, out);
	if (carries_hold(emitter)) {
		struct call_site site = call_site_of(emitter->hold);

		say(out, "\tif (prepare_hold(\"%s\", \"%s\") < 0)", site.caller, site.function);
		say(out,
		    "\t\terrx(4, \"cannot tell: this needs root, BPF and a kprobe at that call\");\n");
	}
	if (emitter->reproducer->is_crash)
		emit_crash_run(emitter, out);
	else if (emitter->is_supervised)
		emit_supervised_runs(emitter, out);
	else if (emitter->rests_on_spin)
		emit_retries(out);
	else
		say(out, "\ttask0();");
	say(out, "}\n");
}

/* The youngest comes first, since a task refers to those that it starts. */
static void emit_other_tasks(struct emitter *emitter, struct text *out)
{
	for (size_t index = emitter->program->count; index--;) {
		const struct op *op = &emitter->program->items[index];

		if (!op_is_birth(op) || emitter->sleepers & BIT(op->arg[0]))
			continue;
		say(out,
		    op->kind == OP_FORK ? "static void %s(void)\n{"
					: "static void *%s(void *tid)\n{",
		    task_function(emitter, op));
		emit_task(emitter, (int)op->arg[0], index + 1, out);
		say(out, "%s}\n", op->kind == OP_FORK ? "" : "\treturn NULL;\n");
	}
}

static void emit_resumptions(struct emitter *emitter, bool of_first_task, struct text *out)
{
	for (size_t index = 0; index < emitter->program->count; index++) {
		const struct op *op = &emitter->program->items[index];

		if (op->kind != OP_EXEC || (op->actor == 0) != of_first_task)
			continue;
		say(out, "static void resume_%s(void)\n{", step_name(emitter, index));
		emit_task(emitter, op->actor, index + 1, out);
		say(out, "}\n");
	}
}

void emit_functions(struct emitter *emitter, struct text *out)
{
	bool has_task0 = emitter->runs_in_child || emitter->has_exec;

	emit_clean_up(emitter, out);
	emit_handlers(emitter, out);
	emit_other_tasks(emitter, out);
	emit_resumptions(emitter, false, out);
	say(out, "%s(void)\n{", has_task0 ? "static void task0" : "int main");
	if (!has_task0)
		emit_ktap_report(emitter, out);
	emit_task(emitter, 0, 0, out);
	say(out, "}\n");
	emit_resumptions(emitter, true, out);
	if (has_task0)
		emit_outer_main(emitter, out);
	text_truncate(out, out->length - 1);
}
