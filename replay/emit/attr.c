#include "replay/emit/attr.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "program/raw.h"
#include "replay/emit/names.h"
#include "replay/emit/raw.h"
#include "replay/emit/text.h"

enum {
	LARGEST_ATTR = 4096, /* the kernel reads no more */
	FIELDS_WIDTH = 84,
	ONE_LINE_WIDTH = 65,
};

/* The attributes that an open or a modify passes. */
struct request {
	const struct op *op, *open;
	union event_attr attr;
	const char *size; /* as C */
};

struct setting {
	const char *name, *value;
};

/* A lookup may fail only if the open did, and the name is not one that every kernel has. */
static struct setting looked_up(struct emitter *emitter, const struct op *open, const char *field,
				const char *function, const char *name)
{
	bool exists = emitter->trace->results[open - emitter->program->items].value >= 0 ||
		      !strcmp(name, CALL_ENTRY_TRACEPOINT) || !strcmp(name, CALL_EXIT_TRACEPOINT);
	const char *call = phrase(emitter, "%s(\"%s\")", function, quoted(emitter, name));

	return (struct setting){ field, exists ? phrase(emitter, "must(%s)", call) : call };
}

/* Only root can look a tracepoint up. */
static bool looks_up_early(const struct emitter *emitter)
{
	return emitter->of_kind[OP_DROP_PRIVILEGE];
}

static const char *tracepoint_variable(struct emitter *emitter, const struct op *open)
{
	const char *name = step_name(emitter, (size_t)(open - emitter->program->items));

	return shared_variable(emitter, "long", phrase(emitter, "tracepoint_for_%s", name));
}

void emit_early_lookups(struct emitter *emitter, struct text *out)
{
	if (!looks_up_early(emitter))
		return;
	for_each(op, emitter->program)
		if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] == SOURCE_TRACEPOINT)
			say(out, "\t%s = %s;", tracepoint_variable(emitter, op),
			    looked_up(emitter, op, "config", "TRACEPOINT_ID", op->name).value);
}

static struct setting address_of(struct emitter *emitter, int64_t watch, int offset)
{
	return (struct setting){ "bp_addr", phrase(emitter, offset ? "(long)&%s + %d" : "(long)&%s",
						   watched_variable(emitter, watch), offset) };
}

/* The fields that the event's source decides. Has no name for any other. */
static struct setting source_setting(struct emitter *emitter, const struct op *open,
				     const char *field)
{
	enum source source = (enum source)open->arg[OPEN_SOURCE];
	const struct symbol *symbol = symbol_valued(source_choices, source);
	bool is_probe = source == SOURCE_KPROBE || source == SOURCE_UPROBE;

	if (!strcmp(field, "type") &&
	    (is_probe || source == SOURCE_PMU || source == SOURCE_TEST_AUX))
		return looked_up(emitter, open, field, "PMU_TYPE",
				 source == SOURCE_PMU ? open->name : symbol->word);
	if (!strcmp(field, "config") && source_is_software(source))
		return (struct setting){ field, symbol->in_c };
	if (!strcmp(field, "config") && source == SOURCE_TRACEPOINT && looks_up_early(emitter))
		return (struct setting){ field, tracepoint_variable(emitter, open) };
	if (!strcmp(field, "config") && source == SOURCE_TRACEPOINT)
		return looked_up(emitter, open, field, "TRACEPOINT_ID", open->name);
	if (!strcmp(field, "config1") && source == SOURCE_BREAKPOINT &&
	    open->attr.is.bp_type == HW_BREAKPOINT_X)
		return (struct setting){ "bp_addr", "(long)store_once" };
	if (!strcmp(field, "config1") && source == SOURCE_BREAKPOINT)
		return address_of(emitter, open->arg[OPEN_WATCH], (int)open->attr.is.bp_addr);
	if (!strcmp(field, "config1") && is_named_kprobe(open))
		return (struct setting){ "kprobe_func",
					 phrase(emitter, "(long)\"%s\"", open->name) };
	if (!strcmp(field, "config1") && source == SOURCE_KPROBE)
		return (struct setting){ "kprobe_func", "(long)traced_kernel_function()" };
	if (!strcmp(field, "config1") && source == SOURCE_UPROBE)
		return (struct setting){ "uprobe_path", "(long)\"/proc/self/exe\"" };
	if (!strcmp(field, "config2") && source == SOURCE_UPROBE)
		return (struct setting){ "probe_offset", is_marker(open)
								 ? "code_offset(marked_call)"
								 : "code_offset(traced_call)" };
	if (!strcmp(field, "config") && is_marker(open))
		return (struct setting){ field,
					 phrase(emitter, "semaphore_offset() << 32 | %" PRIu64,
						(uint64_t)open->attr.is.config) };
	return (struct setting){ 0 };
}

static struct setting setting_of(struct emitter *emitter, const struct request *request,
				 const struct attr_field *field)
{
	const struct op *op = request->op, *open = request->open;
	int64_t value = attr_get(&request->attr, field);
	struct text text = { 0 };

	if (op->kind == OP_MODIFY && !strcmp(field->name, "config1"))
		return address_of(emitter, op->arg[MODIFY_WATCH], 0);
	if (!strcmp(field->name, "size") && !open->attr.is.size && value == ATTR_USUAL_SIZE)
		return (struct setting){ "size", request->size };

	struct setting setting = source_setting(emitter, open, field->name);
	bool is_encoding = open->arg[OPEN_SOURCE] == SOURCE_HARDWARE &&
			   (!strcmp(field->name, "type") || !strcmp(field->name, "config"));
	if (setting.name || (!value && !is_encoding) || field->is_recent)
		return setting;
	if (is_encoding && !field->choices)
		text_add(&text, "%#" PRIx64 " /* %s */", value, open->name);
	else
		attr_print_value(&text, field, value, SPELL_C);
	return (struct setting){ attr_field_name(field, &request->attr),
				 phrase_from(emitter, &text) };
}

static bool outgrows_header(const union event_attr *attr)
{
	for_each_attr_field(field)
		if (field->is_recent && attr_get(attr, field))
			return true;
	return attr->is.size > ATTR_USUAL_SIZE;
}

/* With a size of 0, the kernel reads the first version of the struct. */
static bool needs_size(const struct op *open, const union event_attr *attr)
{
	for_each_attr_field(field)
		if (field->offset >= 8 * PERF_ATTR_SIZE_VER0 && attr_get(attr, field))
			return true;
	return attr->is.size > ATTR_USUAL_SIZE || open->attr.is.size || op_is_raw(open) ||
	       open->arg[OPEN_SOURCE] == SOURCE_UPROBE;
}

static const char *fields_in_c(struct emitter *emitter, const struct request *request)
{
	struct text fields = { 0 };
	size_t width = 0;

	for_each_attr_field(field) {
		struct setting setting = setting_of(emitter, request, field);

		if (!setting.name ||
		    (!strcmp(field->name, "size") && !needs_size(request->open, &request->attr)))
			continue;

		const char *next = phrase(emitter, ".%s = %s,", setting.name, setting.value);
		/* What a breakpoint watches has a line of its own. */
		bool fits = width && width + strlen(next) <= FIELDS_WIDTH &&
			    strcmp(setting.name, "bp_type") != 0;

		text_add(&fields, "%s%s", fits ? " " : "\n\t\t", next);
		width = (fits ? width : 0) + strlen(next) + 1;
	}
	return phrase_from(emitter, &fields);
}

/* Static, so that the words past the header's struct are zero. */
static void emit_wide_attr(struct emitter *emitter, const struct request *request, const char *name,
			   struct text *out)
{
	size_t size = MAX(MIN(request->attr.is.size, LARGEST_ATTR), raw_size(request->open));

	say(out, "\tstatic union { __u64 word[%zu]; struct perf_event_attr attr; } %s;",
	    MAX(ATTR_WORDS, (size + 7) / 8), name);
	say(out, "\t%s.attr = (struct perf_event_attr){%s\n\t};", name,
	    fields_in_c(emitter, request));
	for_each_attr_field(field) {
		uint64_t value = (uint64_t)attr_get(&request->attr, field);

		if (value && !setting_of(emitter, request, field).name)
			say(out, "\t%s.word[%d] |= %#" PRIx64 "; /* %s */", name,
			    field->offset / 64, value << field->offset % 64, field->name);
	}
}

const char *emit_attr(struct emitter *emitter, size_t index, struct text *out)
{
	const struct op *op = &emitter->program->items[index], never_opened = op_new(OP_OPEN, 0);
	const struct op *open = emitter->steps[index].opener ?: &never_opened;
	struct request request = { op, open,
				   op_encoded_attr(emitter->reproducer->features, open,
						   op->kind == OP_MODIFY ? op : NULL),
				   "sizeof(struct perf_event_attr)" };
	const char *name = numbered(emitter, op->kind == OP_MODIFY ? "modified" : "attr", index);

	if (outgrows_header(&request.attr) || op_is_raw(open)) {
		say_blank(out);
		emit_wide_attr(emitter, &request, name, out);
		emit_raw_fields(open, name, out);
		return name;
	}

	/* The kernel corrects a size that it refuses, so such a struct serves only once. */
	const char *fields = fields_in_c(emitter, &request);
	for_each(earlier, &emitter->attrs)
		if (!open->attr.is.size && !strcmp(fields, earlier->initial))
			return earlier->name;
	*vector_add(&emitter->attrs) = (struct variable){ .name = name, .initial = fields };
	request.size = phrase(emitter, "sizeof(%s)", name);
	fields = fields_in_c(emitter, &request);
	say_blank(out);
	if (*fields && !strchr(fields + 1, '\n') && strlen(name) + strlen(fields) <= ONE_LINE_WIDTH)
		say(out, "\tstruct perf_event_attr %s = { %.*s };", name, (int)strlen(fields) - 4,
		    fields + strlen("\n\t\t"));
	else
		say(out, "\tstruct perf_event_attr %s = {%s\n\t};", name, fields);
	return name;
}
