#include "base/intern.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *intern(const char *pattern, ...)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static void *tree;
	va_list arguments;

	va_start(arguments, pattern);
	char *string = format_list(pattern, arguments);
	va_end(arguments);

	pthread_mutex_lock(&lock);
	const char *const *node = (const char *const *)tsearch(string, &tree, compare);
	if (!node)
		abort();
	const char *kept = *node;
	pthread_mutex_unlock(&lock);

	if (kept != string)
		free(string);
	return kept;
}
