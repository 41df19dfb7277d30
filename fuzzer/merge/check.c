/* Whether campaigns can be added up, and which of them are there twice. */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/merge/merge.h"

static bool check_pair(const struct results *a, const struct results *b, struct error *error)
{
	static const struct {
		const char *path, *what;
	} traits[] = {
		{ "arch", "architectures" },
		{ "kernel", "kernels" },
		{ "kernel_hash", "kernel images" },
		{ "fault", "planted faults" },
		{ "append", "command lines" },
		{ "diff.arch", "second kernels" },
		{ "diff.kernel", "second kernels" },
		{ "diff.fault", "second kernels" },
		{ "diff.append", "second command lines" },
		{ "baseline.arch", "baselines" },
		{ "baseline.kernel", "baselines" },
		{ "baseline.kernel_hash", "baseline images" },
		{ "baseline.fault", "baselines" },
		{ "baseline.append", "baseline command lines" },
	};

	if (json_flag_at(a->summary, "host") != json_flag_at(b->summary, "host"))
		return bad_input(error,
				 "only one of %s and %s ran with --host: merge each kind apart",
				 a->folder, b->folder);
	for_each_in_array(trait, traits) {
		const char *first = json_string_at(a->summary, trait->path);
		const char *second = json_string_at(b->summary, trait->path);
		/* A kernel that never booted has no release, and a released summary lacks these. */
		bool is_unknown =
			(!*first || !*second) &&
			(ends_with(trait->path, "kernel") ||
			 (ends_with(trait->path, ".append") &&
			  !(json_at(a->summary, trait->path) && json_at(b->summary, trait->path))));

		if (strcmp(first, second) != 0 && !is_unknown)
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
	uint64_t of_a = json_array_size(a->sources), of_b = json_array_size(b->sources);

	if (of_a == of_b) {
		of_a = json_count_at(a->results.summary, "programs");
		of_b = json_count_at(b->results.summary, "programs");
	}
	return (of_a < of_b) - (of_a > of_b) ?: (a > b) - (a < b);
}

static size_t count_shared(const struct input *a, const struct input *b, struct text *example)
{
	size_t shared = 0;

	for_each_item(one, a->sources) {
		for_each_item(other, b->sources) {
			if (!sources_are_same(one, other))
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
	const char *twin = "";
	AUTO(text) example = { 0 };
	size_t shared = 0;

	for (size_t i = 0; i < place; i++) {
		shared += order[i]->is_repeat ? 0 : count_shared(input, order[i], &example);
		if (shared && !*twin)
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
	return input->is_repeat || !shared;
}

bool merge_check(struct merge *merge, struct error *error)
{
	AUTO_FREE VECTOR(struct input *) order = { 0 };

	for_each(input, &merge->inputs) {
		for_each(other, &order)
			if (!check_pair(&(*other)->results, &input->results, error))
				return false;
		*vector_add(&order) = input;
	}
	if (order.count)
		qsort((void *)order.items, order.count, sizeof(*order.items), fullest_first);
	for (size_t place = 0; place < order.count; place++)
		if (!check_repeat(merge, order.items, place, error))
			return false;
	return true;
}
