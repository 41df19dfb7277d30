#include "fuzzer/patch/changes.h"

#include <string.h>

#include "base/hash.h"

enum {
	FURTHEST_PROXY = 8, /* lines of code away */
};

const char *const line_state_words[LINE_STATES] = {
	[LINE_NOT_REACHED] = "not reached",
	[LINE_BLIND] = "not seen by KCOV",
	[LINE_NO_CODE] = "no instructions",
	[LINE_REACHED] = "reached",
};

static bool holds_code(const char *text, bool *is_in_comment)
{
	bool is_code = false, is_in_string = false;

	for (const char *at = text; *at; at++) {
		if (is_in_string) {
			is_in_string = *at != '"';
			at += at[0] == '\\' && at[1];
		} else if (starts_with(at, *is_in_comment ? "*/" : "/*")) {
			*is_in_comment ^= true;
			at++;
		} else if (!*is_in_comment) {
			if (starts_with(at, "//"))
				break;
			is_in_string = *at == '"' && (at == text || at[-1] != '\'');
			is_code |= !strchr(" \t\r{}", *at);
		}
	}
	return is_code;
}

void changes_parse(struct changes *changes)
{
	bool is_in_hunk = false, is_in_comment[2] = { 0 }; /* before and after */
	const char *file = NULL;
	unsigned number = 0;

	for (char *rest = changes->diff.data, *line; (line = strsep(&rest, "\n"));) {
		if (starts_with(line, "diff ")) {
			is_in_hunk = is_in_comment[0] = is_in_comment[1] = false;
		} else if (!is_in_hunk &&
			   (starts_with(line, "--- ") || starts_with(line, "+++ "))) {
			file = ends_with(line, " /dev/null") ? file : line + strlen("--- ");
		} else if (starts_with(line, "@@") && file) {
			*vector_add(&changes->files) = format("%s", file);
			is_in_hunk = true;
			number = 1;
		} else if (is_in_hunk && *line && *line != '\\') {
			bool was_code = *line != '+' && holds_code(line + 1, &is_in_comment[0]);
			bool is_code = *line != '-' && holds_code(line + 1, &is_in_comment[1]);
			char sign = *line;

			/* A comment that is put round it, or taken away, changes a line too. */
			if (sign == ' ' && was_code != is_code)
				sign = is_code ? '+' : '-';
			*vector_add(changes) =
				(struct source_line){ file,   line + 1, sign, was_code || is_code,
						      number, 0 };
			number += *line != '-';
		}
	}
}

void changes_free(struct changes *changes)
{
	free(changes->items);
	text_free(&changes->diff);
	paths_free(&changes->files);
}

static bool is_changed_code(const struct source_line *line)
{
	return line->is_code && line->sign != ' ';
}

/* Control may pass over what lies beyond such a line. */
static bool is_border(const struct source_line *line, int direction)
{
	const char *text = line->text, *word = text + strspn(text, " \t");

	return (line->is_code && word == text) || *word == '}' || starts_with(word, "else") ||
	       starts_with(word, "case ") || ends_with(word, ":") ||
	       (ends_with(word, "{") && *text != '{' && direction < 0);
}

static unsigned find_proxy(const struct changes *changes, const struct source_line *changed,
			   int direction, struct focus *focus)
{
	int left = FURTHEST_PROXY;

	for (size_t i = (size_t)(changed - changes->items); i < changes->count && left;
	     i += (size_t)direction) {
		const struct source_line *line = &changes->items[i];

		if (line->file != changed->file)
			break;
		if (line->sign == '-')
			continue;
		if (line != changed && is_border(line, direction))
			break;
		if (line->is_code && focus_on_line(focus, line->file, line->number))
			return line->number;
		left -= line->is_code;
	}
	return 0;
}

/* A removed line, or one that has no instructions of its own, goes by its nearest neighbour. */
void changes_aim(struct changes *changes, struct focus *focus)
{
	for_each(line, changes)
		if (is_changed_code(line))
			line->proxy = find_proxy(changes, line, 1, focus)
					      ?: find_proxy(changes, line, -1, focus);
}

static bool has_blocks(const struct focus *focus, const char *file)
{
	for_each(line, focus_lines(focus))
		if (block_line_is_in(line, file))
			return true;
	return false;
}

static enum line_state state_of(const struct source_line *line, const struct focus *focus,
				const struct log **program)
{
	if (!line->proxy)
		return ends_with(line->file, ".h") || has_blocks(focus, line->file) ? LINE_NO_CODE
										    : LINE_BLIND;
	if (focus_has_reached(focus, line->file, line->proxy, program))
		return LINE_REACHED;
	return focus_sees_everywhere(focus) ? LINE_NOT_REACHED : LINE_BLIND;
}

/* The lines that it replaces speak for a removed one. */
static bool is_replaced(const struct changes *changes, const struct source_line *removed)
{
	const struct source_line *line = removed, *end = changes->items + changes->count;

	while (line < end && line->file == removed->file &&
	       (line->sign == '-' || (line->sign == '+' && !line->is_code)))
		line++;
	return line != removed && line < end && line->file == removed->file && line->sign == '+';
}

json_t *changes_describe(const struct changes *changes, const struct focus *focus,
			 const char *folder, struct error *error)
{
	AUTO_FREE char *shelf = format("%s/reached", folder);
	json_auto_t *list = json_array();

	for_each(line, changes) {
		if (!is_changed_code(line) || is_replaced(changes, line))
			continue;

		const struct log *program = NULL;
		json_t *item = json_pack(
			"{s:o, s:i, s:b, s:o, s:s, s:n}", "file", field_string(line->file), "line",
			line->number, "removed", line->sign == '-', "text",
			field_string(line->text + strspn(line->text, " \t")), "state",
			line_state_words[state_of(line, focus, &program)], "program");
		AUTO(text) text = { 0 };

		json_array_append_new(list, item);
		if (!program)
			continue;
		log_print(program, &text);

		AUTO_FREE char *name = format("%08x.txt", hash_of(hash_string(text.data)));
		field_put(item, "program", json_sprintf("reached/%s", name));
		if (!save_text(shelf, name, &text, error))
			return NULL;
	}
	return json_incref(list);
}
