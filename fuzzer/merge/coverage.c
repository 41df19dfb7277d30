/* The union of what the campaigns reached, and one corpus that reaches it. */
#include <stdlib.h>

#include "base/file.h"
#include "base/lines.h"
#include "fuzzer/feedback/corpus_file.h"
#include "fuzzer/merge/merge.h"
#include "replay/operand.h"

static void inherit(struct log *all, const struct log *more)
{
	for (size_t i = 0; i < more->programs.count; i++) {
		AUTO(program) program = log_program(more, i);

		log_add_program(all, &program);
	}
}

static void offer_corpus(struct corpus *all, const struct corpus *more)
{
	AUTO_FREE struct marks *owned = corpus_owned_marks(more);

	for (size_t place = 0; place < more->places.count; place++) {
		const struct corpus_entry *entry = &more->places.items[place];

		if (owned[place].count) {
			AUTO(program) program = log_program(&entry->packed, 0);

			corpus_offer(all, &program, &owned[place], entry->cost);
		}
		free(owned[place].items);
	}
}

static bool add_journal(struct corpus_file *all, const char *folder, struct error *error)
{
	struct corpus_file file = { .kernel = all->kernel,
				    .path = format("%s/" CORPUS_FILE, folder) };
	bool is_read = corpus_file_load(&file, error);

	if (is_read) {
		for_each(mark, &file.reach.marks)
			reach_add_mark(&all->reach, *mark);
		for_each(block, &file.reach.blocks)
			reach_add_block(&all->reach, *block);
		offer_corpus(&all->corpus, &file.corpus);
		inherit(&all->inherited, &file.inherited);
	}
	corpus_file_close(&file);
	return is_read;
}

/* Without the journal nothing says what each program reaches, so all are kept. */
static bool add_programs(struct log *all, const char *folder, struct error *error)
{
	AUTO_FREE char *path = format("%s/corpus.txt", folder);
	AUTO(operand) operand = { 0 };
	bool is_read = !file_exists(path) || operand_load_log(&operand, path, error);

	inherit(all, &operand.log);
	return is_read;
}

static bool add_blocks(struct reach *all, const char *folder, struct error *error)
{
	AUTO_FREE char *path = format("%s/coverage.txt", folder);
	struct lines lines;

	if (!file_exists(path))
		return true;

	bool is_read = lines_open_file(&lines, path, error) && reach_parse(all, &lines, error);
	lines_close(&lines);
	return is_read;
}

/* A damaged file costs only what it held. */
static void add_campaign(struct merge *merge, struct corpus_file *all, const struct input *input)
{
	const char *folder = input->results.folder;
	bool has_journal = folder_has(folder, CORPUS_FILE);
	struct error error;

	if (has_journal && add_journal(all, folder, &error))
		return;
	if (has_journal)
		note_add(&merge->remarks, "left out", "%s", error.message);
	if (!input->is_repeat && !add_programs(&all->inherited, folder, &error))
		note_add(&merge->remarks, "left out", "%s", error.message);
	if (!add_blocks(&all->reach, folder, &error))
		note_add(&merge->remarks, "left out", "%s", error.message);
}

/* The journals' own name for the kernel, which they share. The caller frees it. */
static char *kernel_of_journals(const struct merge *merge)
{
	struct text kernel = { 0 };

	for_each(input, &merge->inputs) {
		AUTO_FREE char *path = format("%s/" CORPUS_FILE, input->results.folder);
		json_auto_t *heading =
			kernel.length ? NULL : json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);

		text_add(&kernel, "%s", json_string_at(heading, "kernel"));
	}
	return kernel.data ?: format("%s", "");
}

/* The summary has the most that one campaign reached, which stands if its files are gone. */
static void raise_count(json_t *feedback, const char *key, uint64_t count)
{
	field_put(feedback, key, field_number(MAX(count, json_count_at(feedback, key))));
}

bool merge_coverage(struct merge *merge, struct error *error)
{
	json_t *feedback = json_at(merge->summary, "feedback");

	if (!json_is_object(feedback))
		return true;

	AUTO_FREE char *kernel = kernel_of_journals(merge);
	struct corpus_file all = { .kernel = kernel,
				   .path = format("%s/" CORPUS_FILE, merge->folder) };
	for_each(input, &merge->inputs)
		add_campaign(merge, &all, input);
	raise_count(feedback, "blocks", all.reach.blocks.count);
	raise_count(feedback, "edges", all.reach.edges);
	raise_count(feedback, "situations", all.reach.situations);
	raise_count(feedback, "corpus", all.corpus.count + all.inherited.programs.count);

	bool is_saved = (!*kernel || corpus_file_rewrite(&all, &merge->scratch, error)) &&
			corpus_file_export(&all, &all.inherited, &merge->scratch, error);
	corpus_file_close(&all);
	return is_saved;
}
