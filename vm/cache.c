#include "vm/cache.h"

#include <stdlib.h>
#include <sysexits.h>

#include "base/embed.h"
#include "base/process.h"

EMBED(debian_cache_script, "scripts/debian-cache.sh");

char *cache_folder(void)
{
	const char *cache = getenv("PERFIDY_CACHE"), *caches = getenv("XDG_CACHE_HOME");

	if (cache && *cache)
		return format("%s", cache);
	return caches && *caches ? format("%s/perfidy", caches)
				 : format("%s/.cache/perfidy", getenv("HOME") ?: "");
}

char *cache_build(const char *const *arguments, const char *what, struct error *error)
{
	AUTO(command) command = { .arguments = arguments, .show_errors = true };

	if (!command_run(&command, error))
		return NULL;
	if (command.status == 0 && command.output.length > 1)
		return format("%.*s", (int)command.output.length - 1, command.output.data);
	error_set(error, command.status == EX_USAGE ? STATUS_BAD_INPUT : STATUS_NO_TARGET,
		  "cannot get the %s kernel", what);
	return NULL;
}

char *cache_fetch(const char *script, const char *first, const char *second, const char *what,
		  struct error *error)
{
	AUTO_FREE char *whole = format("%s%s", debian_cache_script, script);

	return cache_build(
		(const char *[]){ "/bin/sh", "-c", whole, "perfidy", first, second, NULL }, what,
		error);
}
