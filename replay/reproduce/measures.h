/* The numbers of a run that another kernel ought to give as well. The model says which. */
#pragma once

#include "oracles/checker.h"

enum topic {
	TOPIC_RESULTS,
	TOPIC_COUNTS,
	TOPIC_RECORDS,
	TOPIC_SIGNALS,
	TOPICS,
};

extern const char *const topic_names[TOPICS];

struct measure {
	enum topic topic;
	const char *subject; /* "the count"; of a result, the operation's name */
	uint32_t op;
	struct sum sum;
	int64_t ceiling; /* it and all above are alike, as descriptors are */
	struct premises premises;
	struct range forecast; /* equal where the model expects the same; no run is held to it */
	bool is_fixed;	       /* neither the scheduler nor the hardware has a say in it */
	char place[128];       /* for a key */
};

struct measures {
	struct measure *items; /* in the order of the program */
	size_t count, capacity;
};

/* The caller frees `items`. */
struct measures measures_of(const struct run_to_check *run);
/* The one that is about the same number, or NULL. */
const struct measure *measures_find(const struct measures *measures, const struct measure *like);
bool measures_expect_alike(const struct measure *a, const struct measure *b);
/* False if the run does not have it. */
bool measure_evaluate(const struct measure *measure, const struct trace *trace, int64_t *number);
