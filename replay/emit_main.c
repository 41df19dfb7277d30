/* A reproducer's functions, what it sets up first, and what it puts back. */
#include "base/clock.h"
#include "replay/emit_internal.h"

#define SYSCTL "/proc/sys/kernel/perf_"

enum {
	RACE_TRIES = 200,
	RACE_SECONDS = 10,
	USUAL_PARANOID = 2
};

/* In seconds, with room for what the executor does ahead of time. */
static unsigned time_limit(const struct program *program)
{
	return 2 + (unsigned)(3 * program_time_limit(program) / SECOND);
}

/* A lone task may run anywhere, unless something can tell where it is. */
static bool cpu_matters(const struct op *op)
{
	if (op->kind == OP_OPEN)
		return op->arg[OPEN_CPU] != NONE || op->attr.is.sample_type & PERF_SAMPLE_CPU ||
		       op->arg[OPEN_SOURCE] == SOURCE_CPU_MIGRATIONS;
	return op->kind == OP_FORK || op->kind == OP_THREAD || op->kind == OP_MOVE ||
	       op->kind == OP_HOTPLUG;
}

static bool needs_pinning(const struct program *program)
{
	for_each(op, program)
		if (cpu_matters(op))
			return true;
	return false;
}

static const char *cgroup_path(struct emitter *emitter, int cgroup)
{
	return phrase(emitter, "\"/sys/fs/cgroup/repro-%s\"",
		      symbol_valued(cgroup_choices, cgroup)->word);
}

/* What each image of the program does as it starts. */
static void emit_image_steps(struct emitter *emitter, struct text *out)
{
	if (emitter->shares_memory)
		say(out,
		    "\tshared = must(mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, %s, 0));",
		    emitter->has_exec ? "MAP_SHARED, SHARED_FD" : "MAP_SHARED | MAP_ANONYMOUS, -1");
	if (emitter->has_exec && (program_has(emitter->program, OP_WRITE) ||
				  program_needs(emitter->program) & BIT(FEATURE_BREAKPOINTS)))
		say(out, "\tmust(mmap(WATCHED_PAGE, 1, PROT_READ | PROT_WRITE, "
			 "MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0));");
	if (emitter->takes_turns)
		say(out, "\tturn = &%s;", shared_variable(emitter, "int", "turns_taken"));
	if (emitter->catches_signals)
		say(out, "\tcatch_signals();");
}

static const char *kept_reader(struct emitter *emitter)
{
	return shared_variable(emitter, "struct bpf_reader", "kept_reader");
}

void emit_first_steps(struct emitter *emitter, struct text *out)
{
	const struct program *program = emitter->program;

	if (emitter->first_open_call != SIZE_MAX && !emitter->reproducer->is_crash)
		say(out, "\tif (geteuid() != 0)\n\t\terrx(4, \"cannot tell: this needs root\");");
	if (!emitter->is_supervised && (emitter->takes_turns || program_has(program, OP_STOP)))
		say(out, "\tsignal(SIGALRM, time_out);\n\talarm(%u);", time_limit(program));
	if (program_has(program, OP_EXIT) || program_has(program, OP_KILL))
		say(out, "\tsignal(SIGCHLD, SIG_IGN);");
	if (needs_pinning(program))
		say(out, "\tmust(move_to_cpu(0));");
	if (emitter->has_exec) {
		say(out, "\tmust(dup2(memfd_create(\"shared\", 0), SHARED_FD));");
		say(out, "\tmust(ftruncate(SHARED_FD, sizeof(*shared)));");
		shared_variable(emitter, "int", "turns_taken"); /* so that it is never empty */
	}
	emit_image_steps(emitter, out);
	if (emitter->named_tasks & BIT(0))
		say(out, "\t%s = getpid();", task_variable(emitter, 0));
	for_each_bit(cgroup, emitter->cgroups)
		say(out, "\t%s = must(make_cgroup(%s));", cgroup_variable(emitter, cgroup),
		    cgroup_path(emitter, cgroup));
	emit_early_lookups(emitter, out);
	if (program_has(program, OP_DROP_PRIVILEGE))
		say(out, "\tmust(set_paranoid(%d));", USUAL_PARANOID);
	if (program_has(program, OP_BPF_READ))
		say(out, "\tmust(load_reader());");
	if (program_has(program, OP_BPF_READ) && emitter->has_exec)
		say(out, "\t%s = reader;", kept_reader(emitter));
}

void emit_steps_after_exec(struct emitter *emitter, struct text *out)
{
	say(out, "\tfinish_exec();");
	emit_image_steps(emitter, out);
	if (program_has(emitter->program, OP_BPF_READ))
		say(out, "\treader = %s;", kept_reader(emitter));
}

/* Declares what the machine is like now, and writes the statements that make it so again. */
static void emit_restoration(struct emitter *emitter, const char *indent, struct text *saving,
			     struct text *restoring)
{
	const struct program *program = emitter->program;

	if (program_has(program, OP_PARANOID) || program_has(program, OP_DROP_PRIVILEGE)) {
		say(saving, "\tlong paranoid = read_number(\"" SYSCTL "event_paranoid\", \"\");");
		say(restoring, "%sset_paranoid(paranoid);", indent);
	}
	if (program_has(program, OP_SAMPLE_RATE)) {
		say(saving,
		    "\tlong rate = read_number(\"" SYSCTL "event_max_sample_rate\", \"\");");
		say(saving,
		    "\tlong percent = read_number(\"" SYSCTL "cpu_time_max_percent\", \"\");");
		say(restoring, "%sset_sample_rate(rate);", indent);
		say(restoring, "%swrite_number(\"" SYSCTL "cpu_time_max_percent\", percent);",
		    indent);
	}
	if (program_has(program, OP_HOTPLUG))
		say(restoring, "%sset_second_cpu_online(1);", indent);
	for (int cgroup = CGROUPS - 1; cgroup >= 0; cgroup--)
		if (emitter->cgroups & BIT(cgroup))
			say(restoring, "%srmdir(%s);", indent, cgroup_path(emitter, cgroup));
}

static void emit_runs(struct emitter *emitter, struct text *out)
{
	bool is_crash = emitter->reproducer->is_crash;
	const char *run = phrase(emitter, "supervise(task0, %u)", time_limit(emitter->program));
	struct text restoring = { 0 };

	emit_restoration(emitter, emitter->has_race ? "\t\t" : "\t", out, &restoring);
	if (is_crash)
		say(out, "\tint was_tainted = kernel_is_tainted();");
	if (!emitter->has_race) {
		say(out, is_crash ? "\n\t%s;" : "\tint verdict = %s;\n", run);
	} else {
		say(out, "\tlong deadline = time(NULL) + %d;", RACE_SECONDS);
		if (!is_crash)
			say(out, "\tint verdict = 4;");
		say_blank(out);
		say(out,
		    "\tfor (int tries = 0; tries < TRIES && %s && time(NULL) < deadline; tries++) {",
		    is_crash ? "kernel_is_tainted() == was_tainted" : "verdict != 1");
		say(out, is_crash ? "\t\t%s;" : "\t\tint status = %s;\n", run);
		if (!is_crash)
			say(out, "\t\tverdict = status == 4 ? verdict : status;");
	}
	text_add(out, "%s%s", text_string(&restoring), emitter->has_race ? "\t}\n" : "");
	text_free(&restoring);
	if (is_crash) {
		say(out, "\tif (was_tainted)");
		say(out, "\t\terrx(4, \"cannot tell: the kernel was tainted before; see dmesg\");");
		say(out, "\tif (kernel_is_tainted())");
		say(out, "\t\terrx(1, \"the kernel has warned or oopsed; see dmesg\");");
	}
	say(out, "\treturn %s;", is_crash ? "0" : "verdict");
}

static void emit_supervisor(struct emitter *emitter, struct text *out)
{
	const struct program *program = emitter->program;

	if (emitter->has_race)
		say(out, "#ifndef TRIES\n#define TRIES %d\n#endif\n", RACE_TRIES);
	say(out, "int main(%s)\n{", emitter->has_exec ? "int argc, char **argv" : "void");
	for (size_t index = 0; index < program->count; index++) {
		if (program->items[index].kind != OP_EXEC)
			continue;
		say(out, "\tif (argc == 3 && atoi(argv[2]) == %u)",
		    MAX(emitter->steps[index].ordinal, 1));
		say(out, "\t\tresume_%s();", step_name(emitter, index));
	}
	say_blank(out);
	emit_runs(emitter, out);
	say(out, "}\n");
}

/* The youngest comes first, since a task refers to those that it starts. */
static void emit_other_tasks(struct emitter *emitter, struct text *out)
{
	for (size_t index = emitter->program->count; index--;) {
		const struct op *op = &emitter->program->items[index];

		if (op->kind != OP_FORK && op->kind != OP_THREAD)
			continue;
		say(out,
		    op->kind == OP_FORK ? "static void task%d(void)\n{"
					: "static void *task%d(void *tid)\n{",
		    (int)op->arg[0]);
		emit_task(emitter, (int)op->arg[0], 0, out);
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

static void emit_prototypes(struct emitter *emitter, struct text *out)
{
	say(out, "static void task0(void);");
	for (size_t index = 0; index < emitter->program->count; index++)
		if (emitter->program->items[index].kind == OP_EXEC)
			say(out, "static void resume_%s(void);", step_name(emitter, index));
	say_blank(out);
}

/* Whichever function holds the check comes last. */
void emit_functions(struct emitter *emitter, struct text *out)
{
	bool is_crash = emitter->reproducer->is_crash;

	if (emitter->is_supervised && !is_crash) {
		emit_prototypes(emitter, out);
		emit_supervisor(emitter, out);
	}
	emit_handlers(emitter, out);
	emit_other_tasks(emitter, out);
	emit_resumptions(emitter, false, out);
	say(out, "%s(void)\n{", emitter->is_supervised ? "static void task0" : "int main");
	emit_task(emitter, 0, 0, out);
	say(out, "}\n");
	emit_resumptions(emitter, true, out);
	if (is_crash)
		emit_supervisor(emitter, out);
	text_truncate(out, out->length - 1);
}
