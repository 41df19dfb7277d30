#include "replay/emit/functions.h"

#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/setup.h"
#include "replay/emit/signals.h"
#include "replay/emit/tasks.h"
#include "replay/emit/text.h"

enum {
	RACE_TRIES = 200,
	RACE_SECONDS = 10,
	STEADY_TRIES = 20,
	SURE_FACTOR = 20, /* times the runs that it takes on average */
	SPIN_TRIES = 5,
};

static unsigned tries_for(const struct emitter *emitter)
{
	if (!emitter->is_flaky)
		return STEADY_TRIES;
	return MAX(RACE_TRIES, SURE_FACTOR * emitter->reproducer->runs_to_show);
}

/* Opens the block in which the parent stays. Each child goes on after it. */
static void emit_forking(struct emitter *emitter, struct text *out)
{
	const char *forks = "must(fork()) > 0";

	/* Here must() would kill the caller's process group. */
	if (emitter->ends_group)
		forks = phrase(emitter, "(%s = fork()) != 0",
			       private_variable(emitter, "int", "runner"));
	if (emitter->is_repeated)
		say(out, "\tfor (long tries = %u, end = time(NULL) + %d; %s;) { /* the parent */",
		    tries_for(emitter), RACE_SECONDS, forks);
	else if (emitter->retries_spin)
		say(out, "\tfor (long tries = %d; %s;) { /* the parent */", SPIN_TRIES, forks);
	else if (emitter->ends_group)
		say(out, "\trunner = fork();\n\tif (runner != 0) { /* the parent */");
	else
		say(out, "\tif (%s) { /* the parent */", forks);
}

static void emit_waiting(struct emitter *emitter, struct text *out)
{
	bool is_crash = emitter->reproducer->is_crash;
	const char *status = phrase(emitter, "&%s", status_variable(emitter));

	if (emitter->ends_group) {
		say(out, "\t\tif (runner < 0 || waitpid(runner, %s, 0) < 0)\n\t\t\treturn 4;",
		    status);
		say(out, "\t\tkill(-runner, SIGKILL);");
	} else {
		say(out, "\t\twait(%s);", status);
	}
	if (emitter->ends_group || (is_crash && emitter->of_kind[OP_FORK]))
		say(out, "\t\twhile (wait(NULL) > 0)\n\t\t\t;");
}

static void emit_verdict(struct emitter *emitter, struct text *out)
{
	if (emitter->must_finish) /* give_up() sends SIGKILL */
		say(out, "\t\tif (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)\n"
			 "\t\t\terrx(1, \"killed by signal %%d\", WTERMSIG(status));");
	if (!emitter->is_repeated && !emitter->retries_spin) {
		say(out, "\t\treturn WIFEXITED(status) ? WEXITSTATUS(status) : 4;");
		return;
	}
	say(out, "\t\tif (WIFEXITED(status) && WEXITSTATUS(status) != 4)");
	say(out, "\t\t\t%s = WEXITSTATUS(status);", preset_variable(emitter, "verdict", 4));
	say(out, "\t\tif (%s)\n\t\t\treturn verdict;",
	    emitter->is_repeated ? "verdict == 1 || --tries == 0 || time(NULL) > end"
				 : "verdict != 4 || --tries == 0");
}

/* Stalls and lockdep's reports leave no taint, so for those the log has to be read. */
static bool crash_taints(const struct emitter *emitter)
{
	static const char *const kinds[] = { "WARNING in ", "NULL pointer dereference",
					     "bad page fault", "general protection fault",
					     "kernel BUG" };

	for_each_in_array(kind, kinds)
		if (starts_with(emitter->reproducer->title ?: "", *kind))
			return true;
	return false;
}

static void emit_first_look_for_crash(const struct emitter *emitter, struct text *out)
{
	if (crash_taints(emitter))
		say(out, "\tint is_blind = HAS_OOPSED_OR_WARNED;");
	else
		say(out, "\tint kmsg = open(\"/dev/kmsg\", O_RDONLY | O_NONBLOCK), "
			 "is_blind = kmsg < 0 || has_report(kmsg);");
	say_blank(out);
}

static void emit_crash_verdict(const struct emitter *emitter, struct text *out)
{
	say(out, "\t\tif (%s)",
	    crash_taints(emitter) ? "!is_blind && HAS_OOPSED_OR_WARNED" : "has_report(kmsg)");
	say(out, "\t\t\terrx(1, \"the kernel has warned or oopsed; see dmesg\");");
	say(out,
	    "\t\tif (--tries == 0 || time(NULL) > end) /* an earlier report may hide this one */");
	say(out, "\t\t\treturn is_blind || status ? 4 : 0;");
}

/* A child runs the program: it may be killed, lose its privilege, or warn only as it exits. */
static void emit_parent(struct emitter *emitter, struct text *out)
{
	bool is_crash = emitter->reproducer->is_crash;

	if (is_crash)
		emit_first_look_for_crash(emitter, out);
	if (emitter->is_supervised)
		emit_saving(emitter, out);
	if (emitter->ends_group || (is_crash && emitter->of_kind[OP_FORK]))
		say(out, "\tprctl(PR_SET_CHILD_SUBREAPER, 1);");
	emit_forking(emitter, out);
	emit_waiting(emitter, out);
	if (emitter->is_supervised)
		emit_restoring(emitter, "\t\t", out);
	if (is_crash)
		emit_crash_verdict(emitter, out);
	else
		emit_verdict(emitter, out);
	say(out, "\t}");
	if (emitter->ends_group)
		say(out, "\tsetpgid(0, 0);");
	if (emitter->has_grandchildren)
		say(out, "\tprctl(PR_SET_CHILD_SUBREAPER, 1);");
}

static void emit_choice_of_image(struct emitter *emitter, struct text *out)
{
	for (size_t index = 0; index < emitter->program->count; index++) {
		if (emitter->program->items[index].kind != OP_EXEC)
			continue;
		say(out, "\tif (argc == 3 && atoi(argv[2]) == %u)",
		    MAX(emitter->steps[index].ordinal, 1));
		say(out, "\t\tresume_%s();", step_name(emitter, index));
	}
}

/* The harness takes a test's exit status for its verdict. */
static void emit_harness(struct emitter *emitter, struct text *out)
{
	say(out, "TEST(kernel_behaves)\n{\n\texit(verdict_of_test());\n}\n");
	if (!emitter->has_exec) {
		say(out, "TEST_HARNESS_MAIN\n");
		return;
	}
	say(out, "int main(int argc, char **argv)\n{");
	emit_choice_of_image(emitter, out);
	say(out, "\treturn test_harness_run(argc, argv);\n}\n");
}

static void emit_main(struct emitter *emitter, struct text *out)
{
	const struct selftest *selftest = emitter->reproducer->selftest;

	if (is_in_tree(emitter)) {
		say(out, "static int verdict_of_test(void)\n{");
	} else {
		say(out, "int main(%s)\n{", emitter->has_exec ? "int argc, char **argv" : "void");
		emit_choice_of_image(emitter, out);
		if (selftest)
			say(out, "\treport_in_ktap(\"%s\");\n", quoted(emitter, selftest->name));
	}
	if (carries_hold(emitter)) {
		struct call_site site = call_site_of(emitter->hold);

		say(out, "\tif (prepare_hold(\"%s\", \"%s\") < 0)", site.caller, site.function);
		say(out,
		    "\t\terrx(4, \"cannot tell: this needs root, BPF and a kprobe at that call\");\n");
	}
	if (emitter->runs_in_child)
		emit_parent(emitter, out);
	emit_task(emitter, 0, 0, out);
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

/* They follow main(), so that the file reads in the order in which it runs. */
static void emit_resumptions(struct emitter *emitter, bool has_bodies, struct text *out)
{
	for (size_t index = 0; index < emitter->program->count; index++) {
		const struct op *op = &emitter->program->items[index];

		if (op->kind != OP_EXEC)
			continue;
		say(out, "static void resume_%s(void)%s", step_name(emitter, index),
		    has_bodies ? "\n{" : ";");
		if (!has_bodies)
			continue;
		emit_task(emitter, op->actor, index + 1, out);
		say(out, "}\n");
	}
	say_blank(out);
}

void emit_functions(struct emitter *emitter, struct text *out)
{
	emit_resumptions(emitter, false, out);
	emit_clean_up(emitter, out);
	emit_signal_handler(emitter, out);
	emit_handlers(emitter, out);
	emit_other_tasks(emitter, out);
	emit_main(emitter, out);
	emit_resumptions(emitter, true, out);
	if (is_in_tree(emitter))
		emit_harness(emitter, out);
	text_truncate(out, out->length - 1);
}
