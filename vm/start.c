/* Booting a guest, and saying why it did not boot. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/host.h"
#include "vm/internal.h"
#include "vm/snapshot.h"

#define LONGEST_SILENCE (20 * SECOND)
#define LONGEST_BOOT (300 * SECOND)

/* /dev/kvm can open and still not run a guest, as under some hypervisors. */
static atomic_bool kvm_has_failed;

static bool explain_failed_boot(struct guest *guest, const struct target *target,
				struct error *error)
{
	struct text message = { 0 };

	text_add(&message, "%s: ", target->image);
	if (!guest_add_farewell(guest, &message)) {
		if (guest->is_host)
			text_add(&message, "the executor did not start");
		else if (!guest->has_ended)
			text_add(&message, "the kernel hangs while booting");
		else if (guest->console.received)
			text_add(&message, "the kernel died while booting");
		else
			text_add(&message, "QEMU ended before the kernel printed anything");
		guest_add_last_words(guest, &message);
	}
	error_set(error, STATUS_NO_TARGET, "%s", message.data);
	text_free(&message);
	return false;
}

static bool await_greeting(struct guest *guest, const struct target *target, struct error *error)
{
	uint64_t now = 0, heard_at = 0;
	enum link_kind kind;

	while (!link_has_message(&guest->link) && !guest->has_ended &&
	       now - heard_at < LONGEST_SILENCE && now < LONGEST_BOOT &&
	       !qemu_kvm_has_failed(guest->qemu)) {
		uint64_t received = guest->console.received;

		if (interrupted())
			return no_target(error, "interrupted");
		guest_await_message(guest);
		now = stopwatch_read(&guest->watch);
		if (guest->console.received != received)
			heard_at = now;
	}
	if (link_receive(&guest->link, &kind, &guest->greeting) != LINK_RECEIVED ||
	    kind != LINK_GREETING)
		return explain_failed_boot(guest, target, error);

	/* What a kernel grumbles about while it boots is no program's doing. */
	guest_listen(guest, 0);
	console_dismiss_all(&guest->console);
	return true;
}

bool guest_launch(struct guest *guest, const struct target *target, const struct qemu_state *state,
		  struct error *error)
{
	guest->qemu = qemu_start(target, guest->arch, guest->uses_kvm, state, error);
	if (!guest->qemu)
		return false;
	guest->link = link_attach(guest->qemu->link_memory, LINK_HOST);
	guest->watch = stopwatch_new(guest_process_id(guest));
	return true;
}

static bool is_kvm_to_blame(const struct guest *guest)
{
	return guest->uses_kvm && guest->qemu && !interrupted() && !guest_was_killed(guest) &&
	       (!guest->console.received || qemu_kvm_has_failed(guest->qemu));
}

bool guests_use_kvm(const struct arch *arch)
{
	return !kvm_has_failed && qemu_can_use_kvm(arch);
}

bool guest_boot(struct guest *guest, const struct target *target, const struct qemu_state *state,
		struct error *error)
{
	guest->uses_kvm = !guest->is_host && guests_use_kvm(guest->arch);
	if (!guest_launch(guest, target, state, error) || !await_greeting(guest, target, error)) {
		if (!is_kvm_to_blame(guest))
			return false;
		guest_reset(guest);
		if (!guest_launch(guest, target, state, error) ||
		    !await_greeting(guest, target, error))
			return false;
		kvm_has_failed = true;
	}
	return !target->fault || guest_set_fault(guest, target->fault, error);
}

struct guest *guest_start(const struct target *target, struct error *error)
{
	const struct arch *arch = arch_named(target->arch, error);

	if (!arch)
		return NULL;

	struct guest *guest = allocate(sizeof(*guest));
	guest->arch = arch;
	guest->is_host = target->is_host;
	for (int kills = 0; kills < MAX_KILLS_IN_A_ROW; kills++) {
		if (snapshot_start_guest(guest, target) || guest_boot(guest, target, NULL, error))
			return guest;
		if (!guest_was_killed(guest))
			break;
		guest_reset(guest);
	}
	guest_stop(guest);
	return NULL;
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

void guest_stop(struct guest *guest)
{
	if (guest)
		guest_reset(guest);
	free(guest);
}
