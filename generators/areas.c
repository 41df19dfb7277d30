#include "generators/areas.h"

#include <string.h>

#include "oracles/verdict.h"
#include "program/expect.h"

/* The oracles whose name or prefix is the first `length` bytes of `word`. */
static uint64_t topics_named(const char *word, size_t length)
{
	uint64_t topics = 0;

	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const char *name = oracle_promise(oracle)->name;

		if (!strncmp(name, word, length) && (name[length] == '\0' || name[length] == '.') &&
		    strcmp(name, EXPECT_ORACLE) != 0)
			topics |= BIT(oracle);
	}
	return topics;
}

/* "pmu" is a prefix of oracles here. */
static const char *area_of(const struct symbol *source)
{
	return source->value == SOURCE_PMU ? "sysfs" : source->word;
}

static uint64_t sources_named(const char *word)
{
	for (const struct symbol *source = source_choices; source->word; source++)
		if (!strcmp(word, area_of(source)))
			return BIT(source->value);
	return strcmp(word, "software") ? 0 : SOFTWARE_SOURCES;
}

static void list_every_choice(struct text *out)
{
	text_add(out, "choose an oracle, a prefix of oracles (");
	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const char *name = oracle_promise(oracle)->name;
		size_t length = strcspn(name, ".");

		if (oracle == next_bit(topics_named(name, length), 0))
			text_add(out, "%s%.*s", oracle ? ", " : "", (int)length, name);
	}
	text_add(out, ") or an event source (software");
	for (const struct symbol *source = source_choices; source->word; source++)
		text_add(out, ", %s", area_of(source));
	text_add(out, ")");
}

static void explain_unknown(const char *word, struct error *error)
{
	uint64_t relatives = topics_named(word, strcspn(word, "."));
	AUTO(text) message = { 0 };

	text_add(&message, "unknown %s \"", relatives ? "oracle" : "area");
	text_add_plain(&message, word);
	text_truncate(&message, MIN(message.length, 100));
	text_add(&message, "\": ");
	if (!relatives)
		list_every_choice(&message);
	for_each_bit(i, relatives)
		text_add(&message, "%s%s", i == next_bit(relatives, 0) ? "choose from " : ", ",
			 oracle_promise(i)->name);
	error_set(error, STATUS_BAD_INPUT, "--only: %s", text_string(&message));
}

bool areas_parse(struct areas *areas, const char *list, struct error *error)
{
	*areas = (struct areas){ 0 };
	for_each_part(word, list, ",") {
		uint64_t topics = topics_named(word, strlen(word)), sources = sources_named(word);

		if (!topics && !sources) {
			explain_unknown(word, error);
			return false;
		}
		areas->topics |= topics;
		areas->sources |= sources;
	}
	return true;
}

bool areas_want(const struct areas *areas, const char *topics)
{
	if (!areas->topics)
		return true;
	for_each_part(topic, topics, ",")
		if (topics_named(topic, strlen(topic)) & areas->topics)
			return true;
	return false;
}

static bool is_offered(const struct features *features, enum source source)
{
	struct op open = op_new(OP_OPEN, 0);

	open.arg[OPEN_SOURCE] = source;
	if (source_is_software(source))
		return features->software_events & BIT(source);
	if (source == SOURCE_PMU)
		return features->pmus[0];
	return !(op_needs(&open) & ~features->offered);
}

uint64_t areas_offered_sources(const struct areas *areas, const struct features *features)
{
	uint64_t sources = 0;

	for_each_bit(source, areas->sources ?: BIT(SOURCES) - 1)
		sources |= is_offered(features, (enum source)source) ? BIT(source) : 0;
	return sources;
}

uint64_t areas_sources(const struct areas *areas, const struct features *features)
{
	return areas_offered_sources(areas, features) ?: BIT(SOURCE_DUMMY);
}
