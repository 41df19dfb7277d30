/* Writes the journal. docs/campaigns.md has the format. */
#include "fuzzer/feedback/corpus_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "replay/json/fields.h"

enum {
	SLACK = 1 << 20,
	NUMBERS_ON_A_LINE = 4096,
};

static json_t *program_of(const struct log *log, size_t index)
{
	AUTO(program) program = log_program(log, index);
	struct text text = { 0 };

	program_print(&program, &text);
	return field_text(&text);
}

static void print_corpus_entry(const struct corpus_entry *entry, const struct marks *owned,
			       struct text *out)
{
	json_t *record = json_object(), *marks = json_array();

	for_each(mark, owned)
		json_array_append_new(marks, json_integer(*mark));
	field_put(record, "id", field_number(entry->id));
	field_put(record, "cost", field_number(entry->cost));
	field_put(record, "spent", field_number(entry->spent));
	field_put(record, "marks", marks);
	field_put(record, "program", program_of(&entry->packed, 0));
	field_print(record, true, out);
}

static void print_numbers(const char *key, const uint32_t *numbers, size_t first, size_t end,
			  struct text *out)
{
	while (first < end) {
		json_t *list = json_array();

		for (size_t i = 0; i < NUMBERS_ON_A_LINE && first < end; i++)
			json_array_append_new(list, json_integer(numbers[first++]));
		field_print(json_pack("{s:o}", key, list), true, out);
	}
}

static void print_reach(const struct reach *reach, size_t first_mark, size_t first_block,
			struct text *out)
{
	print_numbers("reached", reach->marks.items, first_mark, reach->marks.count, out);
	print_numbers("blocks", reach->blocks.items, first_block, reach->blocks.count, out);
}

static bool append(struct corpus_file *file, const struct text *text, struct error *error)
{
	if (!file->is_open || file->is_torn)
		return true;
	file->is_torn = !write_all(file->fd, text->data, text->length);
	if (file->is_torn)
		return cannot_write(file->path, error);
	file->size += text->length;
	return true;
}

bool corpus_file_add(struct corpus_file *file, const struct corpus_entry *entry,
		     const struct marks *owned, struct error *error)
{
	AUTO(text) text = { 0 };

	print_corpus_entry(entry, owned, &text);
	return append(file, &text, error);
}

bool corpus_file_add_reach(struct corpus_file *file, struct error *error)
{
	AUTO(text) text = { 0 };

	print_reach(&file->reach, file->marks_written, file->blocks_written, &text);
	file->marks_written = file->reach.marks.count;
	file->blocks_written = file->reach.blocks.count;
	return append(file, &text, error);
}

bool corpus_file_is_bloated(const struct corpus_file *file)
{
	return file->size > 2 * file->compact_size + SLACK;
}

static void print_contents(const struct corpus_file *file, const struct corpus *corpus,
			   const struct reach *reach, bool has_inherited, struct text *out)
{
	AUTO_FREE struct marks *owned = corpus_owned_marks(corpus);

	field_print(json_pack("{s:i, s:o}", "version", CORPUS_FILE_VERSION, "kernel",
			      field_string(file->kernel)),
		    true, out);
	print_reach(reach, 0, 0, out);
	for (size_t i = 0; has_inherited && i < file->inherited.programs.count; i++)
		field_print(json_pack("{s:o}", "inherited", program_of(&file->inherited, i)), true,
			    out);
	for (size_t place = 0; place < corpus->places.count; place++) {
		if (owned[place].count)
			print_corpus_entry(&corpus->places.items[place], &owned[place], out);
		free(owned[place].items);
	}
}

/* With the lock held. What was added meanwhile is carried over. */
static bool take_over(struct corpus_file *file, int fd, const char *staged, size_t size,
		      size_t old_size)
{
	size_t added = file->size - old_size;
	AUTO_FREE char *bytes = allocate(added);

	if ((added && pread(file->fd, bytes, added, (off_t)old_size) != (ssize_t)added) ||
	    !write_all(fd, bytes, added) || rename(staged, file->path) != 0)
		return false;
	file->fd = fd;
	file->is_open = true;
	file->is_torn = false;
	file->compact_size = size;
	file->size = size + added;
	return true;
}

bool corpus_file_rewrite(struct corpus_file *file, const struct scratch *scratch,
			 struct error *error)
{
	AUTO_FREE char *staged = scratch_path(scratch, CORPUS_FILE),
		       *folder = format("%s", file->path);
	int fd = open(staged, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	int old_fd = file->is_open ? file->fd : -1;
	AUTO(text) text = { 0 };

	pthread_mutex_lock(&file->lock);

	/* Copies, so that they can be printed without the lock. */
	AUTO(corpus) corpus = corpus_copy(&file->corpus);
	AUTO(reach) reach = reach_copy_lists(&file->reach);
	bool has_inherited = file->inherited_run < file->inherited.programs.count;
	size_t old_size = file->size;
	file->marks_written = file->reach.marks.count;
	file->blocks_written = file->reach.blocks.count;
	pthread_mutex_unlock(&file->lock);
	print_contents(file, &corpus, &reach, has_inherited, &text);

	bool is_done = fd >= 0 && write_all(fd, text.data, text.length) && fdatasync(fd) == 0;
	pthread_mutex_lock(&file->lock);
	is_done = (is_done && take_over(file, fd, staged, text.length, old_size)) ||
		  cannot_write(file->path, error);
	pthread_mutex_unlock(&file->lock);
	if (is_done)
		path_sync(dirname(folder));
	else
		unlink(staged);
	close(is_done ? old_fd : fd);
	return is_done;
}

bool corpus_file_sync(const struct corpus_file *file, struct error *error)
{
	return !file->is_open || fdatasync(file->fd) == 0 || cannot_write(file->path, error);
}

/* From copies, so that no job waits for the printing. */
bool corpus_file_export(struct corpus_file *file, const struct log *more,
			const struct scratch *scratch, struct error *error)
{
	AUTO_FREE char *path = format("%s", file->path);
	const char *folder = dirname(path);
	AUTO(text) text = { 0 };

	pthread_mutex_lock(&file->lock);

	AUTO(corpus) corpus = corpus_copy(&file->corpus);
	AUTO(reach) reach = reach_copy_lists(&file->reach);
	pthread_mutex_unlock(&file->lock);
	corpus_print(&corpus, &text);
	if (more && more->op_count)
		log_print(more, &text);
	if (text.length &&
	    !scratch_write(scratch, folder, "corpus.txt", &text, IN_DUE_COURSE, error))
		return false;
	reach_print(&reach, &text);
	return !reach.blocks.count ||
	       scratch_write(scratch, folder, "coverage.txt", &text, IN_DUE_COURSE, error);
}

void corpus_file_close(struct corpus_file *file)
{
	if (file->is_open)
		close(file->fd);
	corpus_free(&file->corpus);
	reach_free(&file->reach);
	log_free(&file->inherited);
	free(file->path);
	*file = (struct corpus_file){ 0 };
}
