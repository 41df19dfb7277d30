/* perf_event_attr, from strace's named fields or from syzkaller's unnamed ones. */
#include <stdlib.h>

#include "replay/import/term.h"

#define UNKNOWN_NAME "a field or a flag with an unknown name is left at 0"

static void set_named_field(struct builder *builder, union event_attr *attr,
			    const struct term *term)
{
	const struct attr_field *aux_action = attr_field_named("aux_action");
	const struct attr_field *field = attr_field_named(term->key);
	const struct symbol *aux_bit = symbol_named(aux_action->bits, term->key);

	/* What is reserved shrinks from one strace to the next. The flags are counted by
	 * themselves. */
	if (term->lowest_bit && term->lowest_bit < 64 * ATTR_WORDS)
		attr->word[term->lowest_bit / 64 ?: ATTR_FLAGS_WORD] |= (uint64_t)term->number
									<< term->lowest_bit % 64;
	else if (field)
		attr_set(attr, field, term->number);
	else if (aux_bit)
		attr_set(attr, aux_action, attr_get(attr, aux_action) | aux_bit->value);
	else
		call_changed(builder, UNKNOWN_NAME);
}

static bool read_named_fields(struct builder *builder, const struct term *list,
			      struct foreign_open *open)
{
	const struct term *type = term_field(list, "type", 0);

	if (type->kind != TERM_NUMBER || type->has_unknown_name ||
	    term_field(list, "config", 0)->has_unknown_name) {
		call_left_out(builder, UNREADABLE);
		return false;
	}
	open->is_abridged = true;
	open->lacks_period = is_named(term_at(list, 2)->key, "config") &&
			     term_at(list, 3)->kind == TERM_ELLIPSIS;
	for (const struct term *term = list->first; term; term = term->next) {
		if (term->has_unknown_name && is_named(term->key, "size")) {
			call_changed(builder,
				     "a size with an unknown name becomes the newest known one");
			open->attr.is.size = ATTR_NEWEST_SIZE;
			continue;
		}
		if (term->has_unknown_name)
			call_changed(builder, UNKNOWN_NAME);
		if (term->kind == TERM_ELLIPSIS && !open->is_abridged)
			call_changed(builder,
				     "the fields that are newer than this strace are left at 0");
		if (starts_with(term->key, "wakeup_"))
			open->is_abridged = false;
		if (term->number)
			set_named_field(builder, &open->attr, term);
	}
	return true;
}

/*
 * syzkaller has described the struct in five ways. Each is a list of widths in bits, where "NxW"
 * is N fields and "u" is the union of config1 and config2. Until March 2018 sample_stack_user was
 * too wide, so the kernel found the later fields in other places: as it does here.
 */
#define CONFIG_IN_BYTES "2x32 4x8 32 3x64 "
#define FLAGS_IN_BYTES "4x8 3x32 5x64 32 64 32 "
#define FIRST_FLAGS CONFIG_IN_BYTES "15x1 2 12x1 "

static const char layout_of_2015[] = "2x32 4x64 " FLAGS_IN_BYTES;
static const char layout_of_2016[] = CONFIG_IN_BYTES FLAGS_IN_BYTES "2x16 ";
static const char layout_of_2017[] = FIRST_FLAGS "35 2x32 u 3x64 32 64 32 2x16 ";
static const char layout_of_2018[] = FIRST_FLAGS "35 2x32 u 2x64 2x32 64 32 2x16 ";
/* syzkaller's own ends at sig_data. A description that goes on has to follow the kernel's. */
static const char layout_of_2021[] = FIRST_FLAGS "9x1 26 2x32 u 2x64 2x32 64 32 2x16 2x32 64 "
						 "2x64 4x16 2x32 2x64 ";

enum {
	FIELDS_OF_2015 = 21,
	FIELDS_OF_2016 = 27,
	UNION_BEFORE_2021 = 41,
	SIZE_BEFORE_2018 = 120,
};

/* Since 2018 the zeroes at the end are left out, so the number of fields may not tell. */
static const char *layout_of(const struct term *list)
{
	size_t count = term_count(list);
	const struct term *size = term_at(list, 1);
	bool is_early = size->number == SIZE_BEFORE_2018;

	if (is_early && (count == FIELDS_OF_2015 || count == FIELDS_OF_2016))
		return count == FIELDS_OF_2015 ? layout_of_2015 : layout_of_2016;
	if (count > UNION_BEFORE_2021 ? !*term_at(list, UNION_BEFORE_2021)->key
				      : size->has_unknown_name || size->number >= ATTR_USUAL_SIZE)
		return layout_of_2021;
	return is_early ? layout_of_2017 : layout_of_2018;
}

/* Returns the offset after the field. Whole integers are aligned, as in C. */
static unsigned put_bits(union event_attr *attr, unsigned offset, unsigned width, int64_t value)
{
	if (width % 8 == 0)
		offset = (offset + width - 1) / width * width;
	attr_set(attr, &(struct attr_field){ .offset = (uint16_t)offset, .width = (uint8_t)width },
		 value);
	return offset + width;
}

static unsigned put_union(union event_attr *attr, unsigned offset, const struct term *option)
{
	/* Its pointer would be a mere number to another type of event. */
	bool is_stray = is_named(option->key, "perf_bp") && attr->is.type != PERF_TYPE_BREAKPOINT;

	offset = put_bits(attr, offset, 64, is_stray ? 0 : term_at(option, 0)->number);
	return put_bits(attr, offset, 64, term_at(option, 1)->number);
}

static void read_unnamed_fields(struct builder *builder, const struct term *list,
				union event_attr *attr)
{
	const struct term *term = list->first;
	unsigned offset = 0;

	for (const char *at = layout_of(list); *at && term; at = strchr(at, ' ') + 1) {
		char *end;
		unsigned long first = strtoul(at, &end, 10), count = *end == 'x' ? first : 1;
		unsigned width = (unsigned)(*end == 'x' ? strtoul(end + 1, NULL, 10) : first);

		for (; count && term; count--, term = term->next)
			offset = width ? put_bits(attr, offset, width, term->number)
				       : put_union(attr, offset, term);
	}
	if (term)
		call_changed(builder, "the fields after the last known one are left at 0");
	if (term_at(list, 1)->has_unknown_name) /* AUTO */
		attr->is.size = MAX(ATTR_USUAL_SIZE, (offset + 63) / 64 * 8);
}

/* syzkaller may squash a struct into plain bytes, with resources in between. */
static void read_squashed(struct builder *builder, const struct term *list, union event_attr *attr)
{
	static const struct symbol resource_sizes[] = {
		{ "ANYRES8", NULL, 1 },	   { "ANYRES16", NULL, 2 },
		{ "ANYRES32", NULL, 4 },   { "ANYRES64", NULL, 8 },
		{ "ANYRESHEX", NULL, 18 }, { "ANYRESDEC", NULL, 20 },
		{ "ANYRESOCT", NULL, 23 }, { 0 },
	};
	size_t offset = 0;

	for (const struct term *part = list->first; part && offset < sizeof(*attr);
	     part = part->next) {
		const struct symbol *resource = symbol_named(resource_sizes, part->key);

		memcpy((char *)attr + offset, part->bytes, MIN(part->size, sizeof(*attr) - offset));
		offset += resource ? (size_t)resource->value
				   : part->size + MIN(part->zeroes, sizeof(*attr));
		if (part->kind != TERM_STRING)
			call_changed(builder, "a resource among the attributes is left at 0");
	}
}

bool attr_from_term(struct builder *builder, const struct term *term, enum dialect dialect,
		    struct foreign_open *open)
{
	if (term->kind != TERM_LIST) {
		call_left_out(
			builder,
			dialect == DIALECT_STRACE && !call_failed(builder)
				? "only the attributes' address is shown: use strace -v without -e raw"
				: "the trace lacks the attributes, or their pointer is bad");
		return false;
	}
	if (dialect == DIALECT_STRACE)
		return read_named_fields(builder, term, open);
	if (is_named(term->key, "ANY"))
		read_squashed(builder, term, &open->attr);
	else
		read_unnamed_fields(builder, term, &open->attr);
	return true;
}
