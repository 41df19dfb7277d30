#include "vm/stack.h"

#include <string.h>
#include <strings.h>

struct walk {
	bool (*is_headline)(const char *line);
	bool is_hang;
	struct stack *stack;
	struct function_list guesses;	  /* frames marked "?" */
	struct function_list strangers;	  /* where other reports say that they happened */
	char mention[FUNCTION_NAME_SIZE]; /* the first outside the trace, as at a lock */
	char caller[CALLER_SIZE];
	bool has_heading, in_trace, has_frames, has_certain_frames, in_detector;
};

static bool contains(const struct function_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->names[i], name) == 0)
			return true;
	return false;
}

static void add(struct function_list *list, const char *name)
{
	if (list->count < MAX_STACK_DEPTH && !contains(list, name) && !frames_is_machinery(name))
		frames_copy_name(name, list->names[list->count++]);
}

static bool begins_trace(const char *line)
{
	return strncasecmp(line, "Call Trace:", strlen("Call Trace:")) == 0 ||
	       starts_with(line, "<TASK>") || starts_with(line, "<IRQ>") ||
	       starts_with(line, "<NMI>");
}

/* arm64 has no "</TASK>": there, what comes next tells. */
static bool ends_trace(const struct walk *walk, const char *line)
{
	static const char *const sequels[] = {
		"Call trace:", "Allocated by task", "Freed by task",	"The buggy address",
		"==========",  "Showing all locks", "Sending NMI from", "Kernel panic",
	};

	if (starts_with(line, "</TASK>") || starts_with(line, "---[ end "))
		return true;
	for_each_in_array(sequel, sequels)
		if (walk->has_frames && starts_with(line, *sequel))
			return true;
	return false;
}

static bool is_register(const char *line)
{
	return starts_with(line, "RIP: ") || starts_with(line, "pc : ") ||
	       starts_with(line, "lr : ");
}

static void take_frame(struct walk *walk, const char *name, bool is_guess)
{
	walk->has_frames = true;
	walk->has_certain_frames |= !is_guess;
	walk->stack->is_whole |= frames_is_entry(name);
	/* The hard lockup detector is a perf event, whose frames say nothing of the lockup. */
	walk->in_detector |= starts_with(name, "watchdog_overflow");
	if (!walk->in_detector)
		add(is_guess ? &walk->guesses : &walk->stack->functions, name);
}

/* Whether the line was of use. */
static bool take_line(struct walk *walk, const char *line)
{
	bool is_guess = starts_with(line, "? ");
	const char *content = is_guess ? line + strlen("? ") : line, *start = frames_find(line);
	char name[FUNCTION_NAME_SIZE];

	walk->in_trace |= begins_trace(line);
	walk->in_detector &= !is_register(line) && !strstr(line, "</NMI>") &&
			     !strstr(line, "end_repeat_nmi") && !strstr(line, "el1h_64_");
	/* Such as lockdep's "-> #1 (&ctx->mutex):", above the frames of some earlier time. */
	if (!walk->has_heading && ends_with(line, ":") && !starts_with(line, "Modules linked in"))
		walk->in_trace = starts_with(line, "stack backtrace");
	if (!start && walk->in_trace && frames_is_bare_name(content))
		start = content;
	if (!start)
		return false;
	frames_copy_name(start, name);

	if (walk->is_headline(line)) {
		add(&walk->strangers, name);
	} else if (is_register(line)) {
		if (!contains(&walk->strangers, name))
			add(&walk->stack->functions, name);
		return true;
	} else if (walk->in_trace && start == content) {
		take_frame(walk, name, is_guess);
		return true;
	} else if (is_guess) {
		add(&walk->guesses, name);
	} else if (!*walk->mention && !strstr(line, "irqs last ") && !frames_is_machinery(name)) {
		frames_copy_name(name, walk->mention);
		return true;
	}
	return false;
}

static bool is_from_reporter(struct walk *walk, const struct klog_reader *reader)
{
	if (walk->is_hang && !walk->has_frames &&
	    starts_with(reader->line, "NMI backtrace for cpu") && !strstr(reader->line, "skipped"))
		memcpy(walk->caller, reader->caller, CALLER_SIZE);
	return !*walk->caller || !*reader->caller || strcmp(walk->caller, reader->caller) == 0;
}

/* Someone who trims a report may take "Call Trace:" out too. */
static bool has_trace_heading(struct klog_reader reader)
{
	for (int i = 0; i < MAX_REPORT_LINES && klog_next_line(&reader); i++) {
		if (begins_trace(reader.line))
			return true;
		if (starts_with(reader.line, "</TASK>") || starts_with(reader.line, "---[ end "))
			break;
	}
	return false;
}

void stack_read(struct klog_reader reader, bool (*is_headline)(const char *line), bool is_hang,
		struct stack *stack)
{
	struct walk walk = { .is_headline = is_headline, .is_hang = is_hang, .stack = stack };
	const char *named = frames_find(reader.line);
	char name[FUNCTION_NAME_SIZE];

	*stack = (struct stack){ .end = reader.position };
	memcpy(walk.caller, reader.caller, CALLER_SIZE);
	walk.has_heading = has_trace_heading(reader);
	walk.in_trace = !walk.has_heading;
	if (named) {
		frames_copy_name(named, name);
		add(&stack->functions, name);
	}

	for (int i = 0; i < MAX_REPORT_LINES && klog_next_line(&reader); i++) {
		if (!is_from_reporter(&walk, &reader))
			continue;
		if (ends_trace(&walk, reader.line)) {
			stack->is_whole = true;
			break;
		}
		if (take_line(&walk, reader.line))
			stack->end = reader.position;
	}

	stack->has_innermost = stack->functions.count;
	if (!stack->has_innermost && *walk.mention)
		add(&stack->functions, walk.mention);
	stack->certain = stack->functions.count;
	/* A kernel without an unwinder prints nothing better. */
	if (!walk.has_certain_frames || !stack->certain)
		for (size_t i = 0; i < walk.guesses.count; i++)
			add(&stack->functions, walk.guesses.names[i]);
}
