#include "vm/start.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/boot.h"
#include "vm/guest_state.h"

#define PATIENCE (10 * SECOND)

static enum snapshot_stage give_up(const struct error *cause)
{
	static atomic_bool is_said;

	if (!interrupted())
		notice_once(&is_said,
			    "snapshots do not work, so every guest boots (try another --qemu; "
			    "PERFIDY_SNAPSHOTS=off accepts that): %s",
			    cause->message);
	return SNAPSHOT_FAILED;
}

/* One whose QEMU was killed stays due. */
static enum snapshot_stage take(struct snapshot *snapshot, struct guest *guest,
				const struct target *target)
{
	enum snapshot_stage stage = SNAPSHOT_TAKEN;
	struct error cause;

	snapshot->ram = memfd_create("guest-ram", MFD_CLOEXEC);
	snapshot->devices = memfd_create("guest-devices", MFD_CLOEXEC);
	if (guest_boot(guest, target, snapshot, &cause) && qemu_save(guest->qemu, &cause)) {
		guest_listen(guest, 0);
		snapshot->is_saved = true;
		snapshot->uses_kvm = guest->uses_kvm;
		snapshot->link = link_bookmark(&guest->link);
		snapshot->console = guest->console;
		snapshot->console.text = text_copy(&guest->console.text);
		snapshot->greeting = text_copy(&guest->greeting);
	} else {
		snapshot_close_files(snapshot);
		stage = guest->qemu && qemu_was_killed(guest->qemu) ? SNAPSHOT_DUE
								    : give_up(&cause);
	}
	/* If it ran on, it would write to the snapshot. */
	guest_reset(guest);
	return stage;
}

/* A bell that rings before QEMU has loaded the serial port's state is lost. */
static bool answers_ping(struct guest *guest)
{
	AUTO(text) reply = { 0 };

	guest_send(guest, LINK_PING, "", 0);
	while (!link_has_message(&guest->link) && link_peer_wants_bell(&guest->link) &&
	       !guest->has_ended && !interrupted() && stopwatch_read(&guest->watch) < PATIENCE) {
		guest_listen(guest, 2 * MILLISECOND);
		if (qemu_took_all_bells(guest->qemu))
			qemu_ring_bell(guest->qemu);
	}
	return guest_receive(guest, PATIENCE, &reply) == GUEST_REPLIED;
}

static bool restore(const struct snapshot *snapshot, struct guest *guest,
		    const struct target *target, struct error *error)
{
	guest->uses_kvm = snapshot->uses_kvm;
	if (!guest_launch(guest, target, snapshot, error))
		return false;
	link_resume(&guest->link, &snapshot->link);
	guest->console = snapshot->console;
	guest->console.text = text_copy(&snapshot->console.text);
	guest->greeting = text_copy(&snapshot->greeting);
	if (answers_ping(guest))
		return true;

	AUTO(text) complaints = { 0 };
	qemu_add_complaints(guest->qemu, &complaints);
	return no_target(error, "a restored guest does not answer%s", text_string(&complaints));
}

/* Takes it first if it is due. False if there is none to be had: the guest then has to boot. */
static bool start_from_snapshot(struct guest *guest, const struct target *target)
{
	struct snapshot *snapshot = target->snapshots[target->is_untuned];
	struct error cause;

	if (!snapshot || strcmp(getenv("PERFIDY_SNAPSHOTS") ?: "", "off") == 0)
		return false;

	pthread_mutex_lock(&snapshot->lock);
	if (snapshot->stage == SNAPSHOT_UNUSED)
		snapshot->stage = SNAPSHOT_DUE;
	else if (snapshot->stage == SNAPSHOT_DUE)
		snapshot->stage = take(snapshot, guest, target);

	bool is_taken = snapshot->stage == SNAPSHOT_TAKEN;
	pthread_mutex_unlock(&snapshot->lock);

	if (!is_taken)
		return false;
	for (int kills = 0; kills < MAX_KILLS_IN_A_ROW; kills++) {
		if (restore(snapshot, guest, target, &cause))
			return true;

		/* A kernel that ran into a pause of the host may have taken that for a hang. */
		bool is_accident = guest_was_killed(guest) ||
				   (guest->qemu && stopwatch_was_just_paused(&guest->watch));
		guest_reset(guest);
		if (!is_accident || interrupted())
			break;
	}
	snapshot->stage = give_up(&cause);
	return false;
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
		if (start_from_snapshot(guest, target) || guest_boot(guest, target, NULL, error))
			return guest;
		if (!guest_was_killed(guest))
			break;
		guest_reset(guest);
	}
	guest_stop(guest);
	return NULL;
}
