#include "fuzzer/ledger/ledger.h"

#include <stdlib.h>
#include <string.h>

enum {
	TRIAGE_PERCENT = 25,
	FREE_FOLDERS = 2, /* of one kind; each further one takes more failures than the last */
	THINNING = 8,
};

const char *const label_words[LABELS] = {
	[LABEL_NEW] = "new",	     [LABEL_ALREADY_THERE] = "already there",
	[LABEL_KNOWN] = "known",     [LABEL_FIXED] = "fixed",
	[LABEL_ALLOWED] = "allowed",
};

static struct ledger_key *find_key(const struct ledger *ledger, const char *key)
{
	for_each(known, &ledger->keys)
		if (strcmp(known->key, key) == 0)
			return known;
	return NULL;
}

static struct ledger_kind *find_kind(const struct ledger *ledger, const char *kind)
{
	for_each(known, &ledger->kinds)
		if (strcmp(known->kind, kind) == 0)
			return known;
	return NULL;
}

static struct entry *find_entry(const struct ledger *ledger, const char *key, bool is_confirmed)
{
	for_each(entry, &ledger->entries)
		if (strcmp(entry->symptom.key, key) == 0 && entry->is_confirmed == is_confirmed)
			return entry;
	return NULL;
}

static bool has_waited_enough(const struct ledger_kind *kind)
{
	uint64_t needed = 0;

	for (unsigned i = FREE_FOLDERS; i <= MIN(kind->folders, 20U); i++)
		needed = MAX(needed, 1U) * THINNING;
	return kind->passed_over >= needed;
}

/* Another bug may hide behind a known key, so a thinning sample is looked at all the same. */
static bool is_sample_due(const struct ledger *ledger, const struct ledger_key *key)
{
	const struct entry *entry = &ledger->entries.items[key->entry];

	return key->repeats >= key->next_sample &&
	       !(entry->symptom.is_crash && entry->is_confirmed);
}

static void count_untriaged(struct ledger *ledger, const struct symptom *seen)
{
	ledger->untriaged++;
	for_each(entry, &ledger->entries) {
		if (entry->is_confirmed && strcmp(entry->symptom.kind, seen->kind) == 0) {
			entry->alike++;
			return;
		}
	}
}

void ledger_readmit(struct ledger *ledger, const struct symptom *seen)
{
	struct ledger_kind *kind = find_kind(ledger, seen->kind);

	if (!kind) {
		kind = vector_add(&ledger->kinds);
		kind->kind = format("%s", seen->kind);
	}
	kind->in_triage++;
}

void ledger_put_off(struct ledger *ledger, const struct symptom *seen, uint64_t time_spent)
{
	ledger->triage_time += time_spent;
	find_kind(ledger, seen->kind)->in_triage--;
}

static bool has_time(const struct ledger *ledger, uint64_t work_time)
{
	return ledger->triage_time <= work_time / 100 * TRIAGE_PERCENT;
}

bool ledger_admit(struct ledger *ledger, const struct symptom *seen, uint64_t work_time)
{
	struct ledger_kind *kind = find_kind(ledger, seen->kind);
	struct ledger_key *key = find_key(ledger, seen->key);

	if (!kind) {
		ledger_readmit(ledger, seen);
		return true;
	}
	if (key)
		key->repeats++;

	bool is_hunted = ledger->hunted && strcmp(seen->kind, ledger->hunted) == 0;
	bool is_due = has_time(ledger, work_time) && has_waited_enough(kind) &&
		      (!key || is_sample_due(ledger, key));
	if (ledger->admits_all || (!kind->in_triage && (is_hunted || is_due))) {
		if (key)
			key->next_sample = key->repeats * THINNING;
		kind->in_triage++;
		kind->passed_over = 0;
		return true;
	}
	kind->passed_over++;
	if (key)
		ledger->entries.items[key->entry].duplicates++;
	else
		count_untriaged(ledger, seen);
	return false;
}

/* A failure that did not come back adds nothing to one with its key that did. */
static struct entry *entry_for(const struct ledger *ledger, const char *key, bool is_confirmed)
{
	const struct ledger_key *known = find_key(ledger, key);

	if (known && known->is_variant)
		return &ledger->entries.items[known->entry];
	return find_entry(ledger, key, true) ?: find_entry(ledger, key, is_confirmed);
}

static bool has_room(const struct ledger *ledger, bool is_confirmed)
{
	size_t unconfirmed = 0;

	for_each(entry, &ledger->entries)
		unconfirmed += !entry->is_confirmed;
	return is_confirmed || unconfirmed < MAX_UNCONFIRMED;
}

bool ledger_knows(const struct ledger *ledger, const struct symptom *minimized, bool is_confirmed)
{
	return entry_for(ledger, minimized->key, is_confirmed) || !has_room(ledger, is_confirmed);
}

static void remember(struct ledger *ledger, const char *key, const struct entry *entry)
{
	struct ledger_key *known = find_key(ledger, key);
	size_t index = (size_t)(entry - ledger->entries.items);

	if (!known)
		*vector_add(&ledger->keys) = (struct ledger_key){
			.key = format("%s", key),
			.entry = index,
			.next_sample = entry->is_confirmed ? THINNING : 1,
		};
	else if (!ledger->entries.items[known->entry].is_confirmed)
		known->entry = index;
}

struct entry *ledger_settle(struct ledger *ledger, const struct symptom *seen,
			    const struct symptom *minimized, bool is_confirmed, uint64_t time_spent)
{
	struct ledger_kind *kind = find_kind(ledger, seen->kind);
	struct entry *entry = entry_for(ledger, minimized->key, is_confirmed);
	bool is_new = !entry;

	ledger_put_off(ledger, seen, time_spent);
	kind->is_settled = true;
	if (is_new && !has_room(ledger, is_confirmed)) {
		ledger->untriaged++;
		return NULL;
	}
	if (is_new) {
		entry = vector_add(&ledger->entries);
		entry->symptom = *minimized;
		entry->is_confirmed = is_confirmed;
		kind->folders++;
	} else {
		entry->duplicates++;
	}
	remember(ledger, minimized->key, entry);
	remember(ledger, seen->key, entry);
	return is_new ? entry : NULL;
}

void ledger_settle_as_variant(struct ledger *ledger, const struct symptom *seen,
			      const struct symptom *minimized, size_t finding, uint64_t time_spent)
{
	remember(ledger, minimized->key, &ledger->entries.items[finding]);

	struct ledger_key *key = find_key(ledger, minimized->key);
	key->entry = finding;
	key->is_variant = true;
	find_kind(ledger, seen->kind)->folders++;
	ledger_settle(ledger, seen, minimized, true, time_spent);
}

int ledger_parent_of(const struct ledger *ledger, const struct symptom *minimized)
{
	const struct ledger_key *key = find_key(ledger, minimized->key);

	return key && key->is_variant ? (int)key->entry : NONE;
}

void ledger_adopt(struct ledger *ledger, const struct entry *entry)
{
	const struct symptom *symptom = &entry->symptom;

	if (entry->is_confirmed && ledger_parent_of(ledger, symptom) != NONE) {
		struct ledger_key *key = find_key(ledger, symptom->key);

		key->is_variant = false;
		key->entry = ledger->entries.count;
	}
	if (ledger_knows(ledger, symptom, entry->is_confirmed))
		return;
	ledger_readmit(ledger, symptom);

	struct entry *own = ledger_settle(ledger, symptom, symptom, entry->is_confirmed, 0);
	*own = *entry;
	own->name = format("%s", entry->name);
}

struct entry *ledger_take_unfinished(struct ledger *ledger, uint64_t work_time)
{
	for_each(entry, &ledger->entries) {
		if (!entry->is_confirmed || entry->is_minimized ||
		    entry->revisit == REVISIT_NEVER ||
		    (entry->revisit == REVISIT_IN_TURN && !has_time(ledger, work_time)))
			continue;
		entry->revisit = REVISIT_NEVER;
		return entry;
	}
	return NULL;
}

void ledger_restate(struct ledger *ledger, size_t index, const struct entry *better)
{
	struct entry *entry = &ledger->entries.items[index];
	struct ledger_key *former = find_key(ledger, entry->symptom.key);

	if (former && strcmp(former->key, better->symptom.key) != 0) {
		former->entry = index;
		former->is_variant = true;
	}
	entry->revisit = better->operations < entry->operations ? REVISIT_IN_TURN : REVISIT_NEVER;
	entry->symptom = better->symptom;
	entry->is_minimized = better->is_minimized;
	entry->is_private |= better->is_private;
	entry->operations = better->operations;
	entry->rate = better->rate;
	entry->reproducer_rate = better->reproducer_rate;
	remember(ledger, entry->symptom.key, entry);
}

void ledger_free(struct ledger *ledger)
{
	for_each(entry, &ledger->entries)
		free(entry->name);
	for_each(key, &ledger->keys)
		free(key->key);
	for_each(kind, &ledger->kinds)
		free(kind->kind);
	free(ledger->entries.items);
	free(ledger->keys.items);
	free(ledger->kinds.items);
}
