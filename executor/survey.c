#include "executor/survey.h"

#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "executor/counters.h"
#include "program/fragments/test_pmu.h"

/* As in <perfmon/pfmlib_perf_event.h>, which brings a perf_event_attr of its own. */
struct encoding_request {
	struct perf_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

static struct catalog encode(const char *name)
{
	struct catalog entry = { 0 };
	struct encoding_request request = { .attr = &entry.attr.is, .size = sizeof(request) };

	snprintf(entry.name, sizeof(entry.name), "%s", name);
	entry.is_encoded = pfm_initialize() == PFM_SUCCESS &&
			   pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
						     PFM_OS_PERF_EVENT, &request) == PFM_SUCCESS;

	/* These have sources of their own, which the model knows. */
	entry.is_encoded &= entry.attr.is.type != PERF_TYPE_SOFTWARE &&
			    entry.attr.is.type != PERF_TYPE_TRACEPOINT;
	if (!entry.is_encoded)
		entry.attr = (union event_attr){ 0 };
	entry.attr.is.size = 0;

	if (strcmp(name, PULSES) == 0 && counters_take_pulses()) {
		entry.is_encoded = true;
		entry.attr.is =
			(struct perf_attr){ .type = PERF_TYPE_RAW, .config = PULSES_CONFIG };
	}

	/* libpfm4 sets it unasked, and a program can ask. */
	entry.attr.is.exclude_guest &= strcasestr(name, ":mh") != NULL;
	return entry;
}

const struct catalog *survey_encode(const char *name)
{
	static const struct catalog *known;

	if (!catalog_find(known, name)) {
		struct catalog entry = encode(name);

		catalog_add(&known, &entry);
	}
	return catalog_find(known, name);
}

static bool report(const char *name, bool even_if_refused, struct text *reply)
{
	struct catalog entry = encode(name);

	if (entry.is_encoded)
		counters_measure(&entry);
	if (entry.is_encoded || even_if_refused)
		catalog_print_entry(&entry, reply);
	return entry.is_encoded;
}

struct listing {
	struct text *reply;
	struct text modifiers; /* of the present PMU, each between spaces */
	unsigned events, masks, turn;
};

/* The event as it is, and once more with the modifier whose turn it is. */
static bool list_name(struct listing *listing, const char *name, const char *const *modifiers,
		      unsigned count)
{
	char modified[NAME_SIZE];

	if (strlen(name) >= NAME_SIZE || !report(name, false, listing->reply))
		return false;
	if (count && snprintf(modified, sizeof(modified), "%s:%s=1", name,
			      modifiers[listing->turn++ % count]) < NAME_SIZE)
		report(modified, false, listing->reply);
	return true;
}

static void note_modifier(struct listing *listing, const char *name)
{
	AUTO_FREE char *word = format(" %s ", name);

	if (!strstr(text_string(&listing->modifiers), word))
		text_add(&listing->modifiers, "%s", word + (listing->modifiers.length > 0));
}

static void list_event(struct listing *listing, const char *pmu, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	AUTO_FREE VECTOR(const char *) masks = { 0 }, modifiers = { 0 };

	if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS || event.equiv)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &attr) != PFM_SUCCESS ||
		    attr.equiv)
			continue;
		if (attr.type == PFM_ATTR_UMASK)
			*vector_add(&masks) = attr.name;
		else if (attr.type == PFM_ATTR_MOD_BOOL || attr.type == PFM_ATTR_MOD_INTEGER)
			*vector_add(&modifiers) = attr.name;
	}

	unsigned listed = 0;
	for (size_t i = 0; i < MAX(masks.count, 1); i++) {
		AUTO_FREE char *name = format("%s::%s%s%s", pmu, event.name, masks.count ? ":" : "",
					      masks.count ? masks.items[i] : "");

		listed += list_name(listing, name, modifiers.items, (unsigned)modifiers.count);
	}
	listing->events += listed > 0;
	listing->masks += masks.count ? listed : 0;
	for_each(name, &modifiers)
		if (listed)
			note_modifier(listing, *name);
}

static void list_pmu(const pfm_pmu_info_t *pmu, struct text *reply)
{
	struct listing listing = { .reply = reply };

	for (int index = pmu->first_event; index != -1; index = pfm_get_event_next(index))
		list_event(&listing, pmu->name, index);
	if (listing.events)
		text_add(reply, TABLE_KEY "%s: %u events, %u unit masks; modifiers:%.*s\n",
			 pmu->name, listing.events, listing.masks,
			 MAX((int)listing.modifiers.length - 1, 0),
			 text_string(&listing.modifiers));
	text_free(&listing.modifiers);
}

void survey(const char *names, struct text *reply)
{
	AUTO_FREE char *words = format("%s", *names ? names : CYCLES);
	char *rest = words;

	for (const char *name; (name = next_word(&rest));)
		report(name, true, reply);
	if (!*names)
		report(PULSES, false, reply);
	for (pfm_pmu_t id = PFM_PMU_NONE; !*names && id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) == PFM_SUCCESS && pmu.is_present)
			list_pmu(&pmu, reply);
	}
}
