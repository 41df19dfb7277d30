/* The tracepoints that are made by writing to tracefs: see Documentation/trace/kprobetrace.rst. */
#include <search.h>
#include <stdio.h>

#include "replay/import/builder.h"

/* Each begins with its tracepoint's name. */
static int compare_probes(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* `perf probe` names the event for its function. */
static void name_for_event(struct probe *probe)
{
	char *suffix;

	snprintf(probe->function, NAME_SIZE, "%s", strchr(probe->tracepoint, '/') + 1);
	if ((suffix = strstr(probe->function, "__return"))) {
		probe->is_on_return = true;
		*suffix = '\0';
	}
	suffix = strrchr(probe->function, '_');
	if (suffix && suffix[1] && !suffix[1 + strspn(suffix + 1, DIGITS)])
		*suffix = '\0';
}

/* "p:GROUP/EVENT MODULE:FUNCTION+OFFSET", or "r5:EVENT /PATH:OFFSET". */
static void define(struct builder *builder, char *command, bool is_cut)
{
	const char *head = next_word(&command) ?: "", *event = strchr(head, ':');
	char *place = next_word(&command);

	if (!event || !place || !strchr("prf", *head))
		return;

	bool is_uprobe = strchr(place, '/');
	struct probe probe = { .source = is_uprobe ? SOURCE_UPROBE : SOURCE_KPROBE,
			       .is_on_return = *head == 'r' || strstr(place, "%return") };
	char *function = strchr(place, ':') ? strchr(place, ':') + 1 : place;
	size_t length = strcspn(function, "+%.");

	snprintf(probe.tracepoint, NAME_SIZE, "%s%s",
		 strchr(event, '/') ? ""
		 : is_uprobe	    ? "uprobes/"
		 : *head == 'f'	    ? "fprobes/"
				    : "kprobes/",
		 event + 1);
	if (!is_uprobe && starts_with(probe.tracepoint, "probe/"))
		name_for_event(&probe);
	is_cut &= !function[length] && !*command;
	function[length] = '\0';
	if (!is_uprobe && !is_cut && is_plain_name(function) && !starts_with(function, "0x") &&
	    !starts_with("_text", function) && !is_named(function, "_stext"))
		snprintf(probe.function, NAME_SIZE, "%s", function);

	struct probe **found = tfind(&probe, &builder->probes, compare_probes);
	if (found)
		**found = probe;
	else
		tsearch(duplicate(&probe, sizeof(probe)), &builder->probes, compare_probes);
}

void probes_define(struct builder *builder, const char *commands, bool is_cut)
{
	AUTO_FREE char *copy = format("%s", commands);

	for (char *rest = copy, *command; (command = strsep(&rest, "\n"));)
		define(builder, command, is_cut && !rest);
	call_left_out(builder, "the probe is made when its event is opened");
}

/* One that was made before the trace began goes by its group. */
struct probe probe_behind(const struct builder *builder, const char *tracepoint)
{
	struct probe *const *found = tfind(tracepoint, &builder->probes, compare_probes);
	struct probe probe = { .source = SOURCE_TRACEPOINT };

	snprintf(probe.tracepoint, NAME_SIZE, "%s", tracepoint);
	if (starts_with(tracepoint, "probe/"))
		name_for_event(&probe);
	if (starts_with(tracepoint, "probe/") || starts_with(tracepoint, "kprobes/"))
		probe.source = SOURCE_KPROBE;
	if (starts_with(tracepoint, "probe_") || starts_with(tracepoint, "uprobes/") ||
	    starts_with(tracepoint, "sdt_"))
		probe.source = SOURCE_UPROBE;
	return found ? **found : probe;
}
