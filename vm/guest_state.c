#include "vm/guest_state.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "vm/host.h"

#define LONGEST_SLEEP (20 * MILLISECOND)
/* The executor rings no bell while it has more to do. */
#define SLEEP_FOR_EACH_QUEUED (MILLISECOND / 2)
#define QUOTED_LINES 8

bool guest_launch(struct guest *guest, const struct target *target, const struct snapshot *snapshot,
		  struct error *error)
{
	guest->qemu = qemu_start(target, guest->arch, guest->uses_kvm, snapshot, error);
	if (!guest->qemu)
		return false;
	guest->link = link_attach(guest->qemu->link_memory, LINK_HOST);
	guest->watch = stopwatch_new(process_id(guest->qemu->process));
	return true;
}

void guest_reset(struct guest *guest)
{
	if (guest->qemu && guest->is_host)
		host_dismiss(guest->qemu->process, &guest->qemu->console_input);
	if (guest->qemu)
		qemu_stop(guest->qemu);
	link_detach(&guest->link);
	text_free(&guest->backlog.bytes);
	text_free(&guest->greeting);
	text_free(&guest->coverage);
	text_free(&guest->console.text);
	text_free(&guest->loss);
	*guest = (struct guest){ .arch = guest->arch, .is_host = guest->is_host };
}

void guest_listen(struct guest *guest, uint64_t timeout)
{
	struct pollfd console = { .fd = guest->qemu->console_output, .events = POLLIN };
	struct timespec limit = clock_timespec(timeout);
	char block[16384];
	ssize_t size = sizeof(block);

	if (guest->has_ended || ppoll(&console, 1, &limit, NULL) <= 0)
		return;
	while (size == sizeof(block) && (size = read(console.fd, block, sizeof(block))) > 0)
		console_add(&guest->console, block, (size_t)size);
	guest->has_ended = size == 0;
}

void guest_await_message(struct guest *guest)
{
	uint64_t received = guest->console.received;
	uint64_t sleep = MIN(guest->unanswered * SLEEP_FOR_EACH_QUEUED, LONGEST_SLEEP);

	/* The rest of a request waits for room in the link. */
	if (guest->backlog.bytes.length)
		sleep = MILLISECOND;
	else if (guest->unanswered <= 1)
		sleep = LONGEST_SLEEP;
	link_want_bell(&guest->link, true);
	if (!link_has_message(&guest->link))
		guest_listen(guest, sleep);
	link_want_bell(&guest->link, false);
	/* Text comes a byte at a time, and waking for each would slow QEMU down. */
	if (guest->console.received != received && !link_has_message(&guest->link))
		clock_sleep(2 * MILLISECOND);
}

void guest_explain(const struct guest *guest, const char *reason, struct text *text)
{
	const char *console = text_string(&guest->console.text);
	const char *farewell = strstr(console, "\n" LINK_FAREWELL);

	if (farewell) {
		farewell += strlen("\n" LINK_FAREWELL);
		text_add_bytes(text, farewell, strcspn(farewell, "\n"));
		return;
	}

	const char *panic = strstr(console, "Kernel panic - ");
	/* What led to a panic says more than the stack trace after it. */
	size_t end = panic ? (size_t)(panic - console) : guest->console.text.length;

	text_add(text, "%s", reason);
	if (end) {
		text_add(text, "; the console's last lines:");
		console_add_lines_before(&guest->console, end + (panic != NULL), QUOTED_LINES,
					 text);
	}
	qemu_add_complaints(guest->qemu, text);
}
