#include "replay/emit/ring.h"

#include <ctype.h>
#include <string.h>

#include "program/expect.h"
#include "replay/emit/names.h"
#include "replay/emit/text.h"

#define MOST_RING_VALUES 16 /* for a loop that can still be read */

const char *records_value_name(struct emitter *emitter, struct value value)
{
	const char *type = record_type_name(value.type) ?: "PERF_RECORD_OTHER";
	unsigned drain = emitter->steps[value.op].ordinal;
	struct text name = { 0 };

	type += strlen("PERF_RECORD_");
	if (drain)
		text_add(&name, "drain%u_", drain);
	if (value.kind == VALUE_FIELD)
		text_add(&name, "%s%u_%s", type, value.nth, value.name ?: "word");
	else if (value.kind == VALUE_RECORDS)
		text_add(&name, value.type == PERF_RECORD_SAMPLE ? "%ss" : "%s_records", type);
	else
		text_add(&name, "%s", value_specs[value.kind].variable);
	for (char *at = name.data; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)tolower(*at) : '_';
	return phrase_from(emitter, &name);
}

/* Of the last operation but for reads, which can tell nothing of the ring. */
static size_t last_index(const struct emitter *emitter)
{
	size_t index = emitter->program->count - 1;

	for (; index; index--) {
		const struct op *op = &emitter->program->items[index],
				*opener = emitter->steps[index].opener;

		if (op->kind != OP_READ || op->actor || !opener ||
		    opener->attr.is.read_format & PERF_FORMAT_LOST)
			break;
	}
	return index;
}

static const struct perf_attr *ring_attr(const struct emitter *emitter)
{
	return &emitter->steps[last_index(emitter)].opener->attr.is;
}

/* Such a claim is made only of a ring that is known not to have been lapped, or shown not to. */
static bool claims_only_framing(const struct emitter *emitter)
{
	return emitter->claims.count == 1 &&
	       claim_is_about(emitter->claims.items[0], VALUE_UNFRAMED);
}

/* The kernel cannot lap a reader that it waits for, and that has taken nothing yet. */
static bool never_wraps(const struct emitter *emitter)
{
	for_each(op, emitter->program)
		if (op->race ||
		    (op->attr.is.write_backward &&
		     (!claims_only_framing(emitter) || emitter->of_kind[OP_OPEN] > 1)) ||
		    (op->kind == OP_MMAP && op->arg[MMAP_READ_ONLY]))
			return false;
	return emitter->of_kind[OP_DRAIN] == 1;
}

static bool ends_with_drain_of_only_ring(const struct emitter *emitter)
{
	size_t index = last_index(emitter);
	const struct op *op = &emitter->program->items[index];
	const struct step *step = &emitter->steps[index];

	for_each(other, emitter->program)
		if (other->kind == OP_OPEN && other != step->opener &&
		    other->arg[ARG_EVENT] == op->arg[ARG_EVENT])
			return false;
	return op->kind == OP_DRAIN && op->actor == 0 && !op->signal && step->opener &&
	       emitter->of_kind[OP_MMAP] == 1 && !emitter->of_kind[OP_DUP] &&
	       emitter->trace->results[index].value != NOT_MAPPED;
}

/* The recording, if there is one, must agree: the bug may be in the samples' size. */
static bool was_filled_with_samples(const struct emitter *emitter, size_t size)
{
	size_t index = last_index(emitter);
	int64_t bytes, samples;

	return !value_evaluate(value_of(VALUE_BYTES, index), emitter->trace, &bytes) ||
	       !value_evaluate(records_of(index, PERF_RECORD_SAMPLE), emitter->trace, &samples) ||
	       bytes == samples * (int64_t)size;
}

/* Nothing can write a record of another type or size: no side band, LOST or THROTTLE. */
static bool holds_only_samples(const struct emitter *emitter)
{
	const struct perf_attr *attr = ring_attr(emitter);
	int64_t source = emitter->steps[last_index(emitter)].opener->arg[OPEN_SOURCE];
	size_t size = sample_size(attr, 1);

	if (attr->write_backward || emitter->of_kind[OP_SET_OUTPUT] || emitter->of_kind[OP_PAUSE] ||
	    emitter->of_kind[OP_SAMPLE_RATE] || emitter->open_flags)
		return false;
	if (attr->mmap || attr->mmap_data || attr->mmap2 || attr->comm || attr->task ||
	    attr->context_switch || attr->namespaces || attr->ksymbol || attr->bpf_event ||
	    attr->cgroup || attr->text_poke || attr->inherit_stat || attr->freq ||
	    attr->defer_output || attr->read_format & PERF_FORMAT_GROUP)
		return false;
	return (source == SOURCE_BREAKPOINT || source == SOURCE_PAGE_FAULTS ||
		source_is_tracing((enum source)source)) &&
	       size == sample_head_size(attr, 1) && was_filled_with_samples(emitter, size);
}

/* The sample's member at a byte offset, and its size. NULL if none begins there. */
static const char *sample_member(struct emitter *emitter, uint32_t offset, unsigned *size)
{
	const struct perf_attr *attr = ring_attr(emitter);
	uint32_t values = (uint32_t)record_offset(PERF_RECORD_SAMPLE, attr, PERF_SAMPLE_READ);

	for_each_in_array(field, sample_fields) {
		uint32_t start = (uint32_t)record_offset(PERF_RECORD_SAMPLE, attr, field->bit);

		*size = field->names[1] ? 4 : 8;
		if (start && start / 8 == offset / 8)
			return offset % *size ? NULL : field->names[offset != start];
	}
	*size = 8;
	if (!values || offset < values || offset >= sample_head_size(attr, 1) || offset % 8)
		return NULL;

	const char *name = read_word_name(emitter, last_index(emitter), (int)(offset - values) / 8);
	return strcmp(name, "id") == 0 ? "read_id" : name;
}

/* The premises keep the check from looking for a record that is not there. */
static bool presumes_record(const struct claim *claim, struct value field)
{
	for_each(premise, &claim->premises)
		if (premise->value.kind == VALUE_RECORDS && premise->value.type == field.type &&
		    premise->bound > field.nth &&
		    (premise->relation == IS_EQUAL || premise->relation == IS_AT_LEAST))
			return true;
	return false;
}

/* The plainest way of reading that gives this value. */
static enum ring_reading reading_for(struct emitter *emitter, const struct claim *claim,
				     struct value value, bool only_samples)
{
	bool is_of_sample = only_samples && value.type == PERF_RECORD_SAMPLE;
	unsigned size;

	if (value.kind == VALUE_RETURNED)
		return RING_IS_COPIED;
	if (value.kind <= VALUE_TID || (value.kind == VALUE_RECORDS && is_of_sample))
		return RING_IS_ARRAY;
	if (value.kind == VALUE_BYTES || value.kind == VALUE_LOST || value.kind == VALUE_UNFRAMED ||
	    (value.kind == VALUE_RECORDS && record_type_name(value.type)))
		return RING_IS_WALKED;
	if (value.kind != VALUE_FIELD || !value.size || value.offset < 0 ||
	    count_bits(value.size) != 1 || value.offset % value.size ||
	    !presumes_record(claim, value) || !record_type_name(value.type))
		return RING_IS_COPIED;
	if (is_of_sample && sample_member(emitter, (uint32_t)value.offset, &size) &&
	    size == value.size)
		return RING_IS_ARRAY;
	return RING_IS_WALKED;
}

/* Where no LOST record can appear, a claim about them only repeats the one about samples. */
static void drop_claims_about_lost(struct emitter *emitter)
{
	size_t kept = 0;
	bool counts_samples = false;

	for_each(claim, &emitter->claims)
		counts_samples |= claim_is_about(*claim, VALUE_RECORDS) &&
				  !claim_is_about(*claim, VALUE_LOST);
	for_each(claim, &emitter->claims)
		if (!counts_samples || !claim_is_about(*claim, VALUE_LOST) ||
		    strcmp((*claim)->oracle ?: "", EXPECT_ORACLE) == 0)
			emitter->claims.items[kept++] = *claim;
	emitter->claims.count = kept;
}

static const struct value *find_ring_value(const struct emitter *emitter, struct value value)
{
	for_each(known, &emitter->ring_values)
		if (known->kind == value.kind && known->type == value.type &&
		    known->nth == value.nth && known->offset == value.offset &&
		    known->size == value.size)
			return known;
	return NULL;
}

void plan_ring(struct emitter *emitter)
{
	if (!never_wraps(emitter) || emitter->first_open_call != SIZE_MAX)
		return;

	bool only_samples = ends_with_drain_of_only_ring(emitter) && holds_only_samples(emitter);
	enum ring_reading reading = only_samples ? RING_IS_ARRAY : RING_IS_WALKED;

	if (only_samples)
		drop_claims_about_lost(emitter);
	for_each(claim, &emitter->claims) {
		struct values values = values_of(*claim);

		for_each(value, &values) {
			enum ring_reading needed =
				reading_for(emitter, *claim, *value, only_samples);

			reading = MIN(reading, needed);
			if (value->kind > VALUE_TID &&
			    emitter->ring_values.count <= MOST_RING_VALUES &&
			    !find_ring_value(emitter, *value))
				*vector_add(&emitter->ring_values) = *value;
		}
	}
	if (reading == RING_IS_ARRAY || emitter->ring_values.count <= MOST_RING_VALUES)
		emitter->ring_reading = reading;
}

static const char *walked_variable(struct emitter *emitter, struct value value)
{
	const struct value *known = find_ring_value(emitter, value);
	const char *name = records_value_name(emitter, known ? *known : value);

	/* The members of a group have fields of the same name. */
	for (const struct value *other = emitter->ring_values.items; known && other < known;
	     other++)
		if (strcmp(records_value_name(emitter, *other), name) == 0)
			name = phrase(emitter, "%s_at_%d", name, value.offset);
	return shared_variable(emitter, "long", name);
}

const char *ring_value_in_c(struct emitter *emitter, struct value value)
{
	unsigned size;

	if (emitter->ring_reading == RING_IS_WALKED)
		return walked_variable(emitter, value);
	if (value.kind == VALUE_RECORDS)
		return records_value_name(emitter, value);
	return phrase(emitter, "%ssample[%u].%s", value.size == 4 ? "(long)" : "", value.nth,
		      sample_member(emitter, (uint32_t)value.offset, &size));
}

static void emit_sample_array(struct emitter *emitter, const char *ring, struct text *out)
{
	uint32_t end = (uint32_t)sample_size(ring_attr(emitter), 1);
	struct text members = { 0 };

	for (unsigned offset = 8, size, last_size = 0; offset < end; offset += size) {
		const char *name = sample_member(emitter, offset, &size);
		const char *joint = size == last_size ? "," : size == 4 ? "; __u32" : "; long";

		text_add(&members, "%s %s", joint, name);
		last_size = size;
	}
	say(out, "\tstruct sample { struct perf_event_header header%s; };",
	    phrase_from(emitter, &members));
	say(out, "\tstruct sample *sample = (void *)%s + %s->data_offset;", ring, ring);
}

/* A field comes before the count that says which record this is. */
static void emit_picking(struct emitter *emitter, size_t drain, const char *bytes, struct text *out)
{
	for_each(value, &emitter->ring_values) {
		if (value->kind != VALUE_UNFRAMED)
			continue;
		say(out, "\t\tif (!record->size || record->size %% 8 || record->size > %s - at) {",
		    bytes);
		say(out, "\t\t\t%s = %s - at;\n\t\t\tbreak;\n\t\t}",
		    walked_variable(emitter, *value), bytes);
	}
	for_each(value, &emitter->ring_values) {
		if (value->kind == VALUE_LOST)
			say(out,
			    "\t\tif (record->type == PERF_RECORD_LOST)\n\t\t\t%s += ((__u64 *)record)[2];",
			    walked_variable(emitter, *value));
		if (value->kind != VALUE_FIELD)
			continue;
		say(out, "\t\tif (record->type == %s && %s == %u)", record_type_name(value->type),
		    walked_variable(emitter, records_of(drain, value->type)), value->nth);
		say(out, "\t\t\t%s = ((__u%d *)record)[%d];", walked_variable(emitter, *value),
		    8 * value->size, value->offset / value->size);
	}
	for_each(value, &emitter->ring_values)
		if (value->kind == VALUE_RECORDS)
			say(out, "\t\t%s += record->type == %s;", walked_variable(emitter, *value),
			    record_type_name(value->type));
}

static void emit_walk(struct emitter *emitter, size_t drain, const char *ring, const char *head,
		      struct text *out)
{
	const struct op *opener = emitter->steps[drain].opener;
	bool is_last = drain == last_index(emitter),
	     is_backward = opener && opener->attr.is.write_backward;
	AUTO(text) picking = { 0 };

	if (is_last && !emitter->ring_values.count)
		return;

	const char *bytes = walked_variable(emitter, value_of(VALUE_BYTES, drain));
	say_blank(out);
	say(out, "\t%s = %s%s;", bytes, is_backward ? "-" : "", head);
	emit_picking(emitter, drain, bytes, &picking);
	if (picking.length) {
		say(out, "\tstruct perf_event_header *record;");
		say(out, "\tfor (long at = 0; at < %s; at += record->size ?: %s) {", bytes, bytes);
		say(out, "\t\trecord = (void *)%s + %s->data_offset + %s %% %s->data_size;", ring,
		    ring, is_backward ? phrase(emitter, "(at - %s)", bytes) : "at", ring);
		say(out, "%s\t}", picking.data);
	}
	if (!is_last && !is_backward)
		say(out, "\t__atomic_store_n(&%s->data_tail, %s, __ATOMIC_RELEASE);", ring, bytes);
}

void emit_ring_reading(struct emitter *emitter, size_t drain, const char *ring, struct text *out)
{
	const char *head =
		phrase(emitter, "__atomic_load_n(&%s->data_head, __ATOMIC_ACQUIRE)", ring);

	if (emitter->ring_reading == RING_IS_WALKED) {
		emit_walk(emitter, drain, ring, head, out);
		return;
	}
	say_blank(out);
	if (step_keeps(&emitter->steps[drain], VALUE_FIELD)) {
		emit_sample_array(emitter, ring, out);
		say(out, "\tlong samples = %s / sizeof(*sample);", head);
	} else if (emitter->ring_values.count) {
		say(out, "\tlong samples = %s / %zu; /* bytes each */", head,
		    sample_size(ring_attr(emitter), 1));
	}
}
