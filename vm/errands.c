#include "vm/errands.h"

#include <string.h>

#include "base/clock.h"
#include "vm/binary.h"
#include "vm/guest_state.h"

#define PATIENCE (30 * SECOND)
#define FILE_PIECE ((size_t)512 << 10)
#define MAX_FAULT_NAME 100

static enum guest_outcome refuse(struct error *error, const char *reason)
{
	error_set(error, STATUS_BAD_INPUT, "%s", reason);
	return GUEST_LOST;
}

/* For the requests whose reply is empty, or says what was wrong with them. */
static enum guest_outcome order(struct guest *guest, enum link_kind kind,
				const struct text *request, struct error *error)
{
	AUTO(text) complaint = { 0 };
	enum guest_outcome outcome = guest_ask(guest, kind, request, PATIENCE, &complaint, error);

	if (outcome == GUEST_REPLIED && complaint.length)
		outcome = refuse(error, complaint.data);
	return outcome;
}

bool guest_set_fault(struct guest *guest, const char *fault, struct error *error)
{
	AUTO(text) name = { 0 };

	text_add(&name, "%.*s", MAX_FAULT_NAME, fault);
	return order(guest, LINK_FAULT, &name, error) == GUEST_REPLIED;
}

bool guest_survey(struct guest *guest, const struct text *names, struct text *reply,
		  struct error *error)
{
	return guest_ask(guest, LINK_SURVEY, names, 10 * PATIENCE, reply, error) == GUEST_REPLIED;
}

static enum guest_outcome copy_file(struct guest *guest, const struct binary_file *file,
				    struct error *error)
{
	enum guest_outcome outcome = GUEST_REPLIED;
	struct link_file header = { 0 };
	struct text request = { 0 };

	if (strlen(file->guest_path) >= sizeof(header.path))
		return refuse(error, "the name of the binary, or of a library, is too long");
	memcpy(header.path, file->guest_path, strlen(file->guest_path) + 1);
	while (outcome == GUEST_REPLIED && header.offset < file->content.length) {
		size_t size = MIN(FILE_PIECE, file->content.length - header.offset);

		text_truncate(&request, 0);
		text_add_bytes(&request, &header, sizeof(header));
		text_add_bytes(&request, file->content.data + header.offset, size);
		outcome = order(guest, LINK_FILE, &request, error);
		header.offset += size;
	}
	text_free(&request);
	return outcome;
}

static enum guest_outcome run(struct guest *guest, const char *guest_path, struct guest_exec *exec,
			      struct error *error)
{
	bool is_limited = exec->time_limit && exec->time_limit < UINT64_MAX - PATIENCE;
	uint64_t patience = is_limited ? exec->time_limit + PATIENCE : UINT64_MAX;
	AUTO(text) request = { 0 }, reply = { 0 };
	enum guest_outcome outcome;

	text_add_bytes(&request, &exec->time_limit, sizeof(exec->time_limit));
	text_add_bytes(&request, guest_path, strlen(guest_path) + 1);
	for (char *const *argument = exec->arguments; argument && *argument; argument++)
		text_add_bytes(&request, *argument, strlen(*argument) + 1);

	guest->exec = exec;
	if (request.length > LINK_MAX_REQUEST)
		outcome = refuse(error, "the arguments are too long");
	else
		outcome = guest_ask(guest, LINK_EXEC, &request, patience, &reply, error);
	guest->exec = NULL;

	if (outcome == GUEST_REPLIED && reply.length == sizeof(exec->status)) {
		memcpy(&exec->status, reply.data, sizeof(exec->status));
	} else if (outcome == GUEST_REPLIED) {
		error_set(error, STATUS_NO_TARGET, "lost the guest: its reply holds no status");
		outcome = GUEST_LOST;
	}
	return outcome;
}

enum guest_outcome guest_exec(struct guest *guest, struct guest_exec *exec, struct error *error)
{
	if (guest->is_host)
		return refuse(error, "under --host nothing runs outside the sandbox");

	struct binary binary = { 0 };
	bool is_found = exec->is_in_cargo || binary_load(&binary, exec->binary, guest->arch, error);
	enum guest_outcome outcome = is_found ? GUEST_REPLIED : GUEST_LOST;
	AUTO_FREE char *guest_path = binary_guest_path(exec->binary);

	for_each(file, &binary.files)
		if (outcome == GUEST_REPLIED)
			outcome = copy_file(guest, file, error);
	if (outcome == GUEST_REPLIED)
		outcome = run(guest, guest_path, exec, error);
	binary_free(&binary);
	return outcome;
}
