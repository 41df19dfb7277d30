/* Hardware events by name: how libpfm4 encodes each, and how many of it the PMU holds. */
#pragma once

#include "base/text.h"
#include "program/attr.h"

enum {
	NAME_SIZE = 96,
	USER_ACCESS_BIT = 2, /* in config1: on arm64, the task may then read the counter itself */
};

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
/* The one name that means the same everywhere. */
#define CYCLES "cycles"
/* The test PMU's exact event. */
#define PULSES "pulses"
/* The lines of a survey: an entry, and a sentence about one of libpfm4's tables. */
#define CATALOG_KEY "event "
#define TABLE_KEY "table "

/* A list that only grows, at its head. Entries last as long as the process. */
struct catalog {
	char name[NAME_SIZE];
	bool is_encoded; /* libpfm4 knows the name */
	union event_attr attr;
	unsigned fits;	/* so many ran at once, on each CPU; 0 if it does not open */
	unsigned limit; /* more can never run at once */
	const struct catalog *next;
};

#define for_each_entry(entry, list)                                                                \
	for (const struct catalog *entry = (list); (entry); (entry) = (entry)->next)

const struct catalog *catalog_find(const struct catalog *catalog, const char *name);
void catalog_add(const struct catalog **catalog, const struct catalog *entry);

/* One line, which begins with CATALOG_KEY. */
void catalog_print_entry(const struct catalog *entry, struct text *out);
bool catalog_parse_entry(const struct catalog **catalog, const char *line);

/* Adds the encoding to what a program has set. */
void catalog_encode(const struct catalog *entry, union event_attr *attr);
