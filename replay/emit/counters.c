#include "replay/emit/counters.h"

#include <inttypes.h>

#include "replay/emit/text.h"

enum {
	FIT_ANYWHERE = 2
};

/* Enough counters for all its events, or else just as many as there were. */
static void emit_room(struct emitter *emitter, struct text *out)
{
	const struct catalog *scarcest = NULL;
	unsigned opens = 0;

	for_each(op, emitter->program) {
		const struct catalog *entry =
			catalog_find(emitter->reproducer->features->catalog, op->name);

		if (op->kind != OP_OPEN || op->arg[OPEN_SOURCE] != SOURCE_HARDWARE || !entry ||
		    entry->fits <= FIT_ANYWHERE)
			continue;
		opens++;
		if (!scarcest || entry->fits < scarcest->fits)
			scarcest = entry;
	}
	if (opens <= FIT_ANYWHERE)
		return;

	bool all_fit = opens <= scarcest->fits;
	unsigned needed = MIN(opens, scarcest->fits);
	say(out,
	    "\tif (counters_at_once((struct perf_event_attr){ .type = %u, .config = %#" PRIx64
	    " }) %s %u)",
	    scarcest->attr.is.type, (uint64_t)scarcest->attr.is.config,
	    all_fit ? "<" : "!=", needed);
	say(out, "\t\terrx(4, \"cannot tell: this needs %s %u free counters\");",
	    all_fit ? "at least" : "exactly", needed);
}

void emit_counter_needs(struct emitter *emitter, struct text *out)
{
	if (emitter->reproducer->is_crash)
		return;
	emit_room(emitter, out);
	if (emitter->of_kind[OP_USER_READ])
		say(out, "\tif (read_number(\"/proc/sys/kernel/perf_user_access\", \"\") == 0)\n"
			 "\t\terrx(4, \"cannot tell: this needs kernel.perf_user_access=1\");");
}

void emit_page_needs(struct emitter *emitter, const char *ring, const char *indent,
		     struct text *out)
{
	bool needs_time = offers(emitter->reproducer->features, FEATURE_USER_TIME);

	say(out, "%smust(%s->cap_user_rdpmc%s ? 0 : -1);", indent, ring,
	    needs_time ? phrase(emitter, " && %s->cap_user_time", ring) : "");
}
