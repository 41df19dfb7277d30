/* Requests and replies, and the verdict on a guest that gives none. */
#include "vm/guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "vm/guest_state.h"
#include "vm/kvm.h"
#include "vm/report_end.h"

#define QUIET_AFTER_REPORT (300 * MILLISECOND)
#define QUIET_AFTER_END_MARKER (10 * MILLISECOND)
#define LONGEST_REPORT (5 * SECOND)
#define MAX_EXEC_OUTPUT ((size_t)64 << 20)

/* Reads the console until it falls quiet. */
static void let_console_settle(struct guest *guest)
{
	uint64_t start = stopwatch_read(&guest->watch), heard_at = start, now = start;

	while (!guest->has_ended && !interrupted() && now - heard_at < QUIET_AFTER_REPORT &&
	       now - start < LONGEST_REPORT) {
		uint64_t received = guest->console.received;

		clock_sleep(QUIET_AFTER_END_MARKER);
		guest_listen(guest, 0);
		now = stopwatch_read(&guest->watch);
		if (guest->console.received != received)
			heard_at = now;
		else if (reports_have_ended(text_string(&guest->console.text) +
					    guest->console.dismissed))
			break;
	}
}

static enum guest_outcome lose(struct guest *guest, const char *reason)
{
	text_truncate(&guest->loss, 0);
	guest_explain(guest, reason, &guest->loss);
	return GUEST_LOST;
}

static enum guest_outcome crash_without_report(struct guest *guest, const char *title, bool is_hang)
{
	size_t end = guest->console.text.length;

	guest->crash = (struct crash){ .is_hang = is_hang, .offset = end, .headline = end };
	snprintf(guest->crash.title, sizeof(guest->crash.title), "%s", title);
	/* So that the saved console names the crash too. */
	text_add(&guest->console.text, "\nperfidy: %s\n", title);
	return GUEST_CRASHED;
}

/* A kernel whose clock has just jumped takes that for a stall of its own. */
static bool console_has_crash(struct guest *guest)
{
	while (console_find_crash(&guest->console, &guest->crash)) {
		if (!guest->crash.is_hang || !stopwatch_was_just_paused(&guest->watch))
			return true;
		console_dismiss(&guest->console, &guest->crash);
		guest->excused_a_hang = true;
	}
	return false;
}

/* The part of the executor's copy of the kernel log from the first crash on, or NULL. */
static const char *crash_in_log(struct guest *guest, const char *log)
{
	bool excuse_hangs = guest->excused_a_hang || stopwatch_was_just_paused(&guest->watch);
	struct crash crash;

	guest->excused_a_hang = false;
	while (crash_find(log, strlen(log), &crash)) {
		if (!crash.is_hang || !excuse_hangs)
			return log + crash.offset;
		log = strchrnul(log + crash.headline, '\n');
	}
	return NULL;
}

/* `logged` stands in for a report that does not reach the console; it may be NULL. */
static enum guest_outcome collect_report(struct guest *guest, const char *logged)
{
	/* Before the wait as well, so that a hang is excused while the pause is still recent. */
	bool on_console = console_has_crash(guest);

	let_console_settle(guest);
	/* Half a report would get another title. */
	if (guest_was_killed(guest))
		return lose(guest, "QEMU ended");
	if (!on_console && !console_has_crash(guest) && logged) {
		console_add(&guest->console, "\n", 1);
		console_add(&guest->console, logged, strlen(logged));
	}
	if (!console_find_crash(&guest->console, &guest->crash))
		return lose(guest, "the kernel's report is unreadable");
	return guest->crash.init_died ? lose(guest, "the executor died") : GUEST_CRASHED;
}

/* A kernel that resets the machine, as on a triple fault, makes QEMU exit with success. */
static enum guest_outcome explain_end(struct guest *guest)
{
	if (guest->is_host)
		return lose(guest, "the executor died");
	if (process_wait(guest->qemu->process) == 0 && !guest_was_killed(guest) &&
	    !strstr(text_string(&guest->console.text), "] reboot: "))
		return crash_without_report(guest, "the guest reset without a report", false);
	return lose(guest, "QEMU ended");
}

static enum guest_outcome explain_silence(struct guest *guest)
{
	if (qemu_kvm_has_failed(guest->qemu))
		return lose(guest, "KVM failed");
	return crash_without_report(
		guest, guest->is_host ? "no answer from the executor" : "no answer from the guest",
		true);
}

static void wake_executor(struct guest *guest)
{
	if (link_peer_wants_bell(&guest->link))
		qemu_ring_bell(guest->qemu);
}

/* True once nothing is left of it. */
static bool send_backlog(struct guest *guest)
{
	struct backlog *backlog = &guest->backlog;
	size_t sent_before = backlog->sent;

	if (backlog->bytes.length && link_send(&guest->link, backlog->kind, backlog->bytes.data,
					       backlog->bytes.length, &backlog->sent))
		text_free(&backlog->bytes);
	if (backlog->sent != sent_before)
		wake_executor(guest);
	return !backlog->bytes.length;
}

bool guest_send(struct guest *guest, enum link_kind kind, const void *bytes, size_t size)
{
	size_t sent = 0;

	if (!send_backlog(guest))
		return false;
	if (!link_send(&guest->link, kind, bytes, size, &sent)) {
		if (!sent)
			return false;
		guest->backlog = (struct backlog){ .kind = kind };
		text_add_bytes(&guest->backlog.bytes, (const char *)bytes + sent, size - sent);
	}
	guest->unanswered++;
	wake_executor(guest);
	return true;
}

static void add_output(struct guest_exec *exec, enum link_kind kind, const struct text *piece)
{
	struct text *output = kind == LINK_OUTPUT ? &exec->output : &exec->errors;
	FILE *stream = kind == LINK_OUTPUT ? stdout : stderr;

	if (exec->passes_output_on) {
		fwrite(text_string(piece), 1, piece->length, stream);
		fflush(stream);
	} else if (output->length < MAX_EXEC_OUTPUT) {
		text_add_bytes(output, piece->data, piece->length);
	}
}

/* False if the wait goes on. */
static bool take_message(struct guest *guest, enum link_kind kind, const struct text *message,
			 enum guest_outcome *outcome)
{
	if (kind == LINK_REPLY && guest->unanswered) {
		guest->unanswered--;
		*outcome = GUEST_REPLIED;
		return true;
	}
	if ((kind == LINK_OUTPUT || kind == LINK_ERRORS) && guest->exec) {
		add_output(guest->exec, kind, message);
		return false;
	}
	if (kind == LINK_COVERAGE && guest->unanswered) {
		text_truncate(&guest->coverage, 0);
		text_add_bytes(&guest->coverage, message->data, message->length);
		return false;
	}
	if (kind == LINK_KERNEL_LOG) {
		const char *report = crash_in_log(guest, text_string(message));

		guest_listen(guest, 0);
		if (report)
			*outcome = collect_report(guest, report);
		return report != NULL;
	}
	*outcome = lose(guest, "the executor sent a message out of turn");
	return true;
}

enum guest_outcome guest_receive(struct guest *guest, uint64_t patience, struct text *reply)
{
	uint64_t start = stopwatch_read(&guest->watch);

	text_truncate(&guest->coverage, 0);
	for (;;) {
		/*
		 * The link comes after the console was read and before it is judged. Then a report
		 * on the console cannot belong to a request that was already answered.
		 */
		enum link_kind kind;
		enum link_result result = link_receive(&guest->link, &kind, reply);
		enum guest_outcome outcome;

		if (result == LINK_RECEIVED && take_message(guest, kind, reply, &outcome))
			return outcome;
		if (interrupted())
			return GUEST_INTERRUPTED;
		if (result == LINK_RECEIVED)
			continue;
		if (console_has_crash(guest))
			return collect_report(guest, NULL);
		if (result == LINK_CORRUPT)
			return lose(guest, "the link's memory is corrupt");
		if (guest->has_ended)
			return explain_end(guest);
		if (stopwatch_read(&guest->watch) - start > patience)
			return explain_silence(guest);
		send_backlog(guest);
		guest_await_message(guest);
	}
}

enum guest_outcome guest_ask(struct guest *guest, enum link_kind kind, const struct text *request,
			     uint64_t patience, struct text *reply, struct error *error)
{
	enum guest_outcome outcome;

	if (guest->unanswered || !guest_send(guest, kind, request->data, request->length))
		outcome = lose(guest, "the guest is not ready for a request");
	else
		outcome = guest_receive(guest, patience, reply);

	if (outcome == GUEST_CRASHED)
		error_set(error, STATUS_NO_TARGET, "the kernel crashed: %s", guest->crash.title);
	else if (outcome == GUEST_LOST)
		error_set(error, STATUS_NO_TARGET, "lost the guest: %s", guest_loss(guest));
	else if (outcome == GUEST_INTERRUPTED)
		error_set(error, STATUS_NO_TARGET, "interrupted");
	return outcome;
}

void guest_stop(struct guest *guest)
{
	if (guest)
		guest_reset(guest);
	free(guest);
}

const char *guest_greeting(const struct guest *guest)
{
	return text_string(&guest->greeting);
}

const struct text *guest_coverage(const struct guest *guest)
{
	return &guest->coverage;
}

const struct crash *guest_crash(const struct guest *guest)
{
	return &guest->crash;
}

const char *guest_console(struct guest *guest)
{
	/* More text could move a report that the caller already knows the place of. */
	if (!guest->crash.title[0] || guest->console.text.length < CONSOLE_LIMIT / 2)
		guest_listen(guest, 0);
	return text_string(&guest->console.text);
}

const char *guest_loss(const struct guest *guest)
{
	return text_string(&guest->loss);
}

bool guest_was_killed(const struct guest *guest)
{
	return guest->has_ended && !guest->is_host && qemu_was_killed(guest->qemu);
}

bool guest_is_emulated(const struct guest *guest)
{
	return !guest->uses_kvm;
}

const char *guest_explain_no_pmu(const struct guest *guest)
{
	return kvm_explain_no_pmu(guest->arch, guest->uses_kvm);
}

bool guest_was_starved(struct guest *guest)
{
	return stopwatch_was_just_paused(&guest->watch);
}

uint64_t guest_usable_time(struct guest *guest)
{
	return stopwatch_read(&guest->watch);
}
