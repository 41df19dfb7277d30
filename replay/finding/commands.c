#include "replay/finding/commands.h"

#include <string.h>

#include "base/prose.h"
#include "program/program.h"
#include "vm/arch.h"

#define INDENT "    "

/* Some words that stay together. A long command goes on after a backslash. */
static void add_words(struct text *out, const char *plain, const char *quoted)
{
	AUTO(text) words = { 0 };
	const char *line_end = strrchr(out->data, '\n');
	size_t column = line_end ? strlen(line_end + 1) : out->length;

	text_add(&words, "%s%s", plain, quoted ? " " : "");
	if (quoted)
		prose_add_shell_word(&words, quoted);
	text_add(out, "%s%s",
		 column + words.length + strlen("  \\") > PROSE_WIDTH ? " \\\n" INDENT INDENT : " ",
		 words.data);
}

void argument_put(json_t *kernel, const char *key, const char *argument)
{
	field_put(kernel, key, field_string(argument));
	if (!argument || json_says(kernel, key, argument))
		return;

	AUTO_FREE char *bytes_key = format("%s_bytes", key);
	json_t *bytes = json_array();

	for (const char *at = argument; *at; at++)
		json_array_append_new(bytes, json_integer((uint8_t)*at));
	field_put(kernel, bytes_key, bytes);
}

static void add_flag(const json_t *details, const char *flag, const char *path, struct text *out)
{
	AUTO_FREE char *bytes_path = format("%s_bytes", path);
	AUTO(text) bytes = { 0 };

	for_each_item(byte, json_at(details, bytes_path))
		text_add(&bytes, "%c", (char)json_integer_value(byte));
	if (*json_string_at(details, path))
		add_words(out, flag, bytes.data ?: json_string_at(details, path));
}

static void add_target(const json_t *details, struct text *out)
{
	if (json_flag_at(details, "host"))
		add_words(out, "--host", NULL);
	add_flag(details, "--kernel", "image", out);
	add_flag(details, "--fault", "fault", out);
	add_flag(details, "--append", "append", out);
	add_flag(details, "--qemu", "qemu", out);
}

void finding_print_run(const json_t *details, const char *indent, struct text *out)
{
	bool is_diff = json_at(details, "other");

	text_add(out, "%sperfidy %s", indent, is_diff ? "diff" : "run");
	add_target(details, out);
	add_flag(details, "--other-kernel", "other.image", out);
	add_flag(details, "--other-fault", "other.fault", out);
	add_flag(details, "--other-append", "other.append", out);
	/* Or the other kernel would take over the first's. */
	if (is_diff && *json_string_at(details, "append") &&
	    !*json_string_at(details, "other.append"))
		add_words(out, "--other-append", "");
	add_words(out, json_flag_at(details, "needs_culprits") ? "culprits.txt" : "program.txt",
		  NULL);
	text_add(out, "\n");
}

static void in_a_guest(const json_t *finding, const json_t *details, struct text *out)
{
	struct error ignored;
	const struct arch *arch = arch_named(json_string_at(details, "arch"), &ignored);

	if (json_flag_at(details, "host") || !arch)
		return;
	text_add(out,
		 "\nTo run the C reproducer in a disposable guest:\n\n" INDENT
		 "%s%s -pthread -o repro repro.c\n" INDENT "perfidy exec",
		 arch_compiler(arch), arch_is_native(arch) ? "" : " -static");
	add_target(details, out);
	if (json_says(finding, "settings", settings_name(true)))
		add_words(out, "--settings", settings_name(true));
	add_words(out, "./repro", NULL);
	text_add(out, "\n");
}

static void without_perfidy(const json_t *details, struct text *out)
{
	text_add(out, "\nWithout perfidy, on a test machine that runs this kernel%s:\n\n",
		 *json_string_at(details, "append") ? ", booted with\nthe appended words" : "");
	if (*json_string_at(details, "fault") && !json_says(details, "fault", "none")) {
		text_add(out, INDENT "echo ");
		prose_add_shell_word(out, json_string_at(details, "fault"));
		add_words(out, "| sudo tee /sys/module/planted/parameters/fault", NULL);
		text_add(out, "\n");
	}
	text_add(out, INDENT "cc -pthread -o repro repro.c\n" INDENT "%s./repro\n\n",
		 json_flag_at(details, "unprivileged") ? "" : "sudo ");
	text_add(
		out,
		"It exits 1 if the bug shows, 0 if the kernel behaves, and 4 if it cannot\ntell.%s\n",
		json_at(details, "program") ? " It may bring the machine down." : "");
}

void finding_print_commands(const json_t *finding, struct text *out)
{
	const json_t *details = json_at(finding, "details");

	text_add(out, "\nTo reproduce it with perfidy, in this report's folder:\n\n");
	finding_print_run(details, INDENT, out);
	in_a_guest(finding, details, out);
	without_perfidy(details, out);
}
