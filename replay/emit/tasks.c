#include "replay/emit/tasks.h"

#include "replay/emit/check.h"
#include "replay/emit/names.h"
#include "replay/emit/op.h"
#include "replay/emit/plan.h"
#include "replay/emit/setup.h"
#include "replay/emit/text.h"

static void emit_wait(struct emitter *emitter, int actor, int number, struct text *out)
{
	if (emitter->uses_semaphores)
		say(out, "\tsem_wait(&%s[%d]);", semaphores_variable(emitter), actor);
	else
		say(out, "\t%s_until_turn(%d);", emitter->program->spins ? "spin" : "sleep",
		    number);
}

/* After the last operation comes the first task's check. */
static void emit_end_of_turn(struct emitter *emitter, size_t next, struct text *out)
{
	const struct program *program = emitter->program;

	if (emitter->uses_semaphores)
		say(out, "\tsem_post(&%s[%d]);", semaphores_variable(emitter),
		    next < program->count ? program->items[next].actor : 0);
	else
		say(out, "\tend_turn();");
}

static bool has_handlers(const struct program *program, size_t index)
{
	return !program->items[index].signal && index + 1 < program->count &&
	       program->items[index + 1].signal;
}

static void emit_handler(struct emitter *emitter, size_t workload, struct text *out)
{
	const struct op *ops = emitter->program->items;

	say(out, "static void during_%s(int nth_signal)\n{", step_name(emitter, workload));
	for (size_t i = workload + 1; i < emitter->program->count && ops[i].signal; i++) {
		if (ops[i].signal != ops[i - 1].signal)
			say(out, "\t%sif (nth_signal == %d) {", ops[i - 1].signal ? "} else " : "",
			    ops[i].signal);
		emitter->attrs.count = 0;
		emit_op(emitter, i, "\t\t", out);
	}
	say(out, "\t}\n}\n");
}

void emit_handlers(struct emitter *emitter, struct text *out)
{
	for (size_t index = 0; index < emitter->program->count; index++)
		if (has_handlers(emitter->program, index))
			emit_handler(emitter, index, out);
}

static const char *ready_variable(struct emitter *emitter, int64_t actor)
{
	return shared_variable(emitter, "volatile int",
			       phrase(emitter, "task%d_is_ready", (int)actor));
}

const char *task_function(struct emitter *emitter, const struct op *birth)
{
	unsigned life = emitter->steps[birth - emitter->program->items].life;

	return life ? phrase(emitter, "task%d_%u", (int)birth->arg[0], life + 1)
		    : phrase(emitter, "task%d", (int)birth->arg[0]);
}

static void emit_fork(struct emitter *emitter, const struct op *op, struct text *out)
{
	int child = (int)op->arg[0];
	bool sleeps = emitter->sleepers & BIT(child), is_named = emitter->named_tasks & BIT(child);
	const char *pid = "must(fork())";

	if (sleeps || is_named) {
		pid = emitter->shares_memory ? private_variable(emitter, "pid_t",
								phrase(emitter, "child%d", child))
					     : task_variable(emitter, child);
		say(out, "\t%s = must(fork());", pid);
	}
	say(out, "\tif (%s == 0)", pid);
	if (sleeps)
		say(out, "\t\t_exit(sleep(%u));", time_limit(emitter->program));
	else
		say(out, "\t\t%s();", task_function(emitter, op));
	if (emitter->shares_memory && is_named)
		say(out, "\t%s = %s;", task_variable(emitter, child), pid);
	if (!emitter->awaited_exit)
		return;
	say(out, "\tif (wait(&%s) < 0 || status)", status_variable(emitter));
	say(out, "\t\terrx(4, \"cannot tell: the child failed\");");
	emit_stamp(emitter, VALUE_END, (size_t)(emitter->awaited_exit - emitter->program->items),
		   "\t", out);
}

static void emit_birth(struct emitter *emitter, const struct op *op, struct text *out)
{
	int child = (int)op->arg[0];

	if (op->kind == OP_FORK && emitter->counts_faults && emitter->reuses_names)
		say(out, "\t%s = 0;", ready_variable(emitter, child));
	if (op->arg[FORK_PID_NAMESPACE])
		say(out, "\tmust(unshare(CLONE_NEWPID));");
	if (op->kind == OP_FORK)
		emit_fork(emitter, op, out);
	else if (emitter->named_tasks & BIT(child))
		say(out, "\t%s = must(start_thread(%s));", task_variable(emitter, child),
		    task_function(emitter, op));
	else
		say(out, "\tmust(start_thread(%s));", task_function(emitter, op));
	if (op->arg[FORK_PID_NAMESPACE])
		say(out, "\tmust(restore_pid_namespace());");
	if (op->kind == OP_FORK && emitter->counts_faults) {
		say(out, "\tprefault();");
		say(out, "\twhile (!%s)\n\t\tsched_yield();", ready_variable(emitter, child));
	}
}

static const char *kept_event(struct emitter *emitter, int actor, int event)
{
	return shared_variable(emitter, "int", phrase(emitter, "task%d_event%d", actor, event));
}

/* The events that this image has opened, and that a later one names. */
static void emit_passing(struct emitter *emitter, size_t exec, struct text *out)
{
	const struct op *ops = emitter->program->items;

	for (size_t index = exec; index-- && ops[index].kind != OP_EXEC;) {
		int64_t event = op_new_name(&ops[index]);

		if (event != NONE && is_named_after(emitter->program, &ops[exec], event))
			say(out, "\tdup2(%s, %d); /* where the next image looks for it */",
			    event_variable(emitter, event), FIRST_PASSED_FD + (int)event);
	}
}

static void emit_exec(struct emitter *emitter, size_t index, struct text *out)
{
	const struct op *op = &emitter->program->items[index];
	unsigned ordinal = MAX(emitter->steps[index].ordinal, 1);

	if (emitter->passes_only_events)
		emit_passing(emitter, index, out);
	else
		for_each(event, &emitter->events)
			say(out,
			    emitter->open_flags & PERF_FLAG_FD_CLOEXEC ? "\t%s = across_exec(%s);"
								       : "\t%s = %s;",
			    kept_event(emitter, op->actor, *event),
			    event_variable(emitter, *event));
	if (op->arg[0] || emitter->catches_signals)
		say(out, "\tmust(exec_self(%d, %u)); /* goes on in resume_%s() */", (int)op->arg[0],
		    ordinal, step_name(emitter, index));
	else
		say(out, "\tmust(execl(\"/proc/self/exe\", \"actor\", \"resume\", \"%u\", NULL));",
		    ordinal);
}

static void emit_prologue(struct emitter *emitter, int actor, size_t from, struct text *out)
{
	const struct op *birth = birth_of(emitter->program, actor, from);
	bool resumes = from && emitter->program->items[from - 1].kind == OP_EXEC;

	emitter->attrs.count = 0;
	if (resumes) {
		if (emitter->program->items[from - 1].arg[0])
			say(out, "\tfinish_exec();");
		emit_steps_after_exec(emitter, out);
		for_each(event, &emitter->events)
			if (!emitter->passes_only_events)
				say(out, "\t%s = %s;", event_variable(emitter, *event),
				    kept_event(emitter, actor, *event));
	} else if (!birth) {
		emit_first_steps(emitter, out);
	} else if (birth->kind == OP_FORK) {
		if (!emitter->is_supervised && !emitter->awaited_exit)
			say(out,
			    "\tif (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != %s)\n"
			    "\t\t_exit(0); /* it dies with its parent */",
			    task_variable(emitter, 0));
		if (emitter->of_kind[OP_SIGNALS])
			say(out, "\tcaught = (struct signals){ 0 };");
	}
	if (emitter->counts_faults)
		say(out, "\tprefault();");
	if (resumes)
		emit_stamp(emitter, VALUE_END, from - 1, "\t", out);
	else if (birth && birth->kind == OP_THREAD)
		say(out, "\t*(volatile pid_t *)tid = gettid();");
	else if (birth && emitter->counts_faults)
		say(out, "\t%s = 1;", ready_variable(emitter, actor));
}

/* False if the task's function ends with it. */
static bool emit_action(struct emitter *emitter, size_t index, struct text *out)
{
	const struct op *op = &emitter->program->items[index];
	bool reacts = has_handlers(emitter->program, index);

	if (op_spec(op)->in_c || op->kind == OP_COLD) {
		if (reacts)
			say(out, "\treact_with(during_%s);", step_name(emitter, index));
		emit_op(emitter, index, "\t", out);
		if (reacts)
			say(out, "\treact_with(NULL);");
		return true;
	}
	emit_stamp(emitter, VALUE_BEGIN, index, "\t", out);
	if (op->kind == OP_EXEC) {
		emit_exec(emitter, index, out);
		return false;
	}
	if (op->kind != OP_EXIT)
		emit_birth(emitter, op, out);
	emit_stamp(emitter, VALUE_END, index, "\t", out);
	if (op->kind != OP_EXIT)
		return true;
	if (emitter->takes_turns)
		emit_end_of_turn(emitter, index + 1, out);
	say(out, birth_of(emitter->program, op->actor, index)->kind == OP_FORK
			 ? "\t_exit(0);"
			 : "\tsyscall(SYS_exit, 0);");
	return false;
}

static bool is_held(const struct emitter *emitter, const struct turn *turn)
{
	return emitter->hold && emitter->hold->race == emitter->program->items[turn->first].race;
}

static void emit_arrival(struct emitter *emitter, int actor, const struct turn *before,
			 const struct turn *turn, struct text *out)
{
	if (turn->starts_at) {
		say_blank(out);
		emit_wait(emitter, actor, turn->starts_at, out);
	}
	for (size_t index = before->first; index < before->end; index++) {
		const struct op *op = &emitter->program->items[index];

		if (op->kind != OP_EXIT)
			continue;
		say(out, "\twhile (kill(%s, 0) == 0 || errno != ESRCH)",
		    task_variable(emitter, op->actor));
		say(out, "\t\tusleep(20); /* until it has finished exiting */");
		emit_stamp(emitter, VALUE_END, index, "\t", out);
	}
	if (turn->is_race) {
		say(out, "\tend_turn();");
		say(out, "\tspin_until_turn(%d); /* the racers start together */",
		    turn->all_arrived_at);
	}
	if (!is_held(emitter, turn) || actor == emitter->hold->actor)
		return;
	if (carries_hold(emitter))
		say(out, "\tawait_hold();");
	else
		say(out, "\tdawdle(%u);", emitter->reproducer->longest_delay);
}

static void emit_ending(struct emitter *emitter, int actor, bool is_main, const struct turn *last,
			struct text *out)
{
	if (actor != 0) {
		/* On arm64 pause() is a ppoll(), which is_asleep() would take for an `await`. */
		say(out, "\tfor (;;)\n\t\t%s;",
		    emitter->program->spins ? "sched_yield()" : "sleep(1000)");
		return;
	}
	if (emitter->takes_turns && last->actors != BIT(0))
		emit_wait(emitter, 0, last->ends_at, out);
	for_each_bit(child, emitter->is_supervised ? 0 : emitter->sleepers & ~emitter->killed)
		say(out, "\tkill(%s%d, SIGKILL);", emitter->shares_memory ? "child" : "tid", child);
	if (cleans_up_in_line(emitter))
		emit_tidying(emitter, out);
	emit_check(emitter, out);
	say(out, is_main ? "\treturn 0;" : "\t_exit(0);");
}

/* Where another actor takes its name, if one does. */
static size_t end_of_life(const struct program *program, int actor, size_t from)
{
	while (from < program->count &&
	       !(op_is_birth(&program->items[from]) && program->items[from].arg[0] == actor))
		from++;
	return from;
}

void emit_task(struct emitter *emitter, int actor, size_t from, struct text *out)
{
	const struct program *program = emitter->program;
	size_t end = end_of_life(program, actor, from);
	struct turn turn = from ? emitter->steps[from - 1].turn_before : (struct turn){ 0 };

	emit_prologue(emitter, actor, from, out);
	for (struct turn before = turn; turn.end < end && program_next_turn(program, &turn);
	     before = turn) {
		if (!(turn.actors & BIT(actor)))
			continue;
		if (emitter->takes_turns && turn.first >= from)
			emit_arrival(emitter, actor, &before, &turn, out);
		for (size_t index = MAX(turn.first, from); index < turn.end; index++) {
			if (program->items[index].actor != actor || program->items[index].signal ||
			    emit_action(emitter, index, out))
				continue;
			/* Only main() may run off its end. */
			if (actor == 0 && from == 0 && is_in_tree(emitter))
				say(out, "\treturn 4;");
			return;
		}
		if (is_held(emitter, &turn) && carries_hold(emitter))
			say(out, "\tend_hold();");
		if (emitter->takes_turns && (turn.end < program->count || turn.actors != BIT(0)))
			emit_end_of_turn(emitter, turn.end, out);
	}
	emit_ending(emitter, actor, from == 0, &turn, out);
}
