/*
 * The guest that is saved has its RAM in a memfd, which each successor maps copy-on-write. QEMU
 * saves and loads only the rest: the state of the CPUs and the devices.
 */
#include "vm/snapshot.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/internal.h"

#define PATIENCE (10 * SECOND)

enum stage {
	STAGE_UNUSED, /* most commands need one guest, which should not pay for a snapshot */
	STAGE_DUE,
	STAGE_TAKEN,
	STAGE_FAILED,
};

struct snapshot {
	pthread_mutex_t lock; /* held while it is taken; from then on only the stage changes */
	_Atomic enum stage stage;

	struct qemu_state state;
	bool uses_kvm;
	struct link_bookmark link;
	struct console console;
	struct text greeting;
};

struct snapshot *snapshot_new(void)
{
	struct snapshot *snapshot = allocate(sizeof(*snapshot));

	pthread_mutex_init(&snapshot->lock, NULL);
	snapshot->state.ram = snapshot->state.devices = -1;
	return snapshot;
}

static void close_files(struct qemu_state *state)
{
	if (state->ram >= 0)
		close(state->ram);
	if (state->devices >= 0)
		close(state->devices);
	state->ram = state->devices = -1;
}

void snapshot_delete(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	close_files(&snapshot->state);
	text_free(&snapshot->console.text);
	text_free(&snapshot->greeting);
	pthread_mutex_destroy(&snapshot->lock);
	free(snapshot);
}

static void copy_console(struct console *copy, const struct console *console)
{
	*copy = *console;
	copy->text = (struct text){ 0 };
	text_add_bytes(&copy->text, console->text.data, console->text.length);
}

static enum stage give_up(const struct error *cause)
{
	static atomic_bool is_said;

	if (!interrupted())
		notice_once(&is_said,
			    "snapshots do not work, so every guest boots (try another --qemu; "
			    "PERFIDY_SNAPSHOTS=off accepts that): %s",
			    cause->message);
	return STAGE_FAILED;
}

/* One whose QEMU was killed stays due. */
static enum stage take(struct snapshot *snapshot, struct guest *guest, const struct target *target)
{
	struct qemu_state *state = &snapshot->state;
	struct error cause;

	state->ram = memfd_create("guest-ram", MFD_CLOEXEC);
	state->devices = memfd_create("guest-devices", MFD_CLOEXEC);

	bool taken = guest_boot(guest, target, state, &cause) && qemu_save(guest->qemu, &cause);
	if (taken) {
		guest_listen(guest, 0);
		state->is_saved = true;
		snapshot->uses_kvm = guest->uses_kvm;
		snapshot->link = link_bookmark(&guest->link);
		copy_console(&snapshot->console, &guest->console);
		text_add(&snapshot->greeting, "%s", guest_greeting(guest));
	} else {
		close_files(state);
	}

	enum stage stage = STAGE_TAKEN;
	if (!taken)
		stage = guest->qemu && qemu_was_killed(guest->qemu) ? STAGE_DUE : give_up(&cause);
	/* If it ran on, it would write to the snapshot. */
	guest_reset(guest);
	return stage;
}

/* A bell that rings before QEMU has loaded the serial port's state is lost. */
static bool answers_ping(struct guest *guest)
{
	struct text reply = { 0 };

	guest_send(guest, LINK_PING, "", 0);
	while (!link_has_message(&guest->link) && link_peer_wants_bell(&guest->link) &&
	       !guest->has_ended && !interrupted() && stopwatch_read(&guest->watch) < PATIENCE) {
		guest_listen(guest, 2 * MILLISECOND);
		if (qemu_took_all_bells(guest->qemu))
			qemu_ring_bell(guest->qemu);
	}

	bool answers = guest_receive(guest, PATIENCE, &reply) == GUEST_REPLIED;
	text_free(&reply);
	return answers;
}

static bool restore(const struct snapshot *snapshot, struct guest *guest,
		    const struct target *target, struct error *error)
{
	guest->uses_kvm = snapshot->uses_kvm;
	if (!guest_launch(guest, target, &snapshot->state, error))
		return false;
	link_resume(&guest->link, &snapshot->link);
	copy_console(&guest->console, &snapshot->console);
	text_add(&guest->greeting, "%s", text_string(&snapshot->greeting));

	guest->is_restored = answers_ping(guest);
	if (!guest->is_restored) {
		struct text complaints = { 0 };

		qemu_add_complaints(guest->qemu, &complaints);
		error_set(error, STATUS_NO_TARGET, "a restored guest does not answer%s",
			  text_string(&complaints));
		text_free(&complaints);
	}
	return guest->is_restored;
}

static bool are_wanted(void)
{
	const char *choice = getenv("PERFIDY_SNAPSHOTS");

	return !choice || strcmp(choice, "off") != 0;
}

bool snapshot_start_guest(struct guest *guest, const struct target *target)
{
	struct snapshot *snapshot = target->snapshot;
	struct error cause;

	if (!snapshot || !are_wanted())
		return false;

	pthread_mutex_lock(&snapshot->lock);
	if (snapshot->stage == STAGE_UNUSED)
		snapshot->stage = STAGE_DUE;
	else if (snapshot->stage == STAGE_DUE)
		snapshot->stage = take(snapshot, guest, target);

	bool is_taken = snapshot->stage == STAGE_TAKEN;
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
