#include "vm/usable_time.h"

#include "vm/internal.h"

uint64_t guest_usable_time(struct guest *guest)
{
	return stopwatch_read(&guest->watch);
}
