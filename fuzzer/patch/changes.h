/* The lines of code that a series changes, and whether they ran. */
#pragma once

#include "fuzzer/feedback/focus.h"
#include "replay/json/paths.h"

enum line_state {
	LINE_NOT_REACHED,
	LINE_BLIND,
	LINE_NO_CODE,
	LINE_REACHED,
	LINE_STATES,
};

extern const char *const line_state_words[LINE_STATES];

/* Every line of the changed files, old and new. All zeroes is none. */
struct changes {
	struct source_line {
		const char *file, *text;
		char sign;	 /* as in a diff */
		bool is_code;	 /* more than comments, braces and space */
		unsigned number; /* in the patched file; of a removed one, where it stood */
		unsigned proxy;	 /* the line whose blocks speak for it, or 0 */
	} * items;
	size_t count, capacity;
	struct text diff; /* with whole files as context */
	struct paths files;
};

void changes_parse(struct changes *changes); /* their `diff` */
void changes_free(struct changes *changes);
void changes_aim(struct changes *changes, struct focus *focus);
/* The list for patch.json. The programs that it names are written to `folder`. NULL sets the error.
 */
json_t *changes_describe(const struct changes *changes, const struct focus *focus,
			 const char *folder, struct error *error);
