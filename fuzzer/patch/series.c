#include "fuzzer/patch/series.h"

#include <stdio.h>
#include <string.h>

#include "base/process.h"
#include "vm/arch.h"

/* The script tells the user what went wrong. */
static bool ask(const struct series *series, const char *question, const char *const *words,
		struct text *answer, struct error *error)
{
	AUTO_FREE char *script = target_find_script("kernel/series.sh", error);
	const char *const start[] = { script, series->options->tree ?: ".", question };
	AUTO_FREE VECTOR(const char *) arguments = { 0 };

	for_each_in_array(word, start)
		*vector_add(&arguments) = *word;
	do
		*vector_add(&arguments) = *words;
	while (*words++);

	AUTO(command) command = { .arguments = arguments.items, .show_errors = true };
	if (!script || !command_run(&command, error))
		return false;
	SWAP(*answer, command.output);
	error_set(error, command.status == STATUS_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_NO_TARGET,
		  "nothing was tested");
	if (answer->length >= PROCESS_MAX_OUTPUT)
		return bad_input(error, "the changed files hold over %d MiB: test fewer patches",
				 PROCESS_MAX_OUTPUT >> 20);
	return command.status == 0;
}

bool series_load(struct series *series, const struct options *options, struct error *error)
{
	series->options = options;
	if (!ask(series, "list", (const char *const *)options->operands, &series->strings, error))
		return false;
	for (char *rest = series->strings.data, *line; (line = strsep(&rest, "\n")) && *line;) {
		const char *tree = strsep(&line, " ");

		*vector_add(series) = (struct step){ tree, line ?: "" };
	}
	return true;
}

void series_free(struct series *series)
{
	free(series->items);
	text_free(&series->strings);
}

bool series_diff(const struct series *series, struct text *diff, struct error *error)
{
	const char *const trees[] = { series->items[0].tree, series->items[series->count - 1].tree,
				      NULL };

	return ask(series, "diff", trees, diff, error);
}

char *series_build(const struct series *series, size_t step, struct error *error)
{
	const struct arch *arch = arch_named(series->options->target.arch, error);
	AUTO_FREE char *name =
		step ? format("the tree after patch %zu of %zu", step, series->count - 1)
		     : format("the base");
	AUTO(text) path = { 0 };

	if (!arch)
		return NULL;
	fprintf(stderr, "perfidy: building %s\n", name);
	if (ask(series, "build", (const char *[]){ series->items[step].tree, arch->name, NULL },
		&path, error))
		return format("%.*s", (int)strcspn(text_string(&path), "\n"), text_string(&path));
	error_set(error, STATUS_NO_TARGET, "%s does not build", name);
	return NULL;
}
