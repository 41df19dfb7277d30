/*
 * corpus.jsonl: the corpus and the reach as a journal, to which each gain is added as it is made.
 * Unless a function says otherwise, its caller holds the lock.
 */
#pragma once

#include <pthread.h>

#include "fuzzer/feedback/corpus.h"
#include "fuzzer/store/scratch.h"

#define CORPUS_FILE "corpus.jsonl"

enum {
	CORPUS_FILE_VERSION = 1
};

struct corpus_file {
	pthread_mutex_t lock;
	struct corpus corpus;
	struct reach reach;
	const char *kernel; /* what the marks hold for */
	char *path;

	/* Another kernel's corpus. It stays in the file until all of it has run on this one. */
	struct log inherited;
	size_t inherited_taken, inherited_run;

	bool is_open, is_torn;
	int fd;
	size_t size, compact_size;
	size_t marks_written, blocks_written;
};

/* Fills the corpus and the reach from the file, if there is one, and changes nothing in it. */
bool corpus_file_load(struct corpus_file *file, struct error *error);
/* Once one of these has failed, they add nothing until the file is rewritten. */
bool corpus_file_add(struct corpus_file *file, const struct corpus_entry *entry,
		     const struct marks *owned, struct error *error);
bool corpus_file_add_reach(struct corpus_file *file, struct error *error);
bool corpus_file_is_bloated(const struct corpus_file *file);

/* These three are for one thread, which does not hold the lock. The first opens the file. */
bool corpus_file_rewrite(struct corpus_file *file, const struct scratch *scratch,
			 struct error *error);
bool corpus_file_sync(const struct corpus_file *file, struct error *error);
/* Writes corpus.txt, with the programs of `more` unless that is NULL, and coverage.txt beside it.
 */
bool corpus_file_export(struct corpus_file *file, const struct log *more,
			const struct scratch *scratch, struct error *error);

void corpus_file_close(struct corpus_file *file);
