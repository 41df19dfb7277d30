#include "executor/holds.h"

#include "executor/arena.h"
#include "program/fragments/hold.h"

enum {
	STRIDE = 7919, /* a prime, so that a short-lived guest probes a little of every part */
	MOST_PROBES = 700,
	NEW_PROBES = 8,	  /* for each race that runs free, so that a guest's first is not slow */
	LONGEST_GAP = 64, /* symbols of kernel/events/ in a row that are not named for it */
};

/* Where tasks meet. With lockdep, mutex_lock() has another name. */
static const char *const locks[] = {
	"mutex_lock",	      "mutex_lock_nested",	"mutex_unlock", "_raw_spin_lock",
	"_raw_spin_lock_irq", "_raw_spin_lock_irqsave", "call_rcu",	"smp_call_function_single",
};

static int bpf_program;
static size_t next_to_probe;

/* Its place in this list, from 1, is a probe's cookie. */
static VECTOR(struct probe {
	char *function;
	int link;
}) probes;

/* Those of kernel/events/, and then the one that ends it. */
static VECTOR(struct function {
	char *name;
	long address;
}) functions;

bool holds_probe(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	long address = 0;
	char name[512];

	while (next_symbol(symbols, &address, name) && !starts_with(name, "_stext"))
		;
	if (symbols)
		fclose(symbols);
	bpf_program = address ? load_hold() : -1;
	if (bpf_program >= 0)
		reset_hold();
	return bpf_program >= 0;
}

/* The linker keeps a folder's code together, and no name tells where that begins. */
static void find_functions(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	size_t after_last = 0;
	bool is_found = false;
	long address;
	char name[512];

	while (next_symbol(symbols, &address, name)) {
		bool is_perfs = strstr(name, "perf_") || strstr(name, "breakpoint");

		if (starts_with(name, "__pfx_") || (!functions.count && !is_perfs))
			continue;
		*vector_add(&functions) = (struct function){ format("%s", name), address };
		is_found |= strcmp(name, "perf_event_init_task") == 0;
		after_last = is_perfs ? functions.count : after_last;
		if (functions.count - after_last < LONGEST_GAP)
			continue;
		while (functions.count > (is_found ? after_last + 1 : 0))
			free(functions.items[--functions.count].name);
		if (is_found)
			break;
	}
	fclose(symbols);
}

static const struct function *function_at(uint32_t address)
{
	for (size_t n = 0; n + 1 < functions.count; n++)
		if (address - (uint32_t)functions.items[n].address <
		    functions.items[n + 1].address - functions.items[n].address)
			return &functions.items[n];
	return NULL;
}

/* Its cookie, or 0 if it cannot be probed. */
static long probe_on(const char *function)
{
	for_each(probe, &probes)
		if (strcmp(probe->function, function) == 0)
			return probe->link < 0 ? 0 : probe - probes.items + 1;
	if (probes.count == MOST_PROBES)
		return 0;

	int link = add_probe(bpf_program, function, (long)probes.count + 1);
	*vector_add(&probes) = (struct probe){ format("%s", function), link };
	return link < 0 ? 0 : (long)probes.count;
}

void holds_close_probes(void)
{
	for_each(probe, &probes)
		close(probe->link);
}

/* A race whose place this kernel lacks runs free. */
void holds_prepare(const struct program *program)
{
	const struct op *op = program_hold(program);

	if (!op || bpf_program <= 0)
		return;
	if (!functions.count)
		find_functions();
	reset_hold();
	hold->caller = hold->caller_size = 0;
	if (!op->name[0]) {
		for_each_in_array(lock, locks)
			probe_on(*lock);
		for (int left = NEW_PROBES; left && next_to_probe + 1 < functions.count; left--)
			probe_on(functions.items[next_to_probe++ * STRIDE % (functions.count - 1)]
					 .name);
		return;
	}

	struct call_site place = call_site_of(op);
	hold->probe = probe_on(place.function);
	for (size_t n = 0; hold->probe && n + 1 < functions.count && !hold->caller; n++) {
		if (strcmp(functions.items[n].name, place.caller) != 0)
			continue;
		hold->caller = functions.items[n].address;
		hold->caller_size = functions.items[n + 1].address - hold->caller;
	}
}

static void yield_places(size_t index)
{
	AUTO(text) places = { 0 };

	for (long n = 1; n <= MIN(hold->call_count, NOTED_CALLS - 1); n++) {
		const struct function *caller = function_at(hold->calls[n][0]);
		size_t probe = hold->calls[n][1] - 1;

		if (!caller || probe >= probes.count || places.length > MAX_PLACES_SIZE - 2048)
			continue;
		text_add(&places, "%s/%s ", caller->name, probes.items[probe].function);
	}
	text_add(&places, "%*s", (int)(8 - places.length % 8), "");
	arena_yield(index, places.data, places.length);
}

void holds_finish(const struct program *program)
{
	const struct op *op = program_hold(program);

	if (!op || bpf_program <= 0)
		return;
	hold->task = -1;
	if (!arena_result((size_t)(op - program->items))->is_done)
		return;
	if (op->name[0])
		arena_yield((size_t)(op - program->items), (long[]){ hold->began, hold->ended },
			    2 * sizeof(long));
	else
		yield_places((size_t)(op - program->items));
}

void holds_attach(void)
{
	if (hold)
		munmap(hold, sizeof(*hold));
	map_hold(1);
}

void holds_begin(const struct op *op)
{
	if (hold)
		begin_hold(op->arg[HOLD_NTH]);
}

static const struct op *hold_in(const struct turn *race)
{
	return hold ? program_hold(&(struct program){ .items = arena->ops + race->first,
						      .count = race->end - race->first })
		    : NULL;
}

void holds_enter_race(const struct turn *race, int actor)
{
	if (hold_in(race) && hold_in(race)->actor != actor)
		await_hold();
}

void holds_leave_race(const struct turn *race)
{
	if (hold_in(race))
		end_hold();
}
