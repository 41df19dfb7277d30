#include "model/hook.h"

/* The other event may have been closed since. Past its real end, the record has stale bytes. */
static bool take_others_header(struct scene *scene)
{
	struct fact *fact = scene->fact;
	int64_t added = 0;

	if (fact->kind != FACT_RECORD)
		return false;

	const struct record_spec *spec = record_spec(fact->record->type);
	for (size_t i = 0; i < fact->op; i++) {
		const struct op *open = &scene->model->program->items[i];

		if (open->kind != OP_OPEN || i == fact->event->opened_at)
			continue;
		if (spec->type == PERF_RECORD_MMAP2 || spec->type == PERF_RECORD_MMAP)
			added |= open->attr.is.build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0;
		else if (spec->traits & IS_ABOUT_KERNEL &&
			 open->attr.word[ATTR_FLAGS_WORD] & spec->asked_by.word[ATTR_FLAGS_WORD])
			added += (int64_t)sample_id_size(&open->attr.is);
	}
	fact->slack.above += added;
	fact->record->may_have_stale_end = added && spec->traits & IS_ABOUT_KERNEL;
	return added;
}

const struct known_bug sideband_header_shared = {
	.name = "sideband-header-shared",
	.symptom =
		"when two events get one KSYMBOL, BPF_EVENT or TEXT_POKE record, the second's is longer by the first's sample_id, and an MMAP record keeps the first's build-id flag",
	.cause =
		"the events share one header, and perf_event_header__init_id() adds to its size for each",
	.other_witnesses = { "sideband-header-shared-build-id" },
	.releases = { .has = "5.10.218 6.1.170 6.1.192 6.12.43 6.12.111 6.16.3 6.18.15 7.2.9",
		      .lacks = "6.1.194 6.12.113 7.2.11 7.3.11",
		      .fixed_in = "7.3" },
	.fix = { "b9d1fdc6f4ac", "perf: Replace perf_event_header__init_id with full header init" },
	.on = { [ON_FACT] = take_others_header },
};
