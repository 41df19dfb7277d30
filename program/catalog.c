#include "program/catalog.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/lines.h"

const struct catalog *catalog_find(const struct catalog *catalog, const char *name)
{
	for_each_entry(entry, catalog)
		if (strcmp(entry->name, name) == 0)
			return entry;
	return NULL;
}

void catalog_add(const struct catalog **catalog, const struct catalog *entry)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static VECTOR(struct catalog *)
		kept; /* no list owns its tail; LeakSanitizer needs an owner */
	struct catalog *head = duplicate(entry, sizeof(*entry));

	head->next = *catalog;
	*catalog = head;
	pthread_mutex_lock(&lock);
	*vector_add(&kept) = head;
	pthread_mutex_unlock(&lock);
}

void catalog_print_entry(const struct catalog *entry, struct text *out)
{
	size_t words = ATTR_WORDS;

	while (words > 1 && !entry->attr.word[words - 1])
		words--;
	text_add(out, CATALOG_KEY "%s %u %u", entry->name, entry->fits, entry->limit);
	for (size_t word = 0; entry->is_encoded && word < words; word++)
		text_add(out, " %#" PRIx64, entry->attr.word[word]);
	text_add(out, "\n");
}

bool catalog_parse_entry(const struct catalog **catalog, const char *line)
{
	AUTO_FREE char *copy = format("%s", line + strlen(CATALOG_KEY));
	char *rest = copy;
	int64_t numbers[2 + ATTR_WORDS] = { 0 };
	struct catalog entry = { 0 };
	size_t count = 0;

	if (snprintf(entry.name, NAME_SIZE, "%s", next_word(&rest) ?: "") >= NAME_SIZE)
		return false;
	for (const char *word; (word = next_word(&rest));)
		if (count == ARRAY_SIZE(numbers) || !number_parse(word, &numbers[count++]))
			return false;
	if (count < 2)
		return false;
	entry.fits = (unsigned)numbers[0];
	entry.limit = (unsigned)numbers[1];
	entry.is_encoded = count > 2;
	memcpy(entry.attr.word, numbers + 2, sizeof(entry.attr.word));
	catalog_add(catalog, &entry);
	return true;
}

void catalog_encode(const struct catalog *entry, union event_attr *attr)
{
	/* No PMU has this type, so that a name that libpfm4 refuses does not open. */
	if (!entry || !entry->is_encoded)
		attr->is.type = INT32_MAX;
	for (size_t word = 0; entry && word < ATTR_WORDS; word++)
		attr->word[word] |= entry->attr.word[word];
}
