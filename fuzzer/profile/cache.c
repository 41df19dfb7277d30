#include "fuzzer/profile/cache.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "replay/json/paths.h"
#include "vm/boot.h"
#include "vm/cache.h"
#include "vm/qemu_program.h"

#define LARGEST_FILE ((size_t)1 << 30)

enum {
	CACHE_VERSION = 1
};

static const char *const testimony_words[] = {
	[TESTIMONY_NONE] = "untold",
	[TESTIMONY_SHOWN] = "shown",
	[TESTIMONY_NOT_SHOWN] = "not shown",
};

static bool add_hash(const char *path, struct text *out)
{
	AUTO(text) bytes = { 0 };
	struct error ignored;
	bool is_read = file_read(path, LARGEST_FILE, &bytes, &ignored);

	text_add(out, "%" PRIx64 "\n", hash_bytes(text_string(&bytes), bytes.length));
	return is_read;
}

/* There are thousands, so they share their kernel's profile, and add nothing to it. */
static bool has_mutant(const struct target *target)
{
	return target->fault && !target->fault[strspn(target->fault, "0123456789abcdef,")];
}

/* This program holds the records, their witnesses, the model and the executor. */
static uint64_t key_of(const struct target *target)
{
	struct error ignored;
	const struct arch *arch = arch_named(target->arch, &ignored);
	AUTO(text) all = { 0 };
	const struct emulator *emulator = emulator_for(target->qemu, arch);
	bool is_known = add_hash(target->image, &all) && add_hash("/proc/self/exe", &all) &&
			emulator->version;

	text_add(&all, "%s%s", emulator->version ?: "", emulator_accel(emulator));
	text_add(&all, "%s\n%s\n%s\n%d", has_mutant(target) ? "none" : target->fault ?: "", target->append, target->qemu ?: "",
		 guests_use_kvm(arch));
	text_add(&all, "%s", settings_name(target->is_untuned));
	return is_known ? hash_string(all.data) : 0;
}

static json_t *to_json(const struct testimonies *testimonies)
{
	json_t *bugs = json_object();
	uint64_t checksum = testimonies->key;

	for_each_bug(bug) {
		field_put(bugs, known_bugs[bug]->name,
			  field_string(testimony_words[testimonies->of[bug]]));
		checksum = checksum * 31 + testimonies->of[bug];
	}
	return json_pack("{s:i, s:o, s:o}", "version", CACHE_VERSION, "bugs", bugs, "checksum",
			 json_sprintf("%" PRIx64, checksum));
}

static char *path_of(uint64_t key)
{
	AUTO_FREE char *cache = cache_folder();

	return format("%s/profiles/%016" PRIx64 ".json", cache, key);
}

struct testimonies testimonies_recall(const struct target *target)
{
	struct testimonies none = { .key = key_of(target) }, read = none;
	AUTO_FREE char *path = path_of(read.key);
	json_auto_t *stored = json_load_file(path, 0, NULL);

	for_each_bug(bug)
		for (size_t word = 0; word < ARRAY_SIZE(testimony_words); word++)
			if (json_says(json_at(stored, "bugs"), known_bugs[bug]->name,
				      testimony_words[word]))
				read.of[bug] = (enum testimony)word;

	json_auto_t *again = to_json(&read);
	struct testimonies recalled = json_equal(stored, again) ? read : none;

	recalled.key = has_mutant(target) ? 0 : recalled.key;
	return recalled;
}

void testimonies_remember(const struct testimonies *testimonies)
{
	AUTO_FREE char *path = path_of(testimonies->key);
	char *name = strrchr(path, '/');
	AUTO(text) text = { 0 };
	struct error ignored;

	*name++ = '\0';
	field_print(to_json(testimonies), false, &text);
	if (testimonies->key)
		save_text(path, name, &text, &ignored);
}
