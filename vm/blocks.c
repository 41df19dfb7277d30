#include "vm/blocks.h"

#include <string.h>

#include "base/embed.h"
#include "base/process.h"
#include "vm/arch.h"
#include "vm/vmlinux.h"

EMBED(kcov_blocks_script, "scripts/kcov-blocks.sh");

static void read_rows(struct block_lines *lines)
{
	for (char *rest = lines->strings.data, *row; (row = strsep(&rest, "\n"));) {
		const char *block = strsep(&row, " "), *symbol = strsep(&row, " "),
			   *function = strsep(&row, " "), *file = strsep(&row, " ");

		if (row)
			*vector_add(lines) =
				(struct block_line){ (uint32_t)strtoul(block, NULL, 16),
						     (unsigned)strtoul(row, NULL, 10), symbol,
						     function, file };
	}
}

bool block_lines_load(struct block_lines *lines, const struct target *target,
		      const struct paths *names, struct error *error)
{
	const struct arch *arch = arch_named(target->arch, error);
	AUTO_FREE char *vmlinux = vmlinux_find(target);
	AUTO_FREE VECTOR(const char *) arguments = { 0 };

	if (!arch || !vmlinux)
		return bad_input(error, "aiming needs a kernel with KCOV and its vmlinux, such as "
					"perfidy-kernel builds; Debian's have neither");

	const char *const start[] = { "/bin/sh",     "-c",    kcov_blocks_script,
				      "kcov-blocks", vmlinux, arch->triplet };
	for_each_in_array(word, start)
		*vector_add(&arguments) = *word;
	for_each(name, names)
		*vector_add(&arguments) = *name;
	*vector_add(&arguments) = NULL;

	AUTO(command) command = { .arguments = arguments.items };
	if (!command_run(&command, error))
		return false;
	if (command.status || (command.errors.length && !command.output.length))
		return no_target(error, "cannot read %s with binutils: %.400s", vmlinux,
				 text_string(&command.errors));
	SWAP(lines->strings, command.output);
	read_rows(lines);
	return true;
}

void block_lines_free(struct block_lines *lines)
{
	free(lines->items);
	text_free(&lines->strings);
}

bool block_line_is_in(const struct block_line *line, const char *file)
{
	size_t before = strlen(line->file) - strlen(file);

	return ends_with(line->file, file) && (!before || line->file[before - 1] == '/');
}
