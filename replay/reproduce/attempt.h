/* One run of a candidate, and how often such runs show a failure. */
#pragma once

#include <pthread.h>

#include "replay/reproduce/flaky.h"

enum showing {
	SHOWING_NO,
	SHOWING_YES,
	SHOWING_GIVE_UP, /* interrupted, or there is nothing to run it on */
};

struct attempt {
	enum showing showing;
	/* The rest is for SHOWING_YES. */
	void *evidence;	 /* goes back to whoever made it */
	size_t end;	 /* what comes from here on ran after the failure; 0 if that is unknown */
	bool is_suspect; /* earlier runs may have had a part; the job's next follows none */
};

/* Roughly, in the time of plain operations. */
enum {
	RUN_COST = 20,
	FRESH_GUEST_COST = 500,
};

struct measuring {
	unsigned jobs;
	/* Called on several threads, each with its own `job`. */
	enum showing (*run)(void *context, unsigned job);
	/* Asked before each run, one call at a time. */
	bool (*is_enough)(void *context, struct rate so_far);
	void *context;

	/* These start as zeroes; `gave_up` comes back. */
	bool gave_up;
	struct rate rate;
	pthread_mutex_t lock;
};

struct rate rate_measure(struct measuring *how);
