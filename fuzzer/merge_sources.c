/* Which campaigns go into a merge: whether they fit, and which are there twice or not at all. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/merge.h"

json_t *merge_sources_of(const struct results *results)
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

void describe_share(const json_t *campaign, const char *prefix, struct text *out)
{
	const json_t *seed = json_at(campaign, "seed");

	if (json_is_string(seed))
		text_add(out, "%sseed %s", prefix, json_string_value(seed));
	else if (json_is_integer(seed))
		text_add(out, "%sseed %lld", prefix, json_integer_value(seed));
	if (json_count_at(campaign, "shard.count"))
		text_add(out, ", shard %" PRIu64 "/%" PRIu64,
			 json_count_at(campaign, "shard.index"),
			 json_count_at(campaign, "shard.count"));
}

static bool agree(const json_t *a, const json_t *b, const char *path)
{
	return json_equal(json_at(a, path) ?: json_null(), json_at(b, path) ?: json_null());
}

static bool are_siblings(const json_t *a, const json_t *b)
{
	return agree(a, b, "seed") && agree(a, b, "shard.count") && agree(a, b, "only") &&
	       agree(a, b, "until") && agree(a, b, "engine");
}

/* They began with the same programs. */
static bool are_same(const json_t *a, const json_t *b)
{
	return are_siblings(a, b) && agree(a, b, "shard.index");
}

/* The least shard above `index` that one of its siblings is; past the last if there is none. */
static uint64_t next_shard(const json_t *sources, const json_t *sibling, uint64_t index)
{
	uint64_t next = json_count_at(sibling, "shard.count") + 1;

	for_each_item(source, sources) {
		uint64_t found = json_count_at(source, "shard.index");

		if (found > index && found < next && are_siblings(source, sibling))
			next = found;
	}
	return next;
}

static void note_missing(const json_t *sources, const json_t *sibling, struct notes *notes)
{
	uint64_t count = json_count_at(sibling, "shard.count"), missing = 0;
	struct text list = { 0 };

	for (uint64_t index = 0, next; index < count; index = next) {
		next = next_shard(sources, sibling, index);
		if (next > index + 1)
			text_add(&list, "%s%" PRIu64, missing ? ", " : "", index + 1);
		if (next > index + 2)
			text_add(&list, "-%" PRIu64, next - 1);
		missing += next - index - 1;
	}
	if (missing) {
		json_t *seed = json_pack("{s:O?}", "seed", json_at(sibling, "seed"));

		describe_share(seed, " with ",
			       note_add(notes, "missing", "shard%s %s of %" PRIu64, plural(missing),
					list.data, count));
		json_decref(seed);
	}
	text_free(&list);
}

static bool is_first_of_its_kind(const json_t *sources, size_t place)
{
	for (size_t earlier = 0; earlier < place; earlier++)
		if (are_siblings(json_array_get(sources, earlier), json_array_get(sources, place)))
			return false;
	return true;
}

void merge_note_gaps(const json_t *sources, struct notes *notes)
{
	for (size_t place = 0; place < json_array_size(sources); place++)
		if (is_first_of_its_kind(sources, place))
			note_missing(sources, json_array_get(sources, place), notes);
	for_each_item(source, sources) {
		const char *failure = json_string_at(source, "error");

		if (!*failure && json_is_true(json_at(source, "finished")))
			continue;

		struct text *words = note_add(notes, *failure ? "stopped" : "unfinished", "%s",
					      json_string_at(source, "folder"));
		describe_share(source, ", ", words);
		text_add(words, ", after %s%s%s",
			 spell_duration(json_seconds_at(source, "seconds")).text,
			 *failure ? ": " : "", failure);
	}
}

/* A campaign that never booted has no release, and an older one has no hash. */
static bool check_pair(const struct results *a, const struct results *b, struct error *error)
{
	static const struct {
		const char *path, *what;
		bool may_be_unknown;
	} traits[] = {
		{ "arch", "architectures", false },
		{ "kernel", "kernels", true },
		{ "kernel_hash", "kernel images", true },
		{ "fault", "planted faults", false },
		{ "append", "command lines", true },
		{ "diff.arch", "second kernels", false },
		{ "diff.kernel", "second kernels", true },
		{ "diff.fault", "second kernels", false },
		{ "baseline.arch", "baselines", false },
		{ "baseline.kernel", "baselines", true },
		{ "baseline.fault", "baselines", false },
	};

	if (json_is_true(json_at(a->summary, "host")) != json_is_true(json_at(b->summary, "host")))
		return bad_input(error,
				 "only one of %s and %s ran with --host: merge each kind apart",
				 a->folder, b->folder);
	for_each_in_array(trait, traits) {
		const char *first = json_string_at(a->summary, trait->path);
		const char *second = json_string_at(b->summary, trait->path);
		bool is_unknown =
			strcmp(trait->path, "append") == 0
				? !json_at(a->summary, "append") || !json_at(b->summary, "append")
				: !*first || !*second;

		if (strcmp(first, second) != 0 && !(trait->may_be_unknown && is_unknown))
			return bad_input(
				error,
				"%s and %s have different %s (%s and %s): merge each kind apart",
				a->folder, b->folder, trait->what, *first ? first : "none",
				*second ? second : "none");
	}
	return true;
}

/* So that of two copies, the one that holds more is counted. */
static int fullest_first(const void *left, const void *right)
{
	const struct input *a = *(struct input *const *)left, *b = *(struct input *const *)right;
	const uint64_t sizes[][2] = {
		{ json_array_size(a->sources), json_array_size(b->sources) },
		{ json_count_at(a->results.summary, "programs"),
		  json_count_at(b->results.summary, "programs") },
	};

	for_each_in_array(size, sizes)
		if ((*size)[0] != (*size)[1])
			return (*size)[0] < (*size)[1] ? 1 : -1;
	return (a > b) - (a < b);
}

static size_t count_shared(const struct input *a, const struct input *b, struct text *example)
{
	size_t shared = 0;

	for_each_item(one, a->sources) {
		for_each_item(other, b->sources) {
			if (!are_same(one, other))
				continue;
			if (!example->length)
				describe_share(one, "", example);
			shared++;
		}
	}
	return shared;
}

static bool check_repeat(struct merge *merge, struct input *const *order, size_t place,
			 struct error *error)
{
	struct input *input = order[place];
	const char *twin = NULL;
	struct text example = { 0 };
	size_t shared = 0;

	for (size_t i = 0; i < place; i++) {
		shared += order[i]->is_repeat ? 0 : count_shared(input, order[i], &example);
		if (shared && !twin)
			twin = order[i]->results.folder;
	}
	input->is_repeat = shared >= json_array_size(input->sources);
	if (input->is_repeat)
		note_add(&merge->remarks, "twice", "%s repeats %s (%s), so it is not counted again",
			 input->results.folder, twin, text_string(&example));
	else if (shared)
		error_set(
			error, STATUS_BAD_INPUT,
			"%s and %s both hold %s, which would be counted twice: merge the campaigns "
			"that they were made of",
			twin, input->results.folder, text_string(&example));
	text_free(&example);
	return input->is_repeat || !shared;
}

bool merge_check(struct merge *merge, struct error *error)
{
	VECTOR(struct input *) order = { 0 };
	bool fits = true;

	for_each(input, &merge->inputs) {
		*vector_add(&order) = input;
		for (const struct input *other = merge->inputs.items; fits && other < input;
		     other++)
			fits = check_pair(&other->results, &input->results, error);
	}
	if (order.count)
		qsort((void *)order.items, order.count, sizeof(*order.items), fullest_first);
	for (size_t place = 0; fits && place < order.count; place++)
		fits = check_repeat(merge, order.items, place, error);
	free((void *)order.items);
	return fits;
}
