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

static int status_if_killed(const struct emitter *emitter)
{
	return emitter->must_finish ? 1 : 4;
}

static const char *supervised_run(struct emitter *emitter)
{
	return phrase(emitter, "supervise(task0, %u, %d)", time_limit(emitter->program),
		      status_if_killed(emitter));
}

/* One run of the program in a child. Unless it is a crash's, `status` is then 0, 1 or 4. */
static void emit_run(struct emitter *emitter, const char *indent, struct text *out)
{
	bool is_crash = emitter->reproducer->is_crash;

	if (emitter->ends_group) {
		say(out, "%s%s%s;", indent, is_crash ? "" : "status = ", supervised_run(emitter));
	} else {
		say(out, "%sif (must(fork()) == 0)\n%s\ttask0();", indent, indent);
		if (is_crash && emitter->of_kind[OP_FORK])
			say(out, "%swhile (wait(NULL) > 0)\n%s\t;", indent, indent);
		else
			say(out, "%swait(%s);", indent, is_crash ? "NULL" : "&status");
		if (emitter->must_finish && !is_crash)
			say(out,
			    "%sif (WIFSIGNALED(status))\n%s\twarnx(\"killed by signal %%d\", WTERMSIG(status));",
			    indent, indent);
		if (!is_crash)
			say(out, "%sstatus = WIFEXITED(status) ? WEXITSTATUS(status) : %d;", indent,
			    status_if_killed(emitter));
	}
	if (emitter->is_supervised)
		emit_restoring(emitter, indent, out);
}

static void emit_runs(struct emitter *emitter, struct text *out)
{
	if (emitter->ends_group && !emitter->is_repeated && !emitter->rests_on_spin &&
	    !emitter->changes_machine && !emitter->of_kind[OP_DROP_PRIVILEGE]) {
		say(out, "\treturn %s;", supervised_run(emitter));
		return;
	}
	say(out, "\tint status = 4%s;", emitter->is_repeated ? ", verdict = 4" : "");
	if (emitter->is_repeated) {
		emit_loop_of_tries(out);
		emit_run(emitter, "\t\t", out);
		say(out, "\t\tif (status == 1)\n\t\t\treturn 1;");
		say(out, "\t\tverdict = status ? verdict : 0;\n\t}");
	} else if (emitter->rests_on_spin) {
		say(out, "\n\tfor (int tries = 0; tries < %d && status == 4; tries++) {",
		    SPIN_TRIES);
		emit_run(emitter, "\t\t", out);
		say(out, "\t}");
	} else {
		say_blank(out);
		emit_run(emitter, "\t", out);
	}
	say(out, "\treturn %s;", emitter->is_repeated ? "verdict" : "status");
}

/* An oops kills the task, and the last close of an event may be what warns. */
static void emit_crash_runs(struct emitter *emitter, struct text *out)
{
	say(out,
	    "\tint kmsg = open(\"/dev/kmsg\", O_RDONLY | O_NONBLOCK), had_report = has_report(kmsg);");
	if (!emitter->is_supervised && emitter->of_kind[OP_FORK])
		say(out, "\tprctl(PR_SET_CHILD_SUBREAPER, 1);");
	emit_loop_of_tries(out);
	emit_run(emitter, "\t\t", out);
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
	if (emitter->is_supervised)
		emit_saving(emitter, out);
	if (emitter->reproducer->is_crash)
		emit_crash_runs(emitter, out);
	else if (emitter->runs_in_child)
		emit_runs(emitter, out);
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
