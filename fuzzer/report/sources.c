#include "fuzzer/report/sources.h"

#include <inttypes.h>

json_t *sources_of(const struct results *results)
{
	static const char *const kept[] = { "seed",	"shard", "only",    "until",
					    "finished", "error", "seconds", "programs" };
	json_t *earlier = json_at(results->summary, "merged.sources");

	if (json_array_size(earlier))
		return json_incref(earlier);

	json_t *source = json_object();
	field_put(source, "folder", field_string(results->folder));
	for_each_in_array(key, kept)
		json_object_set(source, *key, json_at(results->summary, *key) ?: json_null());
	field_put(source, "engine",
		  field_string(json_string_at(results->summary, "feedback.engine")));
	field_put(source, "new", field_number(results_count(results, STANDING_NEW)));
	return json_pack("[o]", source);
}

static void describe_seed(const json_t *campaign, const char *prefix, struct text *out)
{
	const json_t *seed = json_at(campaign, "seed");

	if (json_is_string(seed))
		text_add(out, "%sseed %s", prefix, json_string_value(seed));
	else if (json_is_integer(seed))
		text_add(out, "%sseed %lld", prefix, json_integer_value(seed));
}

void describe_share(const json_t *campaign, const char *prefix, struct text *out)
{
	describe_seed(campaign, prefix, out);
	if (json_count_at(campaign, "shard.count"))
		text_add(out, ", shard %" PRIu64 "/%" PRIu64,
			 json_count_at(campaign, "shard.index"),
			 json_count_at(campaign, "shard.count"));
}

static bool agree(const json_t *a, const json_t *b, const char *path)
{
	return json_equal(json_at(a, path) ?: json_null(), json_at(b, path) ?: json_null());
}

static bool are_alike(const json_t *a, const json_t *b)
{
	return agree(a, b, "shard.count") && agree(a, b, "only") && agree(a, b, "until") &&
	       agree(a, b, "engine");
}

bool sources_are_same(const json_t *a, const json_t *b)
{
	return are_alike(a, b) && agree(a, b, "seed") && agree(a, b, "shard.index");
}

/* The shards that belong with one. */
struct family {
	const json_t *sources, *first;
	bool goes_by_seed;
};

/* Shards without --seed each draw their own, so it parts families only if an index recurs. */
static struct family family_of(const json_t *sources, const json_t *first)
{
	struct family family = { sources, first, false };

	for_each_item(one, sources)
		for_each_item(other, sources)
			family.goes_by_seed |= one != other && agree(one, other, "shard.index") &&
					       are_alike(one, first) && are_alike(other, first);
	return family;
}

static bool is_member(const struct family *family, const json_t *source)
{
	return are_alike(source, family->first) &&
	       (!family->goes_by_seed || agree(source, family->first, "seed"));
}

/* The least shard above `index` that is there; past the last if there is none. */
static uint64_t next_shard(const struct family *family, uint64_t index)
{
	uint64_t next = json_count_at(family->first, "shard.count") + 1;

	for_each_item(source, family->sources) {
		uint64_t found = json_count_at(source, "shard.index");

		if (found > index && found < next && is_member(family, source))
			next = found;
	}
	return next;
}

static void note_missing(const struct family *family, struct notes *notes)
{
	uint64_t count = json_count_at(family->first, "shard.count"), missing = 0;
	AUTO(text) list = { 0 };

	for (uint64_t index = 0, next; index < count; index = next) {
		next = next_shard(family, index);
		if (next > index + 1)
			text_add(&list, "%s%" PRIu64, missing ? ", " : "", index + 1);
		if (next > index + 2)
			text_add(&list, "-%" PRIu64, next - 1);
		missing += next - index - 1;
	}
	text_add(&list, " of %" PRIu64, count);
	if (family->goes_by_seed)
		describe_seed(family->first, " with ", &list);
	if (missing)
		note_add(notes, "missing", "shard%s %s", plural(missing), list.data);
}

void sources_note_gaps(const json_t *sources, struct notes *notes)
{
	AUTO_FREE VECTOR(struct family) families = { 0 };

	for_each_item(source, sources) {
		bool is_placed = !json_count_at(source, "shard.count");

		for_each(family, &families)
			is_placed |= is_member(family, source);
		if (!is_placed)
			*vector_add(&families) = family_of(sources, source);
	}
	for_each(family, &families)
		note_missing(family, notes);
	for_each_item(source, sources) {
		const char *failure = json_string_at(source, "error");

		if (!*failure && json_flag_at(source, "finished"))
			continue;

		struct text *words = note_add(notes, *failure ? "stopped" : "unfinished", "%s",
					      json_string_at(source, "folder"));
		describe_share(source, ", ", words);
		text_add(words, ", after %s%s%s",
			 spell_duration(json_seconds_at(source, "seconds")).text,
			 *failure ? ": " : "", failure);
	}
}
