#include "base/intern.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *intern(const char *pattern, ...)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static void *tree;
	struct text text = { 0 };
	va_list arguments;

	va_start(arguments, pattern);
	text_add_list(&text, pattern, arguments);
	va_end(arguments);

	pthread_mutex_lock(&lock);
	const char *const *node = (const char *const *)tsearch(text.data, &tree, compare);
	if (!node)
		abort();
	const char *kept = *node;
	pthread_mutex_unlock(&lock);

	if (kept != text.data)
		text_free(&text);
	return kept;
}
