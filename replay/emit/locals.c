#include "replay/emit/locals.h"

#include <string.h>

#include "replay/emit/text.h"

enum {
	MOST_VARIABLES = 200
};

struct mentions {
	const char *first, *second, *last;
	bool is_read;
};

static struct mentions find_mentions(const char *code, const char *name)
{
	struct mentions found = { 0 };
	size_t length = strlen(name);
	bool in_string = false;

	for (const char *at = code; *at; at++) {
		in_string ^= *at == '"';
		if (in_string || at == code || is_word_character(at[-1]) ||
		    !starts_with(at, name) || is_word_character(at[length]))
			continue;
		found.second = found.second ?: found.first ? at : NULL;
		found.first = found.first ?: at;
		found.last = at;
		found.is_read |= !starts_with(at + length, " = ");
	}
	return found;
}

static void replace(struct text *code, const char *at, size_t length, const char *with)
{
	struct text changed = { 0 };

	text_add(&changed, "%.*s%s%s", (int)(at - code->data), code->data, with, at + length);
	text_free(code);
	*code = changed;
}

/* True if the variable no longer needs a declaration of its own. */
static bool localize(struct emitter *emitter, const struct variable *variable, struct text *code)
{
	const char *name = variable->name + (variable->name[0] == '*');
	struct mentions found = find_mentions(text_string(code), name);
	const char *at = found.first;

	if (variable->is_shared || !at || at < code->data + 2 ||
	    !starts_with(at - 2, phrase(emitter, "\n\t%s = ", name)))
		return false;

	size_t length = strlen(name) + strlen(" = ");
	if (!found.second &&
	    (starts_with(at + length, "must(") || starts_with(at + length, "syscall("))) {
		replace(code, at, length, "");
		return true;
	}
	if (!found.is_read || found.second < strchr(at, '\n') || found.last > strstr(at, "\n}\n"))
		return false;
	replace(code, at, strlen(name), phrase(emitter, "%s %s", variable->type, variable->name));
	return true;
}

void localize_variables(struct emitter *emitter, struct text *functions)
{
	size_t kept = 0;

	/* It reads all the code for each, which helps no reader of so long a program. */
	if (emitter->variables.count > MOST_VARIABLES)
		return;
	for_each(variable, &emitter->variables)
		if (!localize(emitter, variable, functions))
			emitter->variables.items[kept++] = *variable;
	emitter->variables.count = kept;
}
