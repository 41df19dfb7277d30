#include "replay/emit/names.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "program/layout.h"
#include "replay/emit/text.h"

#define MOST_VARIABLES 200

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void declare(struct emitter *emitter, struct variable variable)
{
	if (tfind(variable.name, &emitter->declared, by_name))
		return;
	if (!tsearch(variable.name, &emitter->declared, by_name))
		abort();
	*vector_add(&emitter->variables) = variable;
}

/* The name is without the brackets that may follow it in the declaration. */
const char *shared_variable(struct emitter *emitter, const char *type, const char *name)
{
	declare(emitter, (struct variable){ type, name, "", emitter->shares_memory });
	return phrase(emitter, "%s%.*s", emitter->shares_memory ? "shared->" : "",
		      (int)strcspn(name, "["), name);
}

const char *private_variable(struct emitter *emitter, const char *type, const char *name)
{
	declare(emitter, (struct variable){ type, name, "", false });
	name += *name == '*';
	return phrase(emitter, "%.*s", (int)strcspn(name, "["), name);
}

const char *preset_variable(struct emitter *emitter, const char *name, int value)
{
	declare(emitter, (struct variable){ "int", name, phrase(emitter, " = %d", value), false });
	return name;
}

const char *status_variable(struct emitter *emitter)
{
	return private_variable(emitter, "int", "status");
}

const char *event_variable(struct emitter *emitter, int64_t event)
{
	const char *name = phrase(emitter, "event%" PRId64, event);

	if (emitter->passes_only_events)
		return preset_variable(emitter, name, FIRST_PASSED_FD + (int)event);
	declare(emitter, (struct variable){ "int", name,
					    emitter->tracks_events ? " = CLOSED_FD" : "", false });
	return name;
}

const char *task_variable(struct emitter *emitter, int64_t actor)
{
	return shared_variable(emitter, "pid_t", phrase(emitter, "tid%" PRId64, actor));
}

const char *cgroup_variable(struct emitter *emitter, int64_t cgroup)
{
	return shared_variable(emitter, "int", symbol_valued(cgroup_choices, cgroup)->in_c);
}

const char *cgroup_path(struct emitter *emitter, int64_t cgroup, const char *file)
{
	return phrase(emitter, "\"/sys/fs/cgroup/perfidy-%s%s\"",
		      symbol_valued(cgroup_choices, cgroup)->word, file);
}

const char *watched_variable(struct emitter *emitter, int64_t index)
{
	if (emitter->watches_low_page)
		declare(emitter,
			(struct variable){
				"volatile long", "*const watched",
				" = (void *)0x10000000 /* low, and the same after an exec */",
				false });
	else
		private_variable(emitter, "_Alignas(128) volatile long",
				 phrase(emitter, "watched[%d]", 2 * WATCHED_VARIABLES));
	return phrase(emitter, "watched[%" PRId64 "]", index);
}

const char *semaphores_variable(struct emitter *emitter)
{
	if (maps_turns(emitter))
		return private_variable(emitter, "sem_t", "*turn_of");
	return shared_variable(emitter, "sem_t",
			       phrase(emitter, "turn_of[%d]", last_actor(emitter) + 1));
}

/* Through a pointer, so that the compiler cannot inline what a uprobe is on. */
const char *probed_function(struct emitter *emitter)
{
	declare(emitter,
		(struct variable){ "void", "(*volatile probed)(pid_t)", " = traced_call", false });
	return "probed";
}

const char *numbered(struct emitter *emitter, const char *stem, size_t op)
{
	unsigned ordinal = emitter->steps[op].ordinal;

	return ordinal ? phrase(emitter, "%s%u", stem, ordinal) : stem;
}

const char *step_name(struct emitter *emitter, size_t op)
{
	return numbered(emitter, op_spec(&emitter->program->items[op])->name, op);
}

static uint32_t words_read(const struct emitter *emitter, size_t op)
{
	return (uint32_t)MIN(MAX(emitter->trace->results[op].value, 0), MAX_READ_SIZE) / 8;
}

bool read_fits_exactly(const struct emitter *emitter, size_t op)
{
	const struct step *step = &emitter->steps[op];

	return emitter->program->items[op].arg[ARG_VALUE] == MAX_READ_SIZE &&
	       step->handling == CALL_MUST_SUCCEED && !step_keeps(step, VALUE_RESULT) &&
	       step->words <= words_read(emitter, op);
}

const char *read_word_name(struct emitter *emitter, size_t op, int word)
{
	const struct op *opener = emitter->steps[op].opener;
	struct read_layout layout = read_layout(opener ? opener->attr.is.read_format : 0, 1);
	int member =
		layout.stride && word >= layout.count ? (word - layout.count) / layout.stride : 0;
	int place = word - member * layout.stride;
	const char *name = place == layout.members   ? "members"
			   : place == layout.enabled ? "enabled"
			   : place == layout.running ? "running"
			   : place == layout.count   ? "count"
			   : place == layout.id	     ? "id"
			   : place == layout.lost    ? "lost"
						     : NULL;

	if (!name)
		return phrase(emitter, "word%d", word);
	return member ? phrase(emitter, "sibling%d_%s", member, name) : name;
}

static const char *read_type(struct emitter *emitter, size_t op)
{
	int words = (int)MAX(emitter->steps[op].words, words_read(emitter, op));
	struct text type = { 0 };

	text_add(&type, "struct { long ");
	for (int word = 0; word < words; word++)
		text_add(&type, "%s%s", word ? ", " : "", read_word_name(emitter, op, word));
	if (!read_fits_exactly(emitter, op))
		text_add(&type, ", spare[%d]", MAX_READ_SIZE / 8);
	text_add(&type, "; }");
	return phrase_from(emitter, &type);
}

static const char *yield_name(struct emitter *emitter, size_t op)
{
	static const char *const ordinals[] = { "first", "second", "third", "fourth", "fifth" };
	unsigned reading = emitter->steps[op].reading;

	if (!reading)
		return numbered(emitter, op_spec(&emitter->program->items[op])->yields.variable,
				op);
	if (emitter->readings == 1)
		return "seen";
	if (emitter->readings <= ARRAY_SIZE(ordinals))
		return ordinals[reading - 1];
	return phrase(emitter, "reading%u", reading);
}

const char *yield_variable(struct emitter *emitter, size_t op)
{
	const struct op_spec *spec = op_spec(&emitter->program->items[op]);
	const struct step *step = &emitter->steps[op];
	const char *name = yield_name(emitter, op);

	if (step->lone_word)
		return shared_variable(
			emitter, "long",
			phrase(emitter, "%s_%s", name, spec->yields.words[step->first_word]));
	return shared_variable(emitter, spec->yields.type ?: read_type(emitter, op), name);
}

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

	if (variable->is_shared || !at || at < code->data + 2)
		return false;

	const char *source = at + strlen(name) + strlen(" = ");
	if (!found.second && !found.is_read &&
	    (starts_with(source, "must(") || starts_with(source, "syscall(") ||
	     starts_with(source, "mmap("))) {
		replace(code, at, (size_t)(source - at), "");
		return true;
	}
	if (!starts_with(at - 2, phrase(emitter, "\n\t%s = ", name)))
		return false;
	if (!found.is_read || found.second < strchr(at, '\n') || found.last > strstr(at, "\n}\n"))
		return false;
	replace(code, at, strlen(name), phrase(emitter, "%s %s", variable->type, variable->name));
	return true;
}

/* Moves a variable's declaration to the statement that first sets it. */
static void localize_variables(struct emitter *emitter, struct text *functions)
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

static bool are_alike(const struct variable *a, const struct variable *b)
{
	return a->is_shared == b->is_shared && strcmp(a->type, b->type) == 0;
}

/* One declaration for each type. */
static void emit_declarations(const struct emitter *emitter, bool are_shared, struct text *out)
{
	/* At -O2, gcc drops a store to a static variable that only a thread or handler reads. */
	bool is_concurrent = emitter->has_handlers || emitter->of_kind[OP_THREAD];
	const char *storage = is_concurrent ? "" : "static ";

	for_each(first, &emitter->variables) {
		AUTO(text) names = { 0 };

		if (first->is_shared != are_shared)
			continue;
		for_each(variable, &emitter->variables) {
			if (!are_alike(first, variable))
				continue;
			if (variable < first)
				break;
			text_add(&names, "%s%s%s", names.length ? ", " : "", variable->name,
				 variable->initial);
		}
		if (names.length)
			say(out, "%s%s %s;", are_shared ? "\t" : storage, first->type, names.data);
	}
}

void emit_with_variables(struct emitter *emitter, struct text *functions, struct text *out)
{
	localize_variables(emitter, functions);
	emit_declarations(emitter, false, out);
	if (emitter->shares_memory) {
		say_blank(out);
		say(out, "static struct {");
		emit_declarations(emitter, true, out);
		say(out, "} *shared;");
	}
	if (!starts_with(text_string(functions), "static void resume_"))
		say_blank(out);
	roll_into_loops(text_string(functions), out);
}
