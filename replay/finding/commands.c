/* The commands that reproduce a finding, ready for a shell. */
#include <stdlib.h>
#include <string.h>

#include "program/omission.h"
#include "replay/finding/internal.h"
#include "vm/arch.h"

/* Some words that stay together. A long command goes on after a backslash. */
static void add_words(struct text *out, const char *plain, const char *quoted)
{
	struct text words = { 0 };
	size_t column = strlen(strrchr(out->data, '\n') + 1);

	text_add(&words, "%s%s", plain, quoted ? " " : "");
	if (quoted)
		prose_add_shell_word(&words, quoted);
	text_add(out, "%s%s",
		 column + words.length + strlen("  \\") > PROSE_WIDTH
			 ? " \\\n" COMMAND_INDENT COMMAND_INDENT
			 : " ",
		 words.data);
	text_free(&words);
}

/* A campaign's own copy is named from the finding's folder, so that the campaign can be moved. */
static char *image_from(const char *folder, const struct target *target)
{
	char *above = format("%s/../..", folder ?: "");
	char *campaign = folder ? realpath(above, NULL) : NULL;
	char *image = realpath(target->image, NULL), *name;
	const char *inside =
		campaign && image && starts_with(image, campaign) ? image + strlen(campaign) : "";

	if (starts_with(inside, "/kernel/"))
		name = format("../..%s", inside);
	else
		name = format("%s", image ?: target->image);
	free(image);
	free(campaign);
	free(above);
	return name;
}

static void add_target(const struct target *target, const char *folder, bool is_other,
		       struct text *out)
{
	if (target->is_host) {
		add_words(out, "--host", NULL);
		return;
	}

	char *image = image_from(folder, target);
	add_words(out, is_other ? "--other-kernel" : "--kernel", image);
	if (target->fault)
		add_words(out, is_other ? "--other-fault" : "--fault", target->fault);
	if (target->append[0])
		add_words(out, is_other ? "--other-append" : "--append", target->append);
	if (target->qemu && !is_other)
		add_words(out, "--qemu", target->qemu);
	free(image);
}

static void add_compile(const char *compiler, bool is_static, struct text *out)
{
	text_add(out, COMMAND_INDENT "%s%s -pthread -o repro repro.c\n", compiler,
		 is_static ? " -static" : "");
}

static void with_perfidy(const struct finding *finding, const struct target *target,
			 const char *folder, struct text *out)
{
	const struct target *other = finding->best.other.target;
	struct error ignored;
	const struct arch *arch = arch_named(target->arch, &ignored);

	text_add(out, "\n" COMMANDS_HEADING "\n\n");
	text_add(out, COMMAND_INDENT "perfidy %s", other ? "diff" : "run");
	add_target(target, folder, false, out);
	if (other)
		add_target(other, folder, true, out);
	/* Or the other kernel would take over the first's. */
	if (other && target->append[0] && !other->append[0])
		add_words(out, "--other-append", "");
	add_words(out, finding->needs_culprits ? "culprits.txt" : "program.txt", NULL);
	text_add(out, "\n");
	if (target->is_host || !arch)
		return;
	text_add(out, "\nTo run the C reproducer in a disposable guest:\n\n");
	add_compile(arch_compiler(arch), !arch_is_native(arch), out);
	text_add(out, COMMAND_INDENT "perfidy exec");
	add_target(target, folder, false, out);
	if (finding->best.recording.program.is_untuned)
		add_words(out, "--settings", settings_name(true));
	add_words(out, "./repro", NULL);
	text_add(out, "\n");
}

static void without_perfidy(const struct finding *finding, const struct target *target,
			    struct text *out)
{
	text_add(out, "\nWithout perfidy, on a test machine that runs this kernel%s:\n\n",
		 target->append[0] ? ", booted with\nthe appended words" : "");
	if (target->fault && strcmp(target->fault, "none") != 0) {
		text_add(out, COMMAND_INDENT "echo ");
		prose_add_shell_word(out, target->fault);
		add_words(out, "| sudo tee /sys/module/planted/parameters/fault", NULL);
		text_add(out, "\n");
	}
	add_compile("cc", false, out);
	text_add(out, COMMAND_INDENT "%s./repro\n\n",
		 omits(&finding->best.recording.features, OMIT_PRIVILEGE) ? "" : "sudo ");
	text_add(
		out,
		"It exits 1 if the bug shows, 0 if the kernel behaves, and 4 if it cannot\ntell.%s\n",
		finding->best.symptom.is_crash ? " It may bring the machine down." : "");
}

void finding_report_commands(const struct finding *finding, const struct target *target,
			     const char *folder, struct text *out)
{
	with_perfidy(finding, target, folder, out);
	without_perfidy(finding, target, out);
}
