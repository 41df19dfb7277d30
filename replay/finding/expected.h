/* The findings, bugs and lacks that the user knows of already: what --known names. */
#pragma once

#include "replay/reproduce/failure.h"

struct expected_finding {
	char *key;    /* or a crash's title; from a text file, also a finding's name */
	char *folder; /* the finding's, or NULL for a line of a text file */
};

/* All zeroes is none. */
struct expected {
	struct expected_finding *items;
	size_t count, capacity;
	struct bug_set bugs;
	uint64_t features; /* bits of enum feature: they need not work */
};

/*
 * Each path is a finding's folder, a folder of findings, a campaign, or a text file with a key, a
 * crash's title or a finding's name on each line. Where there is no such path, it is the name of a
 * known bug or of a feature. On failure nothing is left to free.
 */
bool expected_load(struct expected *expected, const char *const *paths, size_t count,
		   struct error *error);
bool expectation_matches(const struct expected_finding *expectation, const struct symptom *symptom);
bool expected_has(const struct expected *expected, const struct symptom *symptom);
void expected_free(struct expected *expected);
