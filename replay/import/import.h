/* Other tools' traces, as programs. docs/import.md says what is carried over. */
#pragma once

#include "base/lines.h"
#include "program/log.h"
#include "replay/import/account.h"

enum foreign_format {
	NOT_FOREIGN,
	FOREIGN_PERF_FUZZER,
	FOREIGN_SYZKALLER,
	FOREIGN_STRACE,
};

/* Tells by the first lines, and leaves them to be read. perfidy's own files are not foreign. */
enum foreign_format import_format_of(struct lines *lines);

/*
 * Reads all the lines. It is an error if they yield no operation, and the account then says why.
 * Whatever the result, the caller frees the log and the account.
 */
bool import_read(struct lines *lines, enum foreign_format format, struct log *log,
		 struct import_account *account, struct error *error);
