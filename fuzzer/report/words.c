/* Notes, and numbers as people write them. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/report/report.h"

struct text *note_add(struct notes *notes, const char *label, const char *pattern, ...)
{
	struct note *note = vector_add(notes);
	va_list arguments;

	note->label = label;
	va_start(arguments, pattern);
	text_add_list(&note->words, pattern, arguments);
	va_end(arguments);
	return &note->words;
}

void notes_free(struct notes *notes)
{
	for_each(note, notes)
		text_free(&note->words);
	free(notes->items);
	*notes = (struct notes){ 0 };
}

struct phrase spell_count(uint64_t count)
{
	struct phrase phrase = { "" };
	char digits[24], *at = phrase.text;
	int size = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < size; i++) {
		if (i && (size - i) % 3 == 0)
			*at++ = ',';
		*at++ = digits[i];
	}
	return phrase;
}

struct phrase spell_times(uint64_t count)
{
	struct phrase phrase = { "once" };

	if (count != 1)
		snprintf(phrase.text, sizeof(phrase.text), "%.30s times", spell_count(count).text);
	return phrase;
}

struct phrase spell_roughly(double number)
{
	static const char *const units[] = { "", "k", "M", "G", "T" };
	struct phrase phrase;
	size_t unit = 0;

	for (; number >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		number /= 1000;
	snprintf(phrase.text, sizeof(phrase.text), "%.3g%s", number, units[unit]);
	return phrase;
}

struct phrase spell_duration(double seconds)
{
	uint64_t whole = (uint64_t)round(seconds);
	bool is_long = whole >= 3600;
	uint64_t large = is_long ? whole / 3600 : whole / 60;
	uint64_t small = is_long ? whole / 60 % 60 : whole % 60;
	const char *large_unit = is_long ? "h" : "min", *small_unit = is_long ? "min" : "s";
	struct phrase phrase;

	if (!large)
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " s", small);
	else if (!small)
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " %s", large, large_unit);
	else
		snprintf(phrase.text, sizeof(phrase.text), "%" PRIu64 " %s %u %s", large,
			 large_unit, (unsigned)small, small_unit);
	return phrase;
}

static int largest_first(const void *left, const void *right)
{
	const struct tallied *a = left, *b = right;

	return a->count == b->count ? strcmp(a->name, b->name) : a->count < b->count ? 1 : -1;
}

struct ranking report_ranking(const json_t *object)
{
	struct ranking ranking = { 0 };
	const char *name;
	json_t *count;

	json_object_foreach((json_t *)object, name, count)
		*vector_add(&ranking) = (struct tallied){ name, json_count(count) };
	if (ranking.count)
		qsort(ranking.items, ranking.count, sizeof(*ranking.items), largest_first);
	return ranking;
}
