#include "model/hook.h"

static bool take_parents_stream(struct scene *scene)
{
	struct fact *fact = scene->fact;
	int64_t lost_records;

	if (fact->kind != FACT_RECORD || fact->record->type != PERF_RECORD_SAMPLE ||
	    !scene->event->attr.sample_id_all || scene->event->children_ever == 1 ||
	    !bug_peek(scene, records_of(fact->op, PERF_RECORD_LOST), &lost_records) ||
	    !lost_records)
		return false;
	return fact->record->may_have_other_stream = true;
}

const struct known_bug lost_record_changes_stream = {
	.name = "lost-record-changes-stream",
	.symptom =
		"with sample_id_all, a child's sample that follows a LOST record has its parent's stream_id",
	.cause =
		"__perf_output_begin() fills the sample's own perf_sample_data again for the LOST record, from the parent event",
	.releases = { .has = "6.1.195 6.12.43 6.12.122 6.12.123 6.16.3 7.3.4 7.3.8 7.3.11" },
	.on = { [ON_FACT] = take_parents_stream },
};
