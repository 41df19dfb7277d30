#include "fuzzer/profile/closing.h"

#include <stdlib.h>
#include <string.h>

#include "base/prose.h"
#include "fuzzer/profile/profile.h"
#include "program/omission.h"

const char *const heading_words[HEADINGS] = {
	[HEADING_NEW] = "new",
	[HEADING_BACK] = "back",
	[HEADING_FIXED] = "fixed",
	[HEADING_ALREADY_THERE] = "already there",
	[HEADING_NOT_CHECKED] = "not checked",
};

static bool has(const struct closing *closing, enum heading heading, const char *name)
{
	for_each(item, closing)
		if (item->heading == heading && strcmp(item->name, name) == 0)
			return true;
	return false;
}

/* Sorted, so that two commands that agree print the same. */
void closing_add(struct closing *closing, enum heading heading, const char *name,
		 const char *detail)
{
	size_t place = 0;

	if (has(closing, heading, name))
		return;
	for_each(item, closing)
		place += strcmp(item->name, name) < 0;
	vector_add(closing);
	memmove(closing->items + place + 1, closing->items + place,
		(closing->count - place - 1) * sizeof(*closing->items));
	closing->items[place] = (struct closing_item){ heading, format("%s", name),
						       detail ? format("%s", detail) : NULL };
}

void closing_add_symptom(struct closing *closing, enum heading heading,
			 const struct symptom *symptom, const struct features *profile)
{
	int bug = symptom_bug(symptom);
	AUTO(text) words = { 0 };

	if (bug == NONE) {
		/* The title of a difference names the oracle that it breaks. */
		if (!symptom_is_difference(symptom))
			text_add(&words, "%s: ", symptom_promise(symptom)->name);
		text_add(&words, "%s", symptom->title);
		closing_add(closing, heading, words.data, "");
	} else if (heading == HEADING_NEW) {
		bug_print_return(profile, known_bugs[bug], &words);
		closing_add(closing, HEADING_BACK, known_bugs[bug]->name, words.data);
	} else {
		closing_add(closing, heading, known_bugs[bug]->name, NULL);
	}
}

void closing_add_profile(struct closing *closing, const struct features *profile)
{
	const uint64_t aids = BIT(FEATURE_KCOV) | BIT(FEATURE_KCOV_COMPARISONS);

	if (!profile->release[0])
		return;
	for_each_bug(bug) {
		const char *name = known_bugs[bug]->name;
		enum bug_change change = kernel_profile_change(profile, bug);

		if (change == CHANGE_FIXED)
			closing_add(closing, HEADING_FIXED, name, NULL);
		else if (change == CHANGE_ALREADY_THERE)
			closing_add(closing, HEADING_ALREADY_THERE, name, NULL);
		else if (change == CHANGE_NOT_CHECKED &&
			 !has(closing, HEADING_ALREADY_THERE, name) &&
			 !has(closing, HEADING_FIXED, name))
			closing_add(closing, HEADING_NOT_CHECKED, name, NULL);
		else if (change == CHANGE_BACK)
			closing_add(
				closing, HEADING_NOT_CHECKED, name,
				"its witness says that it is back, but this run did not follow that up");
	}
	for_each_bit(omission, profile->host_omits)
		closing_add(closing, HEADING_NOT_CHECKED, omission_specs[omission].name, NULL);
	for_each_bit(feature, features_lacking(profile) & ~aids)
		closing_add(closing, HEADING_NOT_CHECKED, feature_specs[feature].name, NULL);
}

void closing_merge(struct closing *closing, const struct closing *more)
{
	for_each(item, more)
		closing_add(closing, item->heading, item->name, item->detail);
}

static void print_wrapped(struct text *words, size_t indent, struct text *out)
{
	AUTO(text) visible = { 0 };

	if (!words->length)
		return;
	for (char *at = words->data; (at = strpbrk(at, "\t\n"));)
		*at = ' ';
	prose_add_visible(&visible, words->data, words->length, ASCII_LINES);
	text_add(out, "  ");
	prose_add_wrapped(out, visible.data, indent);
	text_free(words);
}

/* A bug is not fixed for passing one of its tests, while another still shows it. */
bool closing_lists(const struct closing *closing, const struct closing_item *item)
{
	enum heading heading = item->heading;

	return !(heading == HEADING_FIXED && has(closing, HEADING_ALREADY_THERE, item->name) &&
		 !item->detail) &&
	       !(heading > HEADING_BACK && has(closing, HEADING_BACK, item->name));
}

static void print_heading(const struct closing *closing, enum heading heading, struct text *out)
{
	struct text names = { 0 }, line = { 0 };
	size_t count = 0;

	for_each(item, closing)
		count += item->heading == heading && closing_lists(closing, item);
	text_add(out, "%-13s %zu\n", heading_words[heading], count);
	for_each(item, closing) {
		if (item->heading != heading || !closing_lists(closing, item))
			continue;
		if (item->detail)
			text_add(&line, "%s%s%s", item->name, *item->detail ? ": " : "",
				 item->detail);
		else
			text_add(&names, "%s%s", names.length ? ", " : "", item->name);
		print_wrapped(&line, 4, out);
	}
	print_wrapped(&names, 2, out);
}

void closing_print(const struct closing *closing, struct text *out)
{
	for (enum heading heading = 0; heading < HEADINGS; heading++)
		print_heading(closing, heading, out);
}

void closing_free(struct closing *closing)
{
	for_each(item, closing) {
		free(item->name);
		free(item->detail);
	}
	free(closing->items);
	*closing = (struct closing){ 0 };
}
