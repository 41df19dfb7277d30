#include "vm/crash.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "vm/frames.h"

#define MAX_REPORT_LINES 200
#define MAX_OPENING_LINES 3
#define MAX_DETAIL 60

/* Which function a title names. */
enum culprit {
	NOBODY,
	INNERMOST,
	OUTERMOST, /* a loop is caught somewhere else each time, but entered in one place */
	RACING_PAIR,
};

static const struct report_kind {
	const char *headline; /* a shell pattern */
	const char *title;
	enum culprit culprit;
	bool has_detail; /* the words where the pattern's first '*' is go into the title */
	bool is_hang;
} kinds[] = {
	{ "WARNING: CPU: *", "WARNING", INNERMOST, false, false },
	{ "WARNING: *, CPU#*", "WARNING", INNERMOST, false, false },
	{ "WARNING: possible circular locking*", "possible deadlock", INNERMOST, false, false },
	{ "WARNING: possible recursive locking*", "possible deadlock", INNERMOST, false, false },
	{ "WARNING: possible irq lock inversion*", "possible deadlock", INNERMOST, false, false },
	{ "WARNING: *-unsafe lock order*", "possible deadlock", INNERMOST, false, false },
	{ "WARNING: inconsistent lock state*", "inconsistent lock state", INNERMOST, false, false },
	{ "WARNING: suspicious RCU usage*", "suspicious RCU usage", INNERMOST, false, false },
	{ "WARNING: bad unlock balance*", "bad unlock balance", INNERMOST, false, false },
	{ "WARNING: held lock freed*", "held lock freed", INNERMOST, false, false },
	{ "WARNING: lock held when returning*", "lock left held", INNERMOST, false, false },
	{ "WARNING: * still has locks held*", "lock left held", INNERMOST, false, false },
	{ "WARNING: Nested lock was not taken*", "nested lock not taken", INNERMOST, false, false },
	{ "?*BUG: Invalid wait context*", "invalid wait context", INNERMOST, false, false },
	{ "INFO: trying to register non-static key*", "uninitialized lock", INNERMOST, false,
	  false },

	{ "BUG: KASAN: *", "KASAN: ", INNERMOST, true, false },
	{ "BUG: KMSAN: *", "KMSAN: ", INNERMOST, true, false },
	{ "BUG: KFENCE: *", "KFENCE: ", INNERMOST, true, false },
	{ "BUG: KCSAN: *", "KCSAN: ", RACING_PAIR, true, false },
	{ "UBSAN: *", "UBSAN: ", INNERMOST, true, false },

	{ "*BUG: soft lockup*", "soft lockup", OUTERMOST, false, true },
	{ "*Watchdog detected hard LOCKUP*", "hard lockup", OUTERMOST, false, true },
	{ "*INFO: rcu_* *detected *stall*", "RCU stall", OUTERMOST, false, true },
	{ "INFO: task * blocked *for more than*", "task hung", INNERMOST, false, true },
	{ "BUG: workqueue lockup*", "workqueue lockup", NOBODY, false, true },

	{ "BUG: kernel NULL pointer*", "NULL pointer dereference", INNERMOST, false, false },
	{ "Unable to handle kernel NULL*", "NULL pointer dereference", INNERMOST, false, false },
	{ "BUG: unable to handle *", "bad page fault", INNERMOST, false, false },
	{ "Unable to handle kernel *", "bad page fault", INNERMOST, false, false },
	{ "kernel BUG at *", "kernel BUG", INNERMOST, false, false },
	{ "BUG: using *() in preemptible*", "BUG: per-CPU access while preemptible", INNERMOST,
	  false, false },
	{ "BUG: *", "BUG: ", INNERMOST, true, false },
	{ "BUG * (*): *", "slab corruption", INNERMOST, false, false },
	{ "Oops: [0-9]*#*", "Oops", INNERMOST, false, false },
	{ "Oops: *#*", "", INNERMOST, true, false },
	{ "Internal error: *#*", "", INNERMOST, true, false },
	{ "*: [0-9a-f][0-9a-f][0-9a-f][0-9a-f] \\[#*", "", INNERMOST, true, false },
	{ "PANIC: *", "", INNERMOST, true, false },
	{ "Kernel panic - not syncing: *", "kernel panic: ", NOBODY, true, false },
};

static const struct report_kind *kind_of(const char *line)
{
	for_each_in_array(kind, kinds)
		if (fnmatch(kind->headline, line, 0) == 0)
			return kind;
	return NULL;
}

/* The words up to the first that tells of this occurrence: a place, a task or a number. */
static void add_detail(struct text *title, const char *detail)
{
	static const char *const endings[] = { " in ", " at ", " on ", " for ", " (", " [",
					       ":",    ",",    "!",    " 0x",	"=" };
	size_t length = strnlen(detail, MAX_DETAIL);

	for_each_in_array(ending, endings) {
		const char *found = strstr(detail, *ending);

		if (found)
			length = MIN(length, (size_t)(found - detail));
	}
	for (size_t i = 0; i < length; i++)
		if (detail[i] == ' ' && isdigit((unsigned char)detail[i + 1]))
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

static bool ends_trace(const char *line)
{
	return starts_with(line, "</TASK>") || starts_with(line, "---[ end ");
}

/* `reader` is at the headline, which may name the function itself. */
static void add_culprit(struct text *title, struct log_reader reader, enum culprit which)
{
	char name[FUNCTION_NAME_SIZE], culprit[FUNCTION_NAME_SIZE] = "";
	char guess[FUNCTION_NAME_SIZE] =
		""; /* a kernel without an unwinder prints nothing better */

	for (int i = 0; i < MAX_REPORT_LINES && !ends_trace(reader.line); i++) {
		bool is_guess = starts_with(reader.line, "? ");

		if (frames_suspect(reader.line, name)) {
			if (is_guess && !*guess)
				memcpy(guess, name, sizeof(guess));
			else if (!is_guess && !(*culprit && frames_is_entry(name)))
				memcpy(culprit, name, sizeof(culprit));
		}
		if ((*culprit && which == INNERMOST) || !log_next_line(&reader))
			break;
	}
	if (*culprit || *guess)
		text_add(title, " in %s", *culprit ? culprit : guess);
}

static void describe(const struct log_reader *reader, const struct report_kind *kind,
		     struct crash *crash)
{
	struct text title = { 0 };

	text_add(&title, "%s", kind->title);
	if (kind->has_detail)
		add_detail(&title, reader->line + strcspn(kind->headline, "*"));
	if (!title.length)
		text_add(&title, "Oops");
	if (kind->culprit == RACING_PAIR)
		add_racing_pair(&title, reader->line);
	else if (kind->culprit != NOBODY)
		add_culprit(&title, *reader, kind->culprit);

	snprintf(crash->title, sizeof(crash->title), "%s", title.data);
	crash->is_hang = kind->is_hang;
	crash->init_died = strcmp(title.data, "kernel panic: Attempted to kill init") == 0;
	text_free(&title);
}

static bool opens_report(const char *line)
{
	return starts_with(line, "------------[ cut here ]") || starts_with(line, "==========");
}

bool crash_find(const char *console, size_t length, struct crash *crash)
{
	struct log_reader reader = { .text = console, .length = length };
	size_t opening = 0, lines_since_opening = SIZE_MAX / 2;

	for (size_t start = 0; log_next_line(&reader); start = reader.position) {
		const struct report_kind *kind = kind_of(reader.line);

		lines_since_opening++;
		if (kind) {
			describe(&reader, kind, crash);
			crash->headline = start;
			crash->offset = lines_since_opening <= MAX_OPENING_LINES ? opening : start;
			return true;
		}
		if (opens_report(reader.line)) {
			opening = start;
			lines_since_opening = 0;
		}
	}
	return false;
}
