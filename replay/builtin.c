#include "replay/builtin.h"

#include <pthread.h>
#include <string.h>

#include "base/embed.h"

EMBED(packed_corpus, CORPUS_PATH);

static struct builtins programs;

/* corpus/embed.mk packs them. */
static void unpack(void)
{
	static char *copy;
	char *rest = copy = duplicate(packed_corpus, EMBEDDED_SIZE(packed_corpus) + 1);

	strsep(&rest, "\f");
	for (char *entry; (entry = strsep(&rest, "\f"));) {
		const char *folder = strsep(&entry, "/");
		char *name = strsep(&entry, "\n");

		name[strlen(name) - strlen(".txt")] = '\0';
		*vector_add(&programs) = (struct builtin){ folder, name, entry };
	}
}

const struct builtins *builtin_programs(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, unpack);
	return &programs;
}

bool builtin_goes_by(const struct builtin *builtin, const char *name)
{
	const char *slash = name + strlen(builtin->folder);

	if (strcmp(name, builtin->name) == 0)
		return true;
	return starts_with(name, builtin->folder) &&
	       (!*slash || (*slash == '/' && (!slash[1] || strcmp(slash + 1, builtin->name) == 0)));
}

const struct builtin *builtin_named(const char *name)
{
	const struct builtin *found = NULL;

	for_each(builtin, builtin_programs())
		if (builtin_goes_by(builtin, name) && ends_with(name, builtin->name) &&
		    (!found || strcmp(builtin->folder, "known") == 0))
			found = builtin;
	return found;
}

bool builtin_parse(const char *folder, const char *name, struct program *program)
{
	AUTO(text) text = { 0 };
	struct error ignored; /* a unit test reads them all */

	for_each(builtin, builtin_programs())
		if (strcmp(builtin->folder, folder) == 0 && strcmp(builtin->name, name) == 0)
			text_add(&text, "%s", builtin->text);
	return text.length && program_parse(program, name, &text, &ignored);
}
