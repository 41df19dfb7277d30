#include "oracles/verdict.h"

#include <stdlib.h>
#include <string.h>

#include "oracles/checker.h"
#include "oracles/list.h"

int oracle_count(void)
{
	return ORACLE_COUNT;
}

const struct promise *oracle_promise(int oracle)
{
	return &oracles[oracle]->about;
}

bool oracle_applies(int oracle, const struct features *features)
{
	return oracle != program_expect_index &&
	       !(oracles[oracle]->about.needs & ~features->offered);
}

int oracle_named(const char *name)
{
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (strcmp(oracles[oracle]->about.name, name) == 0)
			return oracle;
	return NONE;
}

static bool crashes_so(const struct known_bug *bug, const char *title)
{
	for_each_in_array(crash, bug->crashes)
		if (*crash && strcmp(*crash, title ?: *crash) == 0)
			return true;
	return false;
}

static int precondition_of(int bug)
{
	return known_bugs[bug]->follows ? bug_named(known_bugs[bug]->follows->name) : bug;
}

int judge_crash(const struct features *features, const struct program *program, const char *title)
{
	struct model *model = model_new(features, program, NULL);
	struct bug_set imitated = { 0 };
	int found = NONE;

	for_each_bug(bug)
		if (crashes_so(known_bugs[bug], title)) {
			imitated.has[precondition_of(bug)] = true;
			model->imitated = &imitated;
		}
	if (model->imitated)
		model_advance(model, program->count);

	/* What the model cannot follow may do harm, but has no excuse. */
	for_each_bug(bug)
		if (found == NONE && crashes_so(known_bugs[bug], title) &&
		    (model->met.has[precondition_of(bug)] || (model->has_stopped && !title)))
			found = bug;
	model_delete(model);
	return found;
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->violations.items);
	free(verdict->situations.items);
	*verdict = (struct verdict){ 0 };
}

struct situations situations_foreseen(const struct features *features,
				      const struct program *program)
{
	struct situations situations = { 0 };

	pass_run(&(struct pass){ .situations = &situations },
		 &(struct run_to_check){ features, program, NULL, 0 });
	return situations;
}
