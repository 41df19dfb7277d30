#include "vm/crash.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MAX_DETAIL 60
#define ADDRESS_DIGITS 8 /* or more */

/* Which function a title names. */
enum culprit {
	NOBODY,
	INNERMOST,
	OUTERMOST, /* a loop is caught somewhere else each time, but entered in one place */
	RACING_PAIR,
};

static const struct report_kind {
	const char *headline; /* a shell pattern */
	const char *title;    /* a '*' at its end stands for the words at the pattern's first '*' */
	enum culprit culprit;
	bool is_hang;
} kinds[] = {
	{ "WARNING: CPU: *", "WARNING", INNERMOST, false },
	{ "WARNING: *, CPU#*", "WARNING", INNERMOST, false },
	{ "WARNING: \\[*", "WARNING", INNERMOST, false }, /* a condition may fill the line */
	{ "WARNING: at *", "WARNING", INNERMOST, false },
	{ "WARNING: possible circular locking*", "possible deadlock", INNERMOST, false },
	{ "WARNING: possible recursive locking*", "possible deadlock", INNERMOST, false },
	{ "WARNING: possible irq lock inversion*", "possible deadlock", INNERMOST, false },
	{ "WARNING: *-unsafe lock order*", "possible deadlock", INNERMOST, false },
	{ "WARNING: inconsistent lock state*", "inconsistent lock state", INNERMOST, false },
	{ "WARNING: suspicious RCU usage*", "suspicious RCU usage", INNERMOST, false },
	{ "WARNING: bad unlock balance*", "bad unlock balance", INNERMOST, false },
	{ "WARNING: bad contention*", "bad lock contention", INNERMOST, false },
	{ "WARNING: chain_key collision*", "lock chain collision", NOBODY, false },
	{ "BUG: MAX_* too low*", "lockdep is out of room", NOBODY, false },
	{ "WARNING: held lock freed*", "held lock freed", INNERMOST, false },
	{ "WARNING: lock held when returning*", "lock left held", INNERMOST, false },
	{ "WARNING: * still has locks held*", "lock left held", INNERMOST, false },
	{ "WARNING: Nested lock was not taken*", "nested lock not taken", INNERMOST, false },
	{ "?*BUG: Invalid wait context*", "invalid wait context", INNERMOST, false },
	{ "INFO: trying to register non-static key*", "uninitialized lock", INNERMOST, false },

	{ "BUG: KASAN: *", "KASAN: *", INNERMOST, false },
	{ "BUG: KMSAN: *", "KMSAN: *", INNERMOST, false },
	{ "BUG: KFENCE: *", "KFENCE: *", INNERMOST, false },
	{ "BUG: KCSAN: *", "KCSAN: *", RACING_PAIR, false },
	{ "UBSAN: *", "UBSAN: *", INNERMOST, false },

	{ "*BUG: soft lockup - *", "soft lockup", OUTERMOST, true },
	{ "*Watchdog detected hard LOCKUP*", "hard lockup", OUTERMOST, true },
	{ "*INFO: rcu_* *detected *stall*", "RCU stall", OUTERMOST, true },
	{ "INFO: task * blocked *for more*", "task hung", INNERMOST, true },
	{ "BUG: workqueue lockup*", "workqueue lockup", NOBODY, true },
	{ "Kernel panic - not syncing: Hard LOCKUP*", "hard lockup", OUTERMOST, true },
	{ "Kernel panic - not syncing: softlockup*", "soft lockup", OUTERMOST, true },
	{ "Kernel panic - not syncing: RCU Stall*", "RCU stall", OUTERMOST, true },
	{ "Kernel panic - not syncing: hung_task*", "task hung", NOBODY, true },

	{ "BUG: kernel NULL pointer*", "NULL pointer dereference", INNERMOST, false },
	{ "Unable to handle kernel NULL*", "NULL pointer dereference", INNERMOST, false },
	{ "BUG: unable to handle *", "bad page fault", INNERMOST, false },
	{ "Unable to handle kernel *", "bad page fault", INNERMOST, false },
	{ "[Kk]ernel BUG at *", "kernel BUG", INNERMOST, false },
	{ "BUG: *stack guard page was hit*", "stack overflow", OUTERMOST, false },
	{ "Insufficient stack space to handle*", "stack overflow", OUTERMOST, false },
	{ "unchecked MSR access error: *", "unchecked MSR access", INNERMOST, false },
	{ "Uhhuh. NMI received for unknown reason*", "unknown NMI", NOBODY, false },
	{ "SError Interrupt on CPU*", "SError", NOBODY, false },
	{ "Unhandled 64-bit el1* exception on CPU*", "unhandled exception", INNERMOST, false },
	{ "BUG: Bad rss-counter state*", "BUG: Bad rss-counter state", NOBODY, false },
	{ "BUG: non-zero pgtables_bytes*", "BUG: non-zero pgtables_bytes", NOBODY, false },
	{ "BUG: using *() in preemptible*", "BUG: per-CPU access while preemptible", INNERMOST,
	  false },
	{ "BUG: *", "BUG: *", INNERMOST, false },
	{ "BUG * (*): *", "slab corruption", INNERMOST, false },
	{ "*general protection fault, *", "general protection fault", INNERMOST, false },
	{ "Oops: [0-9]*#*", "Oops", INNERMOST, false },
	{ "Oops: *#*", "*", INNERMOST, false },
	{ "Internal error: *#*", "*", INNERMOST, false },
	{ "*: [0-9a-f][0-9a-f][0-9a-f][0-9a-f] \\[#*", "*", INNERMOST, false },
	{ "PANIC: *", "*", INNERMOST, false },
	{ "Kernel panic - not syncing: stack-protector*", "stack corruption", INNERMOST, false },
	{ "Kernel panic - not syncing: *", "kernel panic: *", NOBODY, false },

	/* Our own last line in a saved console that has no report. */
	{ "perfidy: no answer from the *", "no answer from the *", NOBODY, true },
	{ "perfidy: the guest reset *", "the guest reset without a report", NOBODY, false },
};

static const struct report_kind *kind_of(const char *line)
{
	for_each_in_array(kind, kinds)
		if (klog_matches(line, kind->headline))
			return kind;
	return NULL;
}

bool crash_is_headline(const char *line)
{
	return kind_of(line);
}

static bool is_number(const char *word)
{
	return isdigit((unsigned char)*word) || strspn(word, "0123456789abcdef") >= ADDRESS_DIGITS;
}

/* The words up to the first that tells of this occurrence: a place, a task or a number. */
static void add_detail(struct text *title, const char *detail)
{
	static const char *const endings[] = { " in ", " at ", " on ", " for ", " (", " [",
					       ":",    ",",    "!",    " 0x",	"=" };
	size_t length = MIN(strlen(detail) - (ends_with(detail, " in") ? 3 : 0), MAX_DETAIL);

	for_each_in_array(ending, endings) {
		const char *found = strstr(detail, *ending);

		if (found)
			length = MIN(length, (size_t)(found - detail));
	}
	for (size_t i = 0; i < length; i++)
		if (detail[i] == ' ' && is_number(detail + i + 1))
			length = i;
	while (length && strchr(" .", detail[length - 1]))
		length--;
	text_add_bytes(title, detail, length);
}

/* "... in first / second", in either order. */
static void add_racing_pair(struct text *title, const char *headline)
{
	const char *in = strstr(headline, " in "), *slash = strstr(headline, " / ");
	char first[FUNCTION_NAME_SIZE], second[FUNCTION_NAME_SIZE];

	if (!in)
		return;
	frames_copy_name(in + strlen(" in "), first);
	if (!slash) {
		text_add(title, " in %s", first);
		return;
	}
	frames_copy_name(slash + strlen(" / "), second);

	bool in_order = strcmp(first, second) <= 0;
	text_add(title, " in %s / %s", in_order ? first : second, in_order ? second : first);
}

static const char *culprit_of(const struct stack *stack, enum culprit which)
{
	for (size_t i = stack->functions.count; which == OUTERMOST && i--;)
		if (frames_is_perf(stack->functions.names[i]))
			return stack->functions.names[i];
	for (size_t i = stack->certain; which == OUTERMOST && i--;)
		if (!frames_is_entry(stack->functions.names[i]))
			return stack->functions.names[i];
	return stack->functions.names[0];
}

static void describe(const struct klog_reader *reader, const struct report_kind *kind,
		     struct crash *crash)
{
	AUTO(text) title = { 0 };

	text_add_bytes(&title, kind->title, strcspn(kind->title, "*"));
	if (ends_with(kind->title, "*"))
		add_detail(&title, reader->line + strcspn(kind->headline, "*"));
	if (!title.length)
		text_add(&title, "Oops");
	crash->may_change = false;
	if (kind->culprit == RACING_PAIR) {
		add_racing_pair(&title, reader->line);
	} else if (kind->culprit != NOBODY) {
		struct stack stack;

		stack_read(*reader, crash_is_headline, kind->is_hang, &stack);
		if (stack.functions.count)
			text_add(&title, " in %s", culprit_of(&stack, kind->culprit));
		crash->may_change =
			!stack.is_whole && !(stack.has_innermost && kind->culprit == INNERMOST);
	}

	snprintf(crash->title, sizeof(crash->title), "%s", title.data);
	crash->is_hang = kind->is_hang;
	crash->init_died = strcmp(title.data, "kernel panic: Attempted to kill init") == 0;
}

bool crash_is_opening(const char *line)
{
	return starts_with(line, "------------[ cut here ]") || starts_with(line, "==========");
}

enum interruption {
	INTERRUPTS_NOTHING,
	OTHER_REPORT_IS_DUE,
	OTHER_REPORT_FOLLOWS,
};

/*
 * Printing takes the console's locks, so a report that is made under one of perf's sets lockdep
 * off, and lockdep's report comes out first. The reader is at a headline.
 */
static enum interruption interruption_at(struct klog_reader reader)
{
	static const char *const console_locks[] = { "*(console_owner)*", "*((console_sem).lock)*",
						     "*(&port_lock_key)*" };
	static const char *const reporters[] = { "*report_bug*", "*__warn*", "*kasan_report*",
						 "*ubsan_*", "*oops_*+*" };
	bool is_printing = false, is_reporting = false, names_lock = false, is_resumed = false;

	if (!starts_with(reader.line, "WARNING: possible circular"))
		return INTERRUPTS_NOTHING;
	while (!is_resumed && klog_next_line(&reader)) {
		is_printing |= names_lock && klog_matches_any(reader.line, console_locks,
							      ARRAY_SIZE(console_locks));
		is_reporting |= klog_matches_any(reader.line, reporters, ARRAY_SIZE(reporters));
		names_lock = strstr(reader.line, "is trying to acquire lock:");
		is_resumed = kind_of(reader.line);
	}
	if (!is_printing || !is_reporting)
		return INTERRUPTS_NOTHING;
	return is_resumed ? OTHER_REPORT_FOLLOWS : OTHER_REPORT_IS_DUE;
}

/* Leaves the reader at the next headline, and `offset` at that report's start. NULL if none. */
static const struct report_kind *next_report(struct klog_reader *reader, size_t *offset)
{
	size_t opening = 0, lines_since_opening = SIZE_MAX / 2;

	while (klog_next_line(reader)) {
		const struct report_kind *kind = kind_of(reader->line);

		lines_since_opening++;
		if (kind && interruption_at(*reader) != OTHER_REPORT_FOLLOWS) {
			*offset =
				lines_since_opening <= MAX_OPENING_LINES ? opening : reader->start;
			return kind;
		}
		if (crash_is_opening(reader->line)) {
			opening = reader->start;
			lines_since_opening = 0;
		}
	}
	return NULL;
}

bool crash_locate(const char *console, size_t length, size_t *offset)
{
	struct klog_reader reader = { .text = console, .length = length };

	return next_report(&reader, offset);
}

bool crash_find(const char *console, size_t length, struct crash *crash)
{
	struct klog_reader reader = { .text = console, .length = length };
	const struct report_kind *kind = next_report(&reader, &crash->offset);

	if (!kind)
		return false;
	crash->headline = reader.start;
	describe(&reader, kind, crash);
	crash->awaits_another = interruption_at(reader) == OTHER_REPORT_IS_DUE;
	crash->may_change |= crash->awaits_another;
	return true;
}

void crash_stack(const char *console, size_t length, struct stack *stack)
{
	struct klog_reader reader = { .text = console, .length = length };
	size_t offset;
	const struct report_kind *kind = next_report(&reader, &offset);

	if (kind)
		stack_read(reader, crash_is_headline, kind->is_hang, stack);
	else
		*stack = (struct stack){ 0 };
}
