/*
 * Usage: describe DATE [FAULT ORACLE]... <TEMPLATE
 *
 * Fills in a template from the tables in the code, to make the manual page, the bash completion or
 * a page of docs/. A page is its own template: the table below a marker is replaced.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/cli/examples.h"
#include "fuzzer/cli/usage.h"
#include "fuzzer/cli/version.h"
#include "fuzzer/store/counters.h"
#include "model/bug.h"
#include "oracles/verdict.h"
#include "vm/arch.h"

static char date[sizeof("YYYY-MM-DD")];
static char **faults;

/* For running text, `quoted` words become bold. Code must survive being copied from a terminal. */
static void put_roff(const char *text, bool is_code)
{
	bool is_quoted = false, in_flag = false;

	for (const char *at = text; *at; at++) {
		if (*at == '.' && (at == text || at[-1] == '\n'))
			fputs("\\&", stdout);
		in_flag = starts_with(at, "--") || (in_flag && !isspace((unsigned char)*at));
		if (*at == '`') {
			is_quoted = !is_quoted;
			fputs(is_quoted ? "\\fB" : "\\fR", stdout);
		} else if (*at == '-' && (is_code || is_quoted || in_flag)) {
			fputs("\\-", stdout);
		} else if (*at == '\\') {
			fputs("\\e", stdout);
		} else if (*at == '\'') {
			fputs("\\(aq", stdout);
		} else if (*at == '~') {
			fputs("\\(ti", stdout);
		} else {
			putchar(*at);
		}
	}
}

static void put_roff_line(const char *before, const char *text, bool is_code, const char *after)
{
	fputs(before, stdout);
	put_roff(text, is_code);
	puts(after);
}

static void put_synopsis(const struct command_spec *command)
{
	printf("\\fBperfidy %s\\fR [FLAG...]", command->name);
	put_roff_line("", command->operands, true, "");
}

static void put_flags(const struct command_spec *command)
{
	for (int flag = 0; flag < FLAGS; flag++) {
		const struct flag_spec *spec = &flag_specs[flag];

		if (!command->help[flag])
			continue;
		put_roff_line(".TP\n\\fB", spec->name, true, spec->value ? "\\fR \\c" : "\\fR");
		if (spec->value)
			put_roff_line("\\fI", spec->value, true, "\\fR");
		put_roff_line("", command->help[flag], false, "");
	}
}

static void put_examples(const struct command_spec *command)
{
	for (const struct example *example = examples; example->command; example++) {
		if (strcmp(example->command, command->name) != 0)
			continue;
		put_roff_line(".PP\n", example->purpose, false, ":");
		/* Filled, so that a narrow terminal wraps it. */
		printf(".RS 4\n\\fBperfidy %s ", command->name);
		put_roff_line("", example->arguments, true, "\\fR\n.RE");
	}
}

static void put_summaries(void)
{
	for_each_command(command) {
		printf(".TP 10\n.B %s\n", command->name);
		put_roff_line("", command->summary, false, "");
	}
}

static void put_commands(void)
{
	for_each_command(command) {
		printf(".SS %s\n", command->name);
		put_synopsis(command);
		put_roff_line(".PP\n", command->description, false, "");
		put_flags(command);
		put_examples(command);
	}
}

static void put_command_names(void)
{
	for_each_command(command)
		printf(" %s", command->name);
}

/* The arms of a `case` on the command's name. */
static void put_command_cases(void)
{
	for_each_command(command) {
		const char *operand = command->operands + strspn(command->operands, " [");

		printf("\t%s) operand=%.*s most=%d owns_later_flags=%d flags='", command->name,
		       (int)strcspn(operand, " .]"), operand, command->most_operands,
		       command->owns_later_flags);
		for (int flag = 0; flag < FLAGS; flag++)
			if (command->help[flag])
				printf("%s ", flag_specs[flag].name);
		puts("--help' ;;");
	}
}

static void put_flag_values(void)
{
	for_each_in_array(spec, flag_specs)
		if (spec->value)
			printf("\t\t[%s]='%s'\n", spec->name, spec->value);
}

static void put_arches(void)
{
	struct error never;
	const struct arch *native = arch_named(NULL, &never);

	printf(" %s %s", native->name, arch_other_than(native)->name);
}

static void put_faults(void)
{
	for (char **fault = faults; *fault; fault += 2)
		printf(" %s", *fault);
}

/* With their prefixes. Bash drops the repeats. */
static void put_oracles(void)
{
	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const char *name = oracle_promise(oracle)->name;

		printf(" %.*s %s", (int)strcspn(name, "."), name, name);
	}
}

/* As --only calls them. */
static void put_sources(void)
{
	fputs(" software", stdout);
	for (const struct symbol *source = source_choices; source->word; source++)
		printf(" %s", source->value == SOURCE_PMU ? "sysfs" : source->word);
}

static void put_command_table(void)
{
	puts("| command | what it does | flags |\n|---|---|---|");
	for_each_command(command) {
		printf("| `%s%s` | %s |", command->name, command->operands, command->summary);
		for (int flag = 0; flag < FLAGS; flag++)
			if (command->help[flag])
				printf(" `%s`", flag_specs[flag].name);
		puts(" |");
	}
}

static void put_operation_table(void)
{
	puts("| operation | traits |\n|---|---|");
	for_each_in_array(spec, op_specs) {
		printf("| `%s", spec->name);
		for_each_in_array(arg, spec->args)
			if (arg->type != ARG_IS_ABSENT)
				printf(!arg->is_optional	    ? " <%s>"
				       : arg->type == ARG_IS_SWITCH ? " [%s]"
								    : " [%s=]",
				       arg->key);
		printf("` |%s%s |\n", spec->traits & IN_HANDLER ? " handler" : "",
		       spec->traits & PRIVILEGED ? " root" : "");
	}
}

static void put_oracle_table(void)
{
	puts("| oracle | promise |\n|---|---|");
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		printf("| `%s` | %s |\n", oracle_promise(oracle)->name,
		       oracle_promise(oracle)->promise);
}

static void put_bug_table(void)
{
	puts("| bug | symptom |\n|---|---|");
	for_each_in_array(bug, known_bugs)
		printf("| [%s](../model/bugs/%s.c)%s | %s |\n", (*bug)->name, (*bug)->name,
		       (*bug)->is_gap ? " (gap)" : "", (*bug)->symptom);
}

static void put_counter_table(void)
{
	puts("| counter | what it counts |\n|---|---|");
	for_each_in_array(counter, counters)
		if (counter->path)
			printf("| `%s` | %s%s%s |\n", counter->path, counter->skipped ?: "",
			       counter->skipped ? " " : "", counter->words);
}

static void put_fault_table(void)
{
	puts("| oracle | faults that break it first |\n|---|---|");
	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		printf("| `%s` |", oracle_promise(oracle)->name);
		for (char **fault = faults; *fault; fault += 2)
			if (strcmp(fault[1], oracle_promise(oracle)->name) == 0)
				printf(" [%s](../kernel/faults/%s.fault)", *fault, *fault);
		puts(" |");
	}
}

#define TABLE "<!-- make docs: "

static const struct blank {
	const char *marker;
	void (*fill)(void);
	const char *text; /* in place of that */
} blanks[] = {
	{ "@VERSION@", .text = PERFIDY_VERSION },
	{ "@OLDEST_SERIES@", .text = OLDEST_SERIES },
	{ "@DEFAULT_SERIES@", .text = DEFAULT_SERIES },
	{ "@NEWEST_SERIES@", .text = NEWEST_SERIES },
	{ "@FAULT_SERIES@", .text = FAULT_SERIES },
	{ "@DATE@", .text = date },
	{ "@SUMMARIES@\n", .fill = put_summaries },
	{ "@COMMANDS@\n", .fill = put_commands },
	{ " @COMMAND_NAMES@", .fill = put_command_names },
	{ "\t# @COMMAND_CASES@\n", .fill = put_command_cases },
	{ "\t\t# @FLAG_VALUES@\n", .fill = put_flag_values },
	{ " @ARCHES@", .fill = put_arches },
	{ " @FAULTS@", .fill = put_faults },
	{ " @ORACLES@", .fill = put_oracles },
	{ " @SOURCES@", .fill = put_sources },
	{ TABLE "commands -->\n", .fill = put_command_table },
	{ TABLE "operations -->\n", .fill = put_operation_table },
	{ TABLE "oracles -->\n", .fill = put_oracle_table },
	{ TABLE "bugs -->\n", .fill = put_bug_table },
	{ TABLE "faults -->\n", .fill = put_fault_table },
	{ TABLE "counters -->\n", .fill = put_counter_table },
};

static bool in_old_table;

/* Returns how much of the text it has dealt with. */
static size_t put_next(const char *text)
{
	if (in_old_table && *text == '|')
		return strlen(text);
	in_old_table = false;
	for_each_in_array(blank, blanks) {
		if (starts_with(text, blank->marker)) {
			in_old_table = starts_with(text, TABLE);
			if (in_old_table)
				fputs(blank->marker, stdout);
			if (blank->text)
				fputs(blank->text, stdout);
			else
				blank->fill();
			return strlen(blank->marker);
		}
	}
	putchar(*text);
	return 1;
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t capacity = 0;

	if (argc % 2) {
		fputs("usage: describe DATE [FAULT ORACLE]... <TEMPLATE\n", stderr);
		return STATUS_BAD_INPUT;
	}
	snprintf(date, sizeof(date), "%s", argv[1]);
	faults = argv + 2;
	while (getline(&line, &capacity, stdin) > 0)
		for (const char *at = line; *at;)
			at += put_next(at);
	free(line);
	if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
		perror("describe");
		return STATUS_BAD_INPUT;
	}
	return STATUS_CLEAN;
}
