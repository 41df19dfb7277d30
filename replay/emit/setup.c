#include "replay/emit/setup.h"

#include <inttypes.h>

#include "program/omission.h"
#include "replay/emit/attr.h"
#include "replay/emit/names.h"
#include "replay/emit/plain.h"
#include "replay/emit/plan.h"
#include "replay/emit/signals.h"
#include "replay/emit/text.h"

#define SYSCTL "/proc/sys/kernel/perf_"
#define FIT_ANYWHERE 2 /* counters */

/* A lone task may run anywhere, unless something can tell where it is. */
static bool needs_pinning(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op_is_birth(op) ||
		    (op->kind == OP_OPEN &&
		     (op->arg[OPEN_CPU] != NONE || op->attr.is.sample_type & PERF_SAMPLE_CPU)))
			return true;
	return emitter->of_source[SOURCE_CPU_MIGRATIONS] || emitter->of_kind[OP_MOVE] ||
	       emitter->of_kind[OP_HOTPLUG];
}

/* What each image of the program does as it starts. */
static void emit_image_steps(struct emitter *emitter, struct text *out)
{
	if (emitter->shares_memory)
		say(out,
		    "\tshared = must(mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, %s, 0));",
		    emitter->has_exec ? "MAP_SHARED, SHARED_FD" : "MAP_SHARED | MAP_ANONYMOUS, -1");
	if (emitter->watches_low_page &&
	    (emitter->of_kind[OP_WRITE] || emitter->of_kind[OP_ACCESS] ||
	     program_needs(emitter->program) & BIT(FEATURE_BREAKPOINTS)))
		say(out,
		    "\tmust(mmap((void *)&%s, 1, PROT_READ | PROT_WRITE, "
		    "MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0));",
		    watched_variable(emitter, 0));
	if (maps_turns(emitter))
		say(out,
		    "\t%s = must(mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));",
		    emitter->uses_semaphores ? semaphores_variable(emitter) : "turn");
	else if (emitter->takes_turns && !emitter->uses_semaphores)
		say(out, "\tturn = &%s;", shared_variable(emitter, "int", "turns_taken"));
	if (emitter->catches_signals)
		emit_catching(emitter, out);
}

static const char *kept_reader(struct emitter *emitter)
{
	return shared_variable(emitter, "struct bpf_reader", "kept_reader");
}

static bool changes_paranoid(const struct emitter *emitter)
{
	return emitter->of_kind[OP_PARANOID] || emitter->of_kind[OP_DROP_PRIVILEGE];
}

static void emit_saved(struct emitter *emitter, const char *name, const char *file,
		       struct text *out)
{
	say(out, "\t%s = number_in(\"" SYSCTL "%s\");", private_variable(emitter, "int", name),
	    file);
}

void emit_saving(struct emitter *emitter, struct text *out)
{
	if (changes_paranoid(emitter))
		emit_saved(emitter, "old_paranoid", "event_paranoid", out);
	for_each_bit(sysctl, emitter->sysctls)
		emit_saved(emitter, phrase(emitter, "old_%s", sysctl_choices[sysctl].word),
			   phrase(emitter, "event_%s", sysctl_choices[sysctl].word), out);
	if (emitter->of_kind[OP_SAMPLE_RATE]) {
		emit_saved(emitter, "old_rate", "event_max_sample_rate", out);
		emit_saved(emitter, "old_percent", "cpu_time_max_percent", out);
	}
}

void emit_restoring(struct emitter *emitter, const char *indent, struct text *out)
{
	if (changes_paranoid(emitter))
		say(out, "%s%s;", indent, setting_paranoid(emitter, "old_paranoid"));
	if (emitter->of_kind[OP_SAMPLE_RATE]) {
		say(out, "%sset_sample_rate(old_rate);", indent);
		say(out, "%swrite_number(\"" SYSCTL "cpu_time_max_percent\", old_percent);",
		    indent);
	}
	for_each_bit(sysctl, emitter->sysctls)
		say(out, "%swrite_number(%s, old_%s);", indent, sysctl_choices[sysctl].in_c,
		    sysctl_choices[sysctl].word);
	if (emitter->of_kind[OP_HOTPLUG])
		say(out, "%sset_second_cpu_online(1);", indent);
	if (program_appends_uprobe(emitter->program))
		say(out, "%stell_uprobe_events(\"-:perfidy/\\n\");", indent);
	for (int cgroup = CGROUPS - 1; cgroup >= 0; cgroup--)
		if (emitter->cgroups & BIT(cgroup))
			say(out, "%srmdir(%s);", indent, cgroup_path(emitter, cgroup, ""));
}

/* A call that fails midway then leaves no more than empty cgroups. */
bool cleans_up_in_line(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op_is(op, CHANGES_MACHINE))
			return false;
	return emitter->cgroups && !emitter->is_supervised && !emitter->reproducer->selftest;
}

static bool cleans_up_at_exit(const struct emitter *emitter)
{
	return emitter->changes_machine && !emitter->is_supervised && !cleans_up_in_line(emitter);
}

void emit_tidying(struct emitter *emitter, struct text *out)
{
	if (emitter->of_kind[OP_JOIN])
		say(out,
		    "\t(void)!write(open(\"/sys/fs/cgroup/cgroup.procs\", O_WRONLY), \"0\", 1);");
	emit_restoring(emitter, "\t", out);
}

void emit_clean_up(struct emitter *emitter, struct text *out)
{
	if (!cleans_up_at_exit(emitter))
		return;
	say(out, "static void clean_up(void)\n{");
	emit_tidying(emitter, out);
	say(out, "}\n");
}

static bool may_wait_for_ever(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op->kind == OP_STOP && !stops_by_waiting(emitter, op))
			return true;
	return emitter->takes_turns;
}

/* A parent makes an exit status of the signal, but only a handler gets to clean_up(). */
static void emit_alarm(const struct emitter *emitter, struct text *out)
{
	if (!emitter->ends_group && !emitter->must_finish && !may_wait_for_ever(emitter))
		return;
	if (!emitter->runs_in_child || cleans_up_at_exit(emitter))
		say(out, "\tsignal(SIGALRM, time_out);");
	say(out, "\talarm(%u);", time_limit(emitter->program));
}

/* Enough counters for all its events, or else just as many as there were. */
static void emit_room(struct emitter *emitter, struct text *out)
{
	const struct catalog *scarcest = NULL;
	unsigned opens = 0;

	for_each(op, emitter->program) {
		const struct catalog *entry =
			catalog_find(emitter->reproducer->features->catalog, op->name);

		if (op->kind != OP_OPEN || op->arg[OPEN_SOURCE] != SOURCE_HARDWARE || !entry ||
		    entry->fits <= FIT_ANYWHERE)
			continue;
		opens++;
		if (!scarcest || entry->fits < scarcest->fits)
			scarcest = entry;
	}
	if (opens <= FIT_ANYWHERE)
		return;

	bool all_fit = opens <= scarcest->fits;
	unsigned needed = MIN(opens, scarcest->fits);
	say(out,
	    "\tstruct perf_event_attr scarcest = { .type = %u, .config = %#" PRIx64 " };\n\n"
	    "\tif (counters_at_once(scarcest) %s %u)",
	    scarcest->attr.is.type, (uint64_t)scarcest->attr.is.config,
	    all_fit ? "<" : "!=", needed);
	say(out, "\t\terrx(4, \"cannot tell: this needs %s %u free counters\");",
	    all_fit ? "at least" : "exactly", needed);
}

/* Where these are missing no call need fail, and the checks would. */
static void emit_feature_needs(struct emitter *emitter, struct text *out)
{
	emit_room(emitter, out);
	if (emitter->of_kind[OP_USER_READ])
		say(out, "\tif (number_in(\"" SYSCTL "user_access\") == 0)\n"
			 "\t\terrx(4, \"cannot tell: this needs kernel.perf_user_access=1\");");
	/* A finding names its architecture, and there an older kernel refuses the open. */
	if (emitter->defers_callchains && is_any_kernel(emitter->reproducer->features))
		say(out,
		    "\tif (!defers_callchains())\n\t\terrx(4, \"cannot tell: the kernel defers no callchains\");");
	if (emitter->of_kind[OP_FDINFO])
		say(out,
		    "\tif (!has_fdinfo())\n\t\terrx(4, \"cannot tell: events have no fdinfo\");");
}

/* Where an event has to open in a cgroup, that is trial enough. */
static void emit_cgroups(struct emitter *emitter, struct text *out)
{
	bool is_tried = false;
	uint64_t opened = 0;

	for_each(op, emitter->program) {
		if (op->kind == OP_MAKE_CGROUP)
			opened |= BIT(op->arg[0]);
		if (op->kind != OP_OPEN || op->arg[OPEN_CGROUP] == NONE)
			continue;
		opened |= BIT(op->arg[OPEN_CGROUP]);
		is_tried |=
			emitter->steps[op - emitter->program->items].handling == CALL_MUST_SUCCEED;
	}
	if (is_tried)
		say(out,
		    "\tmust(access(\"/sys/fs/cgroup/cgroup.procs\", F_OK)); /* cgroup2 is mounted */");
	for_each_bit(cgroup, emitter->cgroups) {
		const char *path = cgroup_path(emitter, cgroup, "");

		if (is_tried)
			say(out, "\tmkdir(%s, 0755);", path);
		if (opened & BIT(cgroup))
			say(out,
			    is_tried ? "\t%s = must(open(%s, O_RDONLY));"
				     : "\t%s = make_cgroup(%s);",
			    cgroup_variable(emitter, cgroup), path);
		else if (!is_tried)
			say(out, "\tmake_cgroup(%s);", path);
	}
}

void emit_first_steps(struct emitter *emitter, struct text *out)
{
	const struct features *features = emitter->reproducer->features;

	if (omits(features, OMIT_PRIVILEGE) && !emitter->reproducer->is_crash)
		say(out,
		    "\tif (!geteuid() || number_in(\"" SYSCTL "event_paranoid\") != %d)\n"
		    "\t\terrx(4, \"cannot tell: this needs an ordinary user, at paranoid level %d\");",
		    (int)features->host_paranoid, (int)features->host_paranoid);
	else if ((emitter->first_open_call != SIZE_MAX || emitter->reproducer->is_crash) &&
		 !emitter->of_kind[OP_DROP_PRIVILEGE]) /* only root gets past setting the level */
		say(out, "\tif (geteuid() != 0)\n\t\terrx(4, \"cannot tell: this needs root\");");
	emit_alarm(emitter, out);
	if (cleans_up_at_exit(emitter)) {
		emit_saving(emitter, out);
		say(out, "\tatexit(clean_up);");
	}
	if ((emitter->of_kind[OP_EXIT] || emitter->of_kind[OP_KILL]) && !emitter->awaited_exit)
		say(out, "\tsignal(SIGCHLD, SIG_IGN);");
	if (needs_pinning(emitter))
		say(out, "\tmust(" MOVE_IN_C("0") "); /* on CPU 0 */");
	if (!emitter->reproducer->is_crash)
		emit_feature_needs(emitter, out);
	if (emitter->has_exec && emitter->shares_memory) {
		say(out, "\tmust(dup2(memfd_create(\"shared\", 0), SHARED_FD));");
		say(out, "\tmust(ftruncate(SHARED_FD, sizeof(*shared)));");
		if (!emitter->events.count)
			shared_variable(emitter, "int",
					"turns_taken"); /* so that it is never empty */
	}
	emit_image_steps(emitter, out);
	if (emitter->uses_semaphores)
		say(out, "\tfor (int i = 0; i < %d; i++)\n\t\tsem_init(&%s[i], 1, 0);",
		    last_actor(emitter) + 1, semaphores_variable(emitter));
	if (carries_hold(emitter))
		say(out, "\treset_hold();");
	if (emitter->named_tasks & BIT(0))
		say(out, "\t%s = getpid();", task_variable(emitter, 0));
	emit_cgroups(emitter, out);
	emit_early_lookups(emitter, out);
	if (emitter->of_kind[OP_DROP_PRIVILEGE] && emitter->program->items[0].kind != OP_PARANOID)
		say(out, "\tmust(%s);",
		    setting_paranoid(emitter, phrase(emitter, "%d", USUAL_PARANOID)));
	if (emitter->of_kind[OP_SEND])
		say(out, "\tmust(open_sockets());");
	if (program_needs(emitter->program) & BIT(FEATURE_OVERLAYFS))
		say(out, "\tmust(mount_overlay());");
	if (emitter->of_kind[OP_BPF_READ])
		say(out, "\tmust(load_reader());");
	if (emitter->of_kind[OP_BPF_READ] && emitter->has_exec)
		say(out, "\t%s = reader;", kept_reader(emitter));
}

void emit_steps_after_exec(struct emitter *emitter, struct text *out)
{
	emit_image_steps(emitter, out);
	if (carries_hold(emitter))
		say(out, "\tmust(map_hold(1));");
	if (emitter->of_kind[OP_BPF_READ])
		say(out, "\treader = %s;", kept_reader(emitter));
}
