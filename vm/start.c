/* Booting a guest, and saying why it did not boot. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/host.h"
#include "vm/internal.h"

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

static bool boot(struct guest *guest, const struct target *target, struct error *error)
{
	guest->qemu = qemu_start(target, guest->arch, guest->uses_kvm, error);
	if (!guest->qemu)
		return false;
	guest->link = link_attach(guest->qemu->link_memory, LINK_HOST);
	guest->watch = stopwatch_new(guest_process_id(guest));
	return await_greeting(guest, target, error);
}

static bool boot_again_without_kvm(struct guest *guest, const struct target *target,
				   struct error *error)
{
	if (!guest->uses_kvm || !guest->qemu || interrupted())
		return false;
	if (guest->console.received && !qemu_kvm_has_failed(guest->qemu))
		return false;
	qemu_stop(guest->qemu);
	text_free(&guest->console.text);
	*guest = (struct guest){ .arch = guest->arch };
	if (!boot(guest, target, error))
		return false;
	kvm_has_failed = true;
	return true;
}

struct guest *guest_start(const struct target *target, struct error *error)
{
	const struct arch *arch = arch_named(target->arch, error);

	if (!arch)
		return NULL;

	struct guest *guest = allocate(sizeof(*guest));
	guest->arch = arch;
	guest->is_host = target->is_host;
	guest->uses_kvm = !guest->is_host && !kvm_has_failed && qemu_can_use_kvm(arch);
	if ((boot(guest, target, error) || boot_again_without_kvm(guest, target, error)) &&
	    (!target->fault || guest_set_fault(guest, target->fault, error)))
		return guest;
	guest_stop(guest);
	return NULL;
}

void guest_stop(struct guest *guest)
{
	if (!guest)
		return;
	if (guest->qemu && guest->is_host)
		host_dismiss(guest->qemu->process, &guest->qemu->console_input);
	if (guest->qemu)
		qemu_stop(guest->qemu);
	link_detach(&guest->link);
	text_free(&guest->backlog.bytes);
	text_free(&guest->greeting);
	text_free(&guest->console.text);
	text_free(&guest->loss);
	free(guest);
}
