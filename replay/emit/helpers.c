#include "replay/emit/helpers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "replay/emit/text.h"
#include "replay/emit/variants.h"

EMBED(workloads_fragment, "program/fragments/workloads.h");
EMBED(records_fragment, "program/fragments/records.h");
EMBED(channels_fragment, "program/fragments/channels.h");
EMBED(counters_fragment, "program/fragments/counters.h");
EMBED(checks_fragment, "program/fragments/checks.h");
EMBED(drift_fragment, "program/fragments/drift.h");
EMBED(signals_fragment, "program/fragments/signals.h");
EMBED(bpf_fragment, "program/fragments/bpf.h");
EMBED(machine_fragment, "program/fragments/machine.h");
EMBED(access_fragment, "program/fragments/access.h");
EMBED(causes_fragment, "program/fragments/causes.h");
EMBED(passing_fragment, "program/fragments/passing.h");
EMBED(waiting_fragment, "program/fragments/waiting.h");
EMBED(test_pmu_fragment, "program/fragments/test_pmu.h");
EMBED(offers_fragment, "program/fragments/offers.h");
EMBED(tasks_fragment, "program/fragments/tasks.h");
EMBED(turns_fragment, "program/fragments/turns.h");
EMBED(hold_fragment, "program/fragments/hold.h");
EMBED(harness_fragment, "program/fragments/harness.h");
EMBED(selftest_fragment, "program/fragments/selftest.h");

/* Each comes after those that it uses. */
static const char *const fragments[] = {
	workloads_fragment, records_fragment, channels_fragment, counters_fragment,
	checks_fragment,    drift_fragment,   signals_fragment,	 bpf_fragment,
	machine_fragment,   access_fragment,  causes_fragment,	 passing_fragment,
	test_pmu_fragment,  offers_fragment,  tasks_fragment,	 waiting_fragment,
	turns_fragment,	    hold_fragment,    harness_fragment,	 selftest_fragment,
};

static const char lone_musts[] =
	"#define must(x) "
	"({ __auto_type r = (x); if ((long)r == -1) err(4, \"cannot tell: %s\", #x); r; })\n"
	"\n"
	"#define must_fail(x) ({ if ((long)(x) != -1) errx(4, \"cannot tell: %s succeeded\", #x); -1; })\n";

/* The other tasks would wait for this one, so its whole process group ends. */
static const char supervised_musts[] =
	"#define give_up(why) (warnx(\"cannot tell: %s\", why), kill(0, SIGKILL), _exit(4))\n"
	"\n"
	"#define must(x) ({ __auto_type r = (x); if ((long)r == -1) give_up(#x \" failed\"); r; })\n"
	"\n"
	"#define must_fail(x) ({ if ((long)(x) != -1) give_up(#x \" succeeded\"); -1; })\n";

static const char outcome[] =
	"#define outcome(x) ({ long r = (x); r == -1 ? -errno : r; }) /* the result, or -errno */\n";

/* A name that ends with * is a prefix. */
static const struct header {
	const char *path, *names;
} headers[] = {
	{ "elf.h", "Elf64_*" },
	{ "err.h", "err errx warnx" },
	{ "errno.h", "errno" },
	{ "fcntl.h", "open openat fcntl AT_FDCWD AT_REMOVEDIR" },
	{ "limits.h", "INT_MAX" },
	{ "linux/bpf.h", "BPF_* bpf_attr" },
	{ "linux/capability.h", "CAP_*" },
	{ "linux/futex.h", "FUTEX_*" },
	{ "linux/hw_breakpoint.h", "HW_BREAKPOINT_*" },
	{ "linux/io_uring.h", "IORING_*" },
	{ "linux/perf_event.h", "PERF_* perf_event_*" },
	{ "malloc.h", "mallopt" },
	{ "poll.h", "poll pollfd" },
	{ "pthread.h", "pthread_*" },
	{ "sched.h", "sched_* CLONE_*" },
	{ "semaphore.h", "sem_*" },
	{ "signal.h", "kill signal sigaction siginfo_t sigset_t SIG*" },
	{ "stddef.h", "offsetof" },
	{ "stdint.h", "uint* int64_t INT64_MIN" },
	{ "stdio.h", "dprintf snprintf FILE" },
	{ "stdlib.h", "exit atexit atoi atol strtol strtoul" },
	{ "string.h", "memcpy memmem memset strcmp strlen strstr" },
	{ "sys/auxv.h", "getauxval" },
	{ "sys/epoll.h", "epoll_*" },
	{ "sys/ioctl.h", "ioctl _IOC_*" },
	{ "sys/mman.h", "mmap munmap mremap mlockall memfd_create MAP_*" },
	{ "sys/mount.h", "mount" },
	{ "sys/prctl.h", "prctl" },
	{ "sys/resource.h", "getrusage setrlimit" },
	{ "sys/socket.h", "socketpair cmsghdr" },
	{ "sys/stat.h", "mkdir mkdirat stat" },
	{ "sys/syscall.h", "SYS_*" },
	{ "sys/sysmacros.h", "major" },
	{ "sys/timerfd.h", "timerfd_*" },
	{ "sys/uio.h", "iovec" },
	{ "sys/wait.h", "wait waitpid" },
	{ "time.h", "time clock_gettime CLOCK_*" },
	{ "unistd.h", NULL }, /* always */
};

static const struct {
	const char *path, *by;
} brought_along[] = {
	{ "sched.h", "pthread.h" },
	{ "signal.h", "sys/wait.h" },
	{ "time.h", "pthread.h" },
};

static const struct header gnu_extensions = {
	.names =
		"sched_setaffinity CLONE_* memmem gettid memfd_create mremap RUSAGE_THREAD F_SETSIG F_SETOWN_EX"
};

struct word {
	const char *start;
	size_t length;
	bool is_tag; /* follows `struct` */
};

/* A definition in a fragment, with the comment above it. */
struct helper {
	char *code;
	struct word name;
	bool is_used;
};

struct library {
	VECTOR(struct helper) helpers;
	bool includes[ARRAY_SIZE(headers)], needs_gnu;
};

static bool word_is(struct word word, const char *string)
{
	return word.length == strlen(string) && strncmp(word.start, string, word.length) == 0;
}

/* Steps to the next identifier that is not in a comment or a string, and is not a member. */
static bool next_word(struct word *word)
{
	const char *at = word->start + word->length;
	bool is_member = false;

	word->is_tag = word_is(*word, "struct");
	while (*at) {
		const char *start = at++;

		if (start[0] == '/' && start[1] == '*') {
			at = strstr(at, "*/") + 2;
		} else if (*start == '"') {
			at = strchr(at, '"') + 1;
		} else if (is_word_character(*start)) {
			while (is_word_character(*at))
				at++;
			if (!is_member) {
				word->start = start;
				word->length = (size_t)(at - start);
				return true;
			}
		} else if (start[0] == '-' && start[1] == '>') {
			at++;
		}
		is_member = *start == '.' || (start[0] == '-' && start[1] == '>');
		word->is_tag &= *start == ' ';
	}
	return false;
}

/* What a paragraph defines: a macro, a struct, a function or a variable. */
static struct word defined_name(const char *code)
{
	struct word word = { .start = code };

	next_word(&word);
	if (word_is(word, "define") || word_is(word, "struct")) {
		next_word(&word);
		return word;
	}
	while (!strchr("();", word.start[word.length]) &&
	       !starts_with(word.start + word.length, " =") && next_word(&word))
		;
	return word;
}

/* Parameters on a second line move along with those on the first. */
static char *without_inline(const char *code)
{
	const char *line = strstr(code, "static inline ");

	if (!line)
		return format("%s", code);

	const char *name = line + strlen("static inline "), *rest = strchr(name, '\n') + 1;
	int column = rest[-2] == ',' ? (int)(strlen("static ") + strcspn(name, "(") + 1) : 0;
	return format("%.*sstatic %.*s%.*s%*s%s", (int)(line - code), code, (int)(rest - name),
		      name, column / 8, "\t\t\t\t\t\t\t\t\t\t", column % 8, "",
		      rest + strspn(rest, "\t "));
}

/* A paragraph ends at a blank line that is followed by an unindented one, other than an #if. */
static void add_helpers(struct library *library, const char *fragment)
{
	for (const char *at = fragment, *end; *at; at = end + strspn(end, "\n")) {
		for (end = strstr(at, "\n\n");
		     end && (end[2] == '\t' || starts_with(end + 2, "#if"));)
			end = strstr(end + 2, "\n\n");
		end = end ?: at + strlen(at) - 1;

		AUTO_FREE char *paragraph = format("%.*s\n", (int)(end - at), at);
		if (strstr(paragraph, "#pragma") || strstr(paragraph, "#include"))
			continue;

		char *code = without_inline(paragraph);
		*vector_add(&library->helpers) = (struct helper){ code, defined_name(code), false };
	}
}

static bool header_declares(const struct header *header, struct word word)
{
	for (const char *at = header->names; at && *at; at += strspn(at, "* ")) {
		size_t length = strcspn(at, "* ");

		if ((at[length] == '*' ? word.length >= length : word.length == length) &&
		    strncmp(word.start, at, length) == 0)
			return true;
		at += length;
	}
	return false;
}

static bool is_errno(struct word word)
{
	for (int number = 1; *word.start == 'E' && number <= EHWPOISON; number++)
		if (word_is(word, strerrorname_np(number) ?: ""))
			return true;
	return false;
}

static bool *is_included(struct library *library, const char *path)
{
	size_t i = 0;

	while (strcmp(headers[i].path, path) != 0)
		i++;
	return &library->includes[i];
}

static void mark_used(struct library *library, const char *code)
{
	for (struct word word = { .start = code }; next_word(&word);) {
		for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
			library->includes[i] |=
				!library->includes[i] && header_declares(&headers[i], word);
		if (is_errno(word))
			*is_included(library, "errno.h") = true;
		library->needs_gnu |= header_declares(&gnu_extensions, word);
		for_each(helper, &library->helpers) {
			if (helper->is_used || helper->name.is_tag != word.is_tag ||
			    helper->name.length != word.length ||
			    strncmp(helper->name.start, word.start, word.length) != 0)
				continue;
			helper->is_used = true;
			mark_used(library, helper->code);
		}
	}
}

static bool is_macro(const struct helper *helper)
{
	const char *code = helper->code;

	return starts_with(starts_with(code, "/*") ? strstr(code, "*/") + 3 : code, "#define");
}

void emit_helpers(const struct emitter *emitter, const char *code, struct text *out)
{
	struct library library = { 0 };

	add_helpers(&library, emitter->ends_group ? supervised_musts : lone_musts);
	add_helpers(&library, outcome);
	for_each_in_array(fragment, fragments) {
		AUTO(text) variant = variant_of(emitter, *fragment);

		add_helpers(&library, text_string(&variant));
	}
	mark_used(&library, code);
	for_each_in_array(header, brought_along)
		*is_included(&library, header->path) &= !*is_included(&library, header->by);

	if (library.needs_gnu || is_in_tree(emitter))
		text_add(out, "#define _GNU_SOURCE\n");
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		if (library.includes[i] || !headers[i].names)
			text_add(out, "#include <%s>\n", headers[i].path);
	if (is_in_tree(emitter))
		text_add(out, "\n#include \"../kselftest_harness.h\"\n");
	say_blank(out);
	for_each(helper, &library.helpers)
		if (helper->is_used && is_macro(helper))
			text_add(out, "%s", helper->code);
	say_blank(out);
	for_each(helper, &library.helpers) {
		if (helper->is_used && !is_macro(helper))
			say(out, "%s", helper->code);
		free(helper->code);
	}
	free(library.helpers.items);
}
