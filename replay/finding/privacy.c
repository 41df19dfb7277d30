#include "replay/finding/privacy.h"

#include <string.h>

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
	AUTO(verdict) verdict = judge(&recording->features, &recording->program, &recording->trace);
	bool is_private = false;

	for_each(violation, &verdict.violations)
		is_private |= violation->bug == NONE &&
			      (tells_of_lapse(violation->key) ||
			       follows_privileged_exec(&recording->program, violation->claim.op));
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
