#pragma once

#include <pthread.h>

static inline void guard_release(pthread_mutex_t *const *lock)
{
	pthread_mutex_unlock(*lock);
}

/* As in the kernel: holds the lock to the end of the block. */
#define guard(lock)                                                                                \
	pthread_mutex_t *const guarded __attribute__((cleanup(guard_release), unused)) = (lock);   \
	pthread_mutex_lock(guarded)
