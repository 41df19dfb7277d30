#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_die(void *memory)
{
	if (memory)
		return memory;
	fputs("perfidy: out of memory\n", stderr);
	abort();
}

void *allocate(size_t size)
{
	return or_die(calloc(1, size ?: 1));
}

void *reallocate(void *memory, size_t size)
{
	return or_die(realloc(memory, size ?: 1));
}

void *duplicate(const void *memory, size_t size)
{
	void *copy = reallocate(NULL, size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *format_list(const char *pattern, va_list arguments)
{
	char *result;

	return or_die(vasprintf(&result, pattern, arguments) < 0 ? NULL : result);
}

char *format(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	char *result = format_list(pattern, arguments);
	va_end(arguments);
	return result;
}

void *vector_grow(void *items, size_t *count, size_t *capacity, size_t item_size)
{
	char *memory;

	memcpy(&memory, items, sizeof(memory));
	if (*count == *capacity) {
		*capacity = *capacity ? 2 * *capacity : 8;
		memory = reallocate(memory, *capacity * item_size);
		memcpy(items, &memory, sizeof(memory));
	}
	return memset(memory + (*count)++ * item_size, 0, item_size);
}

bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string), tail = strlen(suffix);

	return length >= tail && strcmp(string + length - tail, suffix) == 0;
}
