#include "generators/profile.h"

#include "program/omission.h"

enum {
	NOVEL_PERCENT = 25,
};

/* What any program may take up besides its theme. Each is left out of most. */
static const uint8_t side_habits[HABITS] = {
	[ON_OTHER_TASK] = 40,
	[ON_ONE_CPU] = 30,
	[ON_WHOLE_CPU] = 20,
	[IN_CGROUP] = 5,
	[IN_GROUP] = 50,
	[BESIDE_RING] = 15,
	[STARTS_DISABLED] = 50,
	[INHERITS] = 40,
	[REPORTS_SHARES] = 30,
	[HEEDS_EXEC] = 10,
	[EXCLUDES] = 15,
	[SAMPLES] = 40,
	[SAMPLES_COUNTS] = 70,
	[SAMPLES_ANYTHING] = 20,
	[USES_FREQUENCY] = 5,
	[NAMES_CLOCK] = 30,
	[TRAPS] = 8,
	[WANTS_SIDEBAND] = 8,
	[WANTS_WAKEUPS] = 25,
	[DEFERS_CALLCHAINS] = 20,
	[WRITES_BACKWARD] = 10,
	[SETS_RARE_FIELDS] = 40,
	[MAPS] = 50,
	[FILLS_RING] = 8,
	[USES_EPOLL] = 100,
	[CONFINES_CHILD] = 10,
	[SIGNALS] = 25,
	[HANDLES_SIGNALS] = 40,
	[READS_BY_BPF] = 20,
	[READS_COUNTER] = 50,
	[STARTS_CHILD_FIRST] = 60,
	[STARTS_HEIR] = 30,
	[KEEPS_DRAINING] = 30,
	[SPINS] = 30,
	[RACES] = 8,
	[AIMS_RACE] = 25,
	[INJECTS_FAULTS] = 5,
	[ERRS] = 12,
};

enum source source_draw(struct random *random, uint64_t sources)
{
	/* A probe takes as long to set up and tear down as several other programs take to run. */
	static const unsigned usual[SOURCES] = {
		[SOURCE_CPU_CLOCK] = 80,
		[SOURCE_TASK_CLOCK] = 100,
		[SOURCE_PAGE_FAULTS] = 30,
		[SOURCE_CONTEXT_SWITCHES] = 30,
		[SOURCE_CPU_MIGRATIONS] = 20,
		[SOURCE_MINOR_FAULTS] = 25,
		[SOURCE_MAJOR_FAULTS] = 8,
		[SOURCE_ALIGNMENT_FAULTS] = 8,
		[SOURCE_EMULATION_FAULTS] = 8,
		[SOURCE_DUMMY] = 50,
		[SOURCE_BPF_OUTPUT] = 8,
		[SOURCE_CGROUP_SWITCHES] = 12,
		[SOURCE_BREAKPOINT] = 300,
		[SOURCE_TRACEPOINT] = 160,
		[SOURCE_KPROBE] = 6,
		[SOURCE_UPROBE] = 12,
		[SOURCE_TEST_AUX] = 40,
		[SOURCE_HARDWARE] = 250,
		[SOURCE_PMU] = 12,
		[SOURCE_RAW] = 8,
	};
	unsigned weights[SOURCES] = { 0 };

	for_each_bit(source, sources)
		weights[source] = usual[source];
	return (enum source)random_weighted(random, weights, SOURCES);
}

/* Most often the exact one, or else cycles: they count on any PMU, and their name carries over to
 * any machine. */
const struct catalog *hardware_draw(struct random *random, const struct features *features)
{
	const struct catalog *drawn = catalog_find(features->catalog, CYCLES);
	const struct catalog *pulses = catalog_find(features->catalog, PULSES);
	uint64_t seen = 0;

	if (pulses && pulses->fits && random_percent(random, 65))
		return pulses;
	for_each_entry(entry, random_percent(random, 65) ? NULL : features->catalog)
		if (entry->fits && !random_below(random, ++seen))
			drawn = entry;
	return drawn;
}

static void plan_hardware(struct profile *profile, struct random *random,
			  const struct features *features)
{
	for_each_in_array(entry, profile->hardware)
		*entry = hardware_draw(random, features);
	if (!profile->hardware[0] || !random_percent(random, profile->habits[CROWDS_PMU]))
		return;

	/* Other sources join the groups, but hardware has to be the bulk. */
	profile->sources[SOURCE_HARDWARE] += 8;
	profile->first_events = profile->hardware[0]->fits + (unsigned)random_between(random, 0, 4);
	profile->most_events = profile->first_events + 2;
}

/* Where the areas ask for what the kernel lacks, the first theme stands in. */
static const struct theme *draw_theme(struct random *random, const struct features *features,
				      const struct areas *areas, uint64_t sources)
{
	AUTO_FREE unsigned *weights = allocate(theme_count * sizeof(*weights));

	for (size_t i = 0; i < theme_count; i++)
		if (!(themes[i].needs & ~features->offered) && themes[i].sources & sources &&
		    areas_want(areas, themes[i].topics))
			weights[i] = themes[i].weight;

	int drawn = random_weighted(random, weights, theme_count);
	return &themes[MAX(drawn, 0)];
}

static void take_up(struct profile *profile, const uint8_t *habits, const uint8_t *changes,
		    struct random *random, unsigned percent)
{
	for (int habit = 0; habit < HABITS; habit++)
		if (random_percent(random, percent))
			profile->habits[habit] = MAX(profile->habits[habit], habits[habit]);
	for (int kind = 0; kind < OP_KINDS; kind++)
		if (random_percent(random, percent))
			profile->changes[kind] += changes[kind];
}

/* Some habits come to nothing without an operation to go with them. */
static void complete(struct profile *profile, const struct features *features)
{
	unsigned *changes = profile->changes;

	if (profile->habits[INHERITS] && !changes[OP_FORK] && !changes[OP_THREAD])
		changes[OP_FORK] = changes[OP_THREAD] = 2;
	if (profile->habits[STARTS_DISABLED] || profile->habits[HEEDS_EXEC])
		changes[OP_ENABLE] = MAX(changes[OP_ENABLE], 3);
	if (changes[OP_STOP])
		changes[OP_CONTINUE] = MAX(changes[OP_CONTINUE], 3);

	/* A BPF map holds on to the events that it has read. */
	if (profile->habits[RELEASES_ALL])
		profile->habits[READS_BY_BPF] = 0;
	if (!offers(features, FEATURE_CGROUPS))
		profile->habits[IN_CGROUP] = 0;
	if (omits(features, OMIT_CPU_WIDE))
		profile->habits[ON_WHOLE_CPU] = 0;
	/* A kernel may take the flags and defer nothing, which is checked as well. */
	if (!(features->attr_flags &
	      (union event_attr){ .is.defer_output = 1 }.word[ATTR_FLAGS_WORD]))
		profile->habits[DEFERS_CALLCHAINS] = 0;
	if (!offers(features, FEATURE_NAMESPACES))
		profile->habits[CONFINES_CHILD] = 0;
	if (!offers(features, FEATURE_FAIL_NTH))
		profile->habits[INJECTS_FAULTS] = 0;
	if (!offers(features, FEATURE_OTHER_USERS))
		profile->habits[DROPS_PRIVILEGE] = 0;
}

struct profile profile_draw(struct random *random, const struct features *features,
			    const struct areas *areas)
{
	static const unsigned looks[] = { 0, 15, 35, 35, 60, 60, 100, 100 };
	static const unsigned side_shares[] = { 0, 10, 20, 20, 35, 60 };
	static const unsigned extra_events[] = { 0, 0, 0, 0, 1, 1, 2 };
	uint64_t sources = areas_sources(areas, features);
	const struct theme *theme = draw_theme(random, features, areas, sources);
	struct profile profile = { 0 };
	uint8_t side_changes[OP_KINDS];

	for (int kind = 0; kind < OP_KINDS; kind++)
		side_changes[kind] = op_specs[kind].weight;
	take_up(&profile, theme->habits, theme->changes, random, 100);
	take_up(&profile, side_habits, side_changes, random, random_item(random, side_shares));
	if (random_percent(random, 20)) {
		const struct theme *second = draw_theme(random, features, areas, sources);

		take_up(&profile, second->habits, second->changes, random, 75);
	}
	complete(&profile, features);

	for (uint64_t left = random_between(random, 1, 3); left; left--)
		profile.sources[source_draw(random, sources & theme->sources)]++;
	profile.aux_users = sources & (BIT(SOURCE_BREAKPOINT) | BIT(SOURCE_HARDWARE));
	profile.first_events = theme->least_events + random_item(random, extra_events);
	/* One event more, so that some are left to be judged. */
	profile.tries_novelties = features->novelties.count &&
				  areas_want(areas, "kernel,count.bystander") &&
				  random_percent(random, NOVEL_PERCENT);
	profile.first_events += profile.tries_novelties;
	profile.most_events = profile.first_events + 2;
	profile.looks = random_item(random, looks);
	profile.length = random_between(random, 6, random_percent(random, 5) ? 100 : 32);
	profile.prevents_swaps = random_percent(random, 75);
	if (profile.habits[AIMS_RACE] == 100) {
		profile.length /= 5; /* it will run again for each of its places */
		profile.prevents_swaps &= random_percent(random, 60);
	}
	if (profile.sources[SOURCE_HARDWARE])
		plan_hardware(&profile, random, features);
	return profile;
}
