/* Macros and allocation. Running out of memory ends the process. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define SWAP(a, b)                                                                                 \
	({                                                                                         \
		__auto_type swapped = (a);                                                         \
		(a) = (b);                                                                         \
		(b) = swapped;                                                                     \
	})

/* As the kernel's __free(): released when it goes out of scope. json_auto_t is jansson's own. */
#define AUTO(type) __attribute__((cleanup(type##_free))) struct type
#define AUTO_FREE __attribute__((cleanup(free_pointer))) /* a pointer, or a vector's items */

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* A growing array; all zeroes is an empty one. */
#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

/* Appends a zeroed item and returns its address. Earlier addresses become invalid. */
#define vector_add(vector)                                                                         \
	((__typeof__((vector)->items))vector_grow(&(vector)->items, &(vector)->count,              \
						  &(vector)->capacity, sizeof(*(vector)->items)))

#define for_each(item, vector)                                                                     \
	for (__typeof__(*(vector)->items) *item = (vector)->items;                                 \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

#define for_each_in_array(item, array)                                                             \
	for (__typeof__(&(array)[0]) item = (array); (item) < (array) + ARRAY_SIZE(array); (item)++)

/* Over a copy of the string. Two separators in a row have an empty part between them. */
#define for_each_part(part, string, separators)                                                    \
	for (char *whole_ AUTO_FREE = format("%s", string), *rest_ = whole_, *part;                \
	     ((part) = strsep(&rest_, separators));)

#define for_each_bit(bit, mask)                                                                    \
	for (int bit = next_bit(mask, 0); (bit) < 64; (bit) = next_bit(mask, (bit) + 1))

/* The lowest set bit from `start` up, or 64. */
static inline int next_bit(uint64_t mask, int start)
{
	return start < 64 && mask >> start ? start + __builtin_ctzll(mask >> start) : 64;
}

static inline int count_bits(uint64_t mask)
{
	return __builtin_popcountll(mask);
}

/* Every bit of the key bears on the upper bits of the result. */
static inline uint32_t hash_of(uint64_t key)
{
	return (uint32_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

void *allocate(size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *reallocate(void *memory, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *memory, size_t size) __attribute__((returns_nonnull));
char *format(const char *pattern, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *format_list(const char *pattern, va_list arguments) __attribute__((returns_nonnull));
void *vector_grow(void *items, size_t *count, size_t *capacity, size_t item_size)
	__attribute__((returns_nonnull));

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
