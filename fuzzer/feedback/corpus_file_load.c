/* Plays the journal back. */
#include <errno.h>
#include <string.h>

#include "fuzzer/feedback/corpus_file.h"
#include "replay/json/fields.h"

struct playback {
	struct corpus_file *file;
	struct field_reader reader;
	bool is_same_kernel;
};

/* Each is below `limit` once `flags` are taken off. */
static struct marks take_numbers(struct field_reader *reader, const json_t *record, const char *key,
				 uint64_t limit, uint64_t flags)
{
	const json_t *list = field_take_list(reader, record, key);
	struct marks numbers = { 0 };

	for_each_item(item, list) {
		uint64_t number = (uint64_t)json_integer_value(item);

		if (json_is_integer(item) && (number & ~flags) < limit)
			*vector_add(&numbers) = (uint32_t)number;
		else
			field_require(reader, key, false);
	}
	return numbers;
}

static struct program take_program(struct field_reader *reader, const json_t *record,
				   const char *key)
{
	AUTO(text) text = { 0 };
	struct program program;
	struct error ignored;

	text_add(&text, "%s", field_take_string(reader, record, key));
	if (!program_parse(&program, key, &text, &ignored)) {
		field_require(reader, key, false);
		program = (struct program){ 0 };
	}
	return program;
}

static void play_corpus_entry(struct playback *playback, const json_t *record)
{
	struct field_reader *reader = &playback->reader;
	struct corpus_entry traits = { .id = field_take_number(reader, record, "id"),
				       .cost = field_take_number(reader, record, "cost"),
				       .spent = field_take_number(reader, record, "spent") };
	AUTO_FREE struct marks marks = take_numbers(reader, record, "marks", MARKS, 0);
	AUTO(program) program = take_program(reader, record, "program");

	field_require(reader, "marks", marks.count);
	if (!reader->damaged)
		corpus_restore(&playback->file->corpus, &program, &marks, &traits);
}

static void play(struct playback *playback, const json_t *record)
{
	struct field_reader *reader = &playback->reader;
	struct corpus_file *file = playback->file;
	AUTO_FREE struct marks numbers = { 0 };

	if (json_object_get(record, "reached")) {
		numbers = take_numbers(reader, record, "reached", MARKS, EDGE_MARK);
		for_each(mark, &numbers)
			reach_add_mark(&file->reach, *mark);
	} else if (json_object_get(record, "blocks")) {
		numbers = take_numbers(reader, record, "blocks", BIT(32), 0);
		for_each(block, &numbers)
			reach_add_block(&file->reach, *block);
	} else if (json_object_get(record, "inherited")) {
		AUTO(program) program = take_program(reader, record, "inherited");

		if (program.count)
			log_add_program(&file->inherited, &program);
	} else {
		play_corpus_entry(playback, record);
	}
}

static bool play_line(struct playback *playback, const char *line, size_t length, size_t number,
		      struct error *error)
{
	AUTO_FREE char *place = format("%s:%zu", playback->file->path, number);
	json_error_t cause;
	json_auto_t *record = json_loadb(line, length, 0, &cause);

	if (!record)
		return bad_input(error, "%s: damaged: %s", place, cause.text);
	if (number > 1)
		play(playback, record);
	else if (field_check_version(record, place, CORPUS_FILE_VERSION, error))
		playback->is_same_kernel =
			strcmp(field_take_string(&playback->reader, record, "kernel"),
			       playback->file->kernel) == 0;
	else
		return false;
	return field_all_right(&playback->reader, place, error);
}

static void inherit(struct corpus_file *file)
{
	for_each(entry, &file->corpus.places) {
		if (!entry->marks)
			continue;

		AUTO(program) program = log_program(&entry->packed, 0);
		log_add_program(&file->inherited, &program);
	}
	corpus_free(&file->corpus);
	reach_free(&file->reach);
}

bool corpus_file_load(struct corpus_file *file, struct error *error)
{
	struct playback playback = { .file = file };
	FILE *stream = fopen(file->path, "re");
	size_t capacity = 0, number = 0;
	bool is_loaded = true;
	AUTO_FREE char *line = NULL;

	if (!stream)
		return errno == ENOENT || bad_input(error, "%s: %s", file->path, strerror(errno));
	for (ssize_t length; is_loaded && (length = getline(&line, &capacity, stream)) > 0;) {
		/* A kill can leave half a line, and a power cut zeroes for what was not synced. */
		bool is_torn = line[length - 1] != '\n' || strlen(line) < (size_t)length;

		if (++number == 1 || !is_torn)
			is_loaded = play_line(&playback, line, (size_t)length, number, error);
	}
	if (is_loaded && ferror(stream))
		is_loaded = bad_input(error, "%s: %s", file->path, strerror(errno));
	if (is_loaded && !playback.is_same_kernel)
		inherit(file);
	fclose(stream);
	return is_loaded;
}
