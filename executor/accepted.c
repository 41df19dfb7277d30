#include "executor/accepted.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor/probe.h"

/* The kernel looks at group_fd after the flags and the struct, and before it asks a PMU. */
static bool passes_checks(union event_attr attr, uint64_t flags)
{
	attr.is.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, 0, 0, INT32_MAX, flags) < 0 && errno == EBADF;
}

/* Bits are given out in order, and some pass only in company: so this takes all up to the last. */
static uint64_t bits_of(const struct attr_field *field)
{
	for (uint64_t mask = UINT64_MAX >> (64 - field->width); mask; mask >>= 1) {
		union event_attr attr = { 0 };

		attr_set(&attr, field, (int64_t)(mask & ~(mask >> 1)));
		if (attr.is.branch_sample_type) {
			attr.is.sample_type = PERF_SAMPLE_BRANCH_STACK;
			attr.is.branch_sample_type |= PERF_SAMPLE_BRANCH_ANY;
		}
		if (passes_checks(attr, 0))
			return mask;
		attr.is.inherit = attr.is.remove_on_exec = 1; /* what others have depended on */
		if (passes_checks(attr, 0))
			return mask;
	}
	return 0;
}

static bool takes_open_flag(unsigned bit)
{
	return passes_checks((union event_attr){ 0 }, BIT(bit));
}

static bool takes_software_event(unsigned config)
{
	return opened(probe_open(PERF_TYPE_SOFTWARE, config));
}

static bool takes_ioctl(unsigned number)
{
	const unsigned long requests[] = {
		_IO('$', number),
		_IOR('$', number, uint32_t),
		_IOW('$', number, uint32_t),
		_IOWR('$', number, uint32_t),
		_IOR('$', number, uint64_t),
		_IOW('$', number, uint64_t),
		_IOWR('$', number, uint64_t),
	};
	int fd = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	bool is_taken = false;

	for_each_in_array(request, requests)
		is_taken |= fd >= 0 && (ioctl(fd, *request, 0) >= 0 || errno != ENOTTY);
	close(fd);
	return is_taken;
}

static void add_mask(const char *name, uint64_t mask, struct text *reply)
{
	text_add(reply, TAKES_KEY "%s %#" PRIx64 "\n", name, mask);
}

static uint64_t those_that(bool (*is_taken)(unsigned))
{
	uint64_t mask = 0;

	for (unsigned number = 0; number < 64; number++)
		mask |= is_taken(number) ? BIT(number) : 0;
	return mask;
}

void accepted_probe(struct text *reply)
{
	static const char *const fields[] = { "sample_type", "read_format",  "branch_sample_type",
					      "aux_action",  "__reserved_2", "__reserved_4" };

	add_mask("flags",
		 bits_of(&(struct attr_field){ .offset = 64 * ATTR_FLAGS_WORD, .width = 64 }),
		 reply);
	for_each_in_array(name, fields)
		add_mask(*name, bits_of(attr_field_named(*name)), reply);
	add_mask("open_flags", those_that(takes_open_flag), reply);
	add_mask("software_events", those_that(takes_software_event), reply);
	add_mask("ioctls", those_that(takes_ioctl), reply);
}
