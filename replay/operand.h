/* A program, a log of them, a trace of ours or of another tool's, or a finding's folder. */
#pragma once

#include "program/log.h"
#include "program/trace.h"

struct operand {
	char *path;
	struct log log;		    /* its programs */
	char *account;		    /* of another tool's trace: what became of its calls */
	size_t siblings;	    /* further operands that were part of it, from strace -ff */
	bool has_trace;		    /* otherwise the recording holds a program and nothing else */
	struct recording recording; /* empty unless it is one program that can be run */
};

/* On failure nothing is left to free. */
bool operand_load_log(struct operand *operand, const char *path, struct error *error);
/* The same, for the first of a command's operands and its siblings; or where those must be all. */
bool operand_load_first(struct operand *operand, char *const *paths, struct error *error);
bool operand_load_only(struct operand *operand, char *const *paths, size_t most_ops,
		       struct error *error);
/* The same, for one program that can be run. */
bool operand_load(struct operand *operand, const char *path, struct error *error);
void operand_free(struct operand *operand);

/* If `path` is a finding's folder with a log, puts the programs that ran earlier in front. */
bool operand_add_earlier(struct operand *operand, const char *path, struct error *error);
/* False if one of its programs is too long to run as it is. */
bool operand_can_run(const struct operand *operand, struct error *error);
/* False if the kernel's libpfm4 refused the name of one of its events. `path` may be NULL. */
bool program_is_encoded(const struct program *program, const struct features *features,
			const char *path, struct error *error);
