#include "vm/boot.h"

#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/cargo.h"
#include "vm/errands.h"
#include "vm/guest_state.h"
#include "vm/kvm.h"
#include "vm/qemu_program.h"

#define LONGEST_SILENCE (20 * SECOND)
#define LONGEST_BOOT (300 * SECOND)
#define TIME_FOR_MEBIBYTE (SECOND / 4)

/* /dev/kvm can open and still not run a guest, as under some hypervisors. */
static atomic_bool kvm_has_failed;

static bool explain_failed_boot(struct guest *guest, const struct target *target,
				struct error *error)
{
	const char *reason = "QEMU ended before the kernel printed anything";
	AUTO(text) message = { 0 };

	if (guest->is_host)
		reason = "the executor did not start";
	else if (!guest->has_ended)
		reason = "the kernel hangs while booting";
	else if (guest->console.received)
		reason = "the kernel died while booting";
	guest_explain(guest, reason, &message);
	return no_target(error, "%s: %s", target->image, text_string(&message));
}

/* No program is to blame for it. But lockdep and KASAN report once, and would then be blind. */
static bool pass_over_early_report(struct guest *guest, const struct target *target,
				   struct error *error)
{
	static atomic_bool is_said;
	struct crash crash;

	if (console_find_lasting_report(&guest->console, &crash))
		return no_target(
			error,
			"%s: the kernel reported \"%s\" while its features were probed, and may report nothing more",
			target->image, crash.title);
	if (console_find_crash(&guest->console, &crash) && !crash.is_hang)
		notice_once(
			&is_said,
			"the kernel reported \"%s\" before any program ran, which is no finding",
			crash.title);
	console_dismiss_all(&guest->console);
	return true;
}

static bool launch_and_greet(struct guest *guest, const struct target *target,
			     const struct snapshot *snapshot, struct error *error)
{
	/* The kernel says nothing while it unpacks files. */
	uint64_t unpacking = target->cargo ? (target->cargo->size >> 20) * TIME_FOR_MEBIBYTE : 0;
	uint64_t now = 0, heard_at = 0;
	enum link_kind kind;

	if (!guest_launch(guest, target, snapshot, error))
		return false;
	while (!link_has_message(&guest->link) && !guest->has_ended &&
	       now - heard_at < LONGEST_SILENCE + unpacking && now < LONGEST_BOOT + unpacking &&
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
	guest_listen(guest, 0);
	return pass_over_early_report(guest, target, error);
}

static bool is_kvm_to_blame(const struct guest *guest)
{
	return guest->uses_kvm && guest->qemu && !interrupted() && !guest_was_killed(guest) &&
	       (!guest->console.received || qemu_kvm_has_failed(guest->qemu));
}

bool guests_use_kvm(const struct arch *arch)
{
	return !kvm_has_failed && kvm_is_usable(arch);
}

static void say_why_emulated(const char *reason)
{
	static atomic_bool is_said;

	notice_once(&is_said,
		    "guests are emulated, which is slow (PERFIDY_ACCEL=tcg accepts that), since %s",
		    reason);
}

/* If this boot fails too, KVM was not to blame. */
static bool emulate_instead(struct guest *guest, const struct target *target,
			    const struct snapshot *snapshot, struct error *error)
{
	AUTO(text) reason = { 0 };

	text_add(&reason, "the kernel did not start under KVM: try another --qemu, and see what "
			  "dmesg says of kvm");
	qemu_add_complaints(guest->qemu, &reason);
	guest_reset(guest);
	if (!launch_and_greet(guest, target, snapshot, error))
		return false;
	say_why_emulated(reason.data);
	kvm_has_failed = true;
	return true;
}

static bool take_turns_if_need_be(struct guest *guest, const struct target *target,
				  const struct snapshot *snapshot, struct error *error)
{
	static atomic_bool is_said;

	if (guest->uses_kvm || !strstr(text_string(&guest->greeting), LINK_STALE_CODE))
		return true;
	emulator_for(target->qemu, guest->arch)->is_parallel = false;
	notice_once(&is_said,
		    "emulated CPUs take turns, which hides many races (try another --qemu), since "
		    "with a thread each they run code that has been overwritten");
	guest_reset(guest);
	return launch_and_greet(guest, target, snapshot, error);
}

/* On a busy host, emulated CPUs that run in parallel now and then crash a sound kernel's boot. */
static bool boot_again(struct guest *guest, const struct target *target,
		       const struct snapshot *snapshot, struct error *error)
{
	if (guest->is_host || guest->uses_kvm || !guest->has_ended || !guest->console.received ||
	    interrupted() || !emulator_for(target->qemu, guest->arch)->is_parallel)
		return false;
	guest_reset(guest);
	return launch_and_greet(guest, target, snapshot, error);
}

bool guest_boot(struct guest *guest, const struct target *target, const struct snapshot *snapshot,
		struct error *error)
{
	bool wants_kvm = !guest->is_host && !kvm_has_failed && kvm_is_wanted(guest->arch);
	const char *obstacle = wants_kvm ? kvm_obstacle(guest->arch) : NULL;

	guest->uses_kvm = wants_kvm && !obstacle;
	if (!launch_and_greet(guest, target, snapshot, error) &&
	    !boot_again(guest, target, snapshot, error) &&
	    (!is_kvm_to_blame(guest) || !emulate_instead(guest, target, snapshot, error)))
		return false;
	if (!take_turns_if_need_be(guest, target, snapshot, error))
		return false;
	if (obstacle)
		say_why_emulated(obstacle);
	return !target->fault || guest_set_fault(guest, target->fault, error);
}
