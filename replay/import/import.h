/* Other tools' traces, as programs. docs/import.md says what is carried over. */
#pragma once

#include "replay/import/job.h"

enum foreign_format {
	NOT_FOREIGN,
	FOREIGN_PERF_FUZZER,
	FOREIGN_SYZKALLER,
	FOREIGN_STRACE,
	FOREIGN_PERF_VERBOSE,
};

/* Tells by the first lines, and leaves them to be read. perfidy's own files are not foreign. */
enum foreign_format import_format_of(struct lines *lines);

/* Reads all the lines. It is an error if they open no event, and the account then says why. */
bool import_read(struct import *import, struct lines *lines, enum foreign_format format,
		 struct error *error);
/* The same for a command's operands, which have to be one trace. */
bool import_operands(struct import *import, char *const *paths, struct error *error);
/* For operands that are left over. */
bool import_refuse_rest(const char *path, struct error *error);
void import_free(struct import *import);
