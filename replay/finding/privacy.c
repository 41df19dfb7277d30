#include "replay/finding/privacy.h"

#include <string.h>

#include "replay/finding/remains.h"
#include "replay/finding/saved_report.h"
#include "replay/finding/shelves.h"
#include "vm/corruption.h"

static bool tells_of_lapse(const char *words)
{
	/* A kernel that refuses too much gives nothing away. */
	if (strstr(words, "failed, though it is allowed"))
		return false;
	return strstr(words, "privilege") || strstr(words, "paranoid") ||
	       strstr(words, "wrote beyond");
}

bool key_is_private(const char *key)
{
	return key_is_crash(key) ? title_tells_of_corruption(key) : tells_of_lapse(key);
}

/* From there on, an event that still works watches a task that it has no right to. */
static bool follows_privileged_exec(const struct program *program, size_t index)
{
	for (size_t i = 0; i < MIN(index + 1, program->count); i++)
		if (program->items[i].kind == OP_EXEC && program->items[i].arg[0])
			return true;
	return false;
}

bool recording_is_private(const struct recording *recording)
{
	struct verdict verdict =
		judge(&recording->features, &recording->program, &recording->trace);
	bool is_private = false;

	for_each(violation, &verdict.violations)
		is_private |= violation->bug == NONE &&
			      (tells_of_lapse(violation->key) ||
			       follows_privileged_exec(&recording->program, violation->claim.op));
	verdict_free(&verdict);
	return is_private;
}

bool failure_is_private(const struct failure *failure)
{
	const struct symptom *symptom = &failure->symptom;
	const struct recording *recording = &failure->recording;

	if (console_tells_of_corruption(text_string(&failure->console), failure->console.length))
		return true;
	if (symptom->bug == NONE && key_is_private(symptom->key))
		return true;
	if (symptom->is_crash)
		return false;
	return recording_is_private(recording) ||
	       (failure->other.target &&
		recording_is_private(&(struct recording){
			failure->other.features, recording->program, failure->other.trace }));
}

bool finding_is_private(const struct finding *finding)
{
	const struct text *first = &finding->original.console;

	return failure_is_private(&finding->best) ||
	       console_tells_of_corruption(text_string(first), first->length);
}

static bool text_is_private(const char *folder, const char *name)
{
	struct text text = { 0 };
	struct error ignored;

	remains_read_file(folder, name, &text, &ignored);

	bool is_private = strstr(text_string(&text), "\n" PRIVATE_FIELD) ||
			  console_tells_of_corruption(text_string(&text), text.length);
	text_free(&text);
	return is_private;
}

static bool trace_is_private(const char *folder, const char *name)
{
	struct recording recording;
	struct error ignored;

	if (!remains_read_trace(folder, name, &recording, &ignored))
		return false;

	bool is_private = recording_is_private(&recording);
	recording_free(&recording);
	return is_private;
}

bool folder_is_private(const char *folder)
{
	struct symptom symptom;

	/* If nothing tells what it is, nothing says that it is harmless. */
	if (!remains_symptom(folder, &symptom))
		return folder_has(folder, ENTRY_FILE) || folder_has(folder, "original.txt");
	return (symptom.bug == NONE && key_is_private(symptom.key)) ||
	       text_is_private(folder, REPORT_FILE) || text_is_private(folder, "console.log") ||
	       trace_is_private(folder, "trace.txt") || trace_is_private(folder, "other-trace.txt");
}
