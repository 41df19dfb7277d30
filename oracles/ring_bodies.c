/* What the records other than samples say. */
#include <sys/mman.h>

#include "oracles/ring_content.h"
#include "program/fragments/causes.h"

enum {
	NAMESPACES = 7,
	NAMESPACE_SIZE = 16,
	BUILD_ID_SIZE = sizeof(BUILD_ID) - 1,
};

struct body {
	const struct fact *fact;
	struct checker *out;
	const struct op *cause; /* NULL if unknown */
};

static void says(const struct body *body, const char *name, struct sum due)
{
	claim_field(body->fact, body->out, field_named(body->fact, name), due);
}

/* What the cause yielded under that other name. */
static void agrees(const struct body *body, const char *name, const char *word)
{
	says(body, name, just(yielded(body->fact, body->cause, word)));
}

static void names_task(const struct body *body, int actor)
{
	says(body, "pid", pid_of(body->fact, actor));
	says(body, "tid", tid_of(body->fact, actor));
}

static void ends_at(const struct body *body, int end)
{
	says(body, "size", constant(end + (int64_t)sample_id_size(&body->fact->event->attr)));
}

static void holds_bytes(const struct body *body, const char *name, const char *bytes, int size)
{
	struct value field = field_named(body->fact, name);

	for (int at = 0; at < size; at += 8, field.offset += 8) {
		int64_t word = 0;

		field.size = (uint8_t)MIN(size - at, 8);
		memcpy(&word, bytes + at, field.size);
		claim_field(body->fact, body->out, field, constant(word));
	}
}

/* It is padded with zeroes to whole words. */
static void ends_with_string(const struct body *body, const char *name, const char *string)
{
	char padded[32] = "";
	int size = snprintf(padded, sizeof(padded), "%s", string) / 8 * 8 + 8;

	ends_at(body, field_named(body->fact, name).offset + size);
	holds_bytes(body, name, padded, size);
}

static void check_file(const struct body *body, bool has_build_id)
{
	bool is_file = body->cause->kind == OP_MAP_FILE;

	if (has_build_id) {
		says(body, "build_id_size", constant(BUILD_ID_SIZE));
		holds_bytes(body, "build_id", BUILD_ID, BUILD_ID_SIZE);
		return;
	}
	says(body, "maj", is_file ? just(yielded(body->fact, body->cause, "major")) : constant(0));
	says(body, "min", is_file ? just(yielded(body->fact, body->cause, "minor")) : constant(0));
	says(body, "ino", is_file ? just(yielded(body->fact, body->cause, "inode")) : constant(0));
}

/* The pages of a `touch` may have merged with their neighbours. */
static void check_mapping(const struct body *body)
{
	const struct op *cause = body->cause;
	int64_t page = (int64_t)body->fact->model->features->page_size;
	bool is_file = cause->kind == OP_MAP_FILE, is_touch = cause->kind == OP_TOUCH;
	bool is_code = !is_touch && !cause->arg[FILE_DATA];
	bool is_long = body->fact->record->type == PERF_RECORD_MMAP2;
	bool has_build_id = is_long && is_file && body->fact->event->attr.build_id;

	names_task(body, cause->actor);
	says(body, "misc",
	     constant(PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
		      (has_build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0)));
	if (!is_touch) {
		agrees(body, "addr", "address");
		says(body, "len", constant(is_file ? 2 * page : page));
	}
	if (is_file)
		says(body, "pgoff", constant(page));
	if (is_long) {
		check_file(body, has_build_id);
		says(body, "prot",
		     constant(PROT_READ | (is_code    ? PROT_EXEC
					   : is_touch ? PROT_WRITE
						      : 0)));
		says(body, "flags",
		     constant(!is_touch && cause->arg[FILE_SHARED] ? MAP_SHARED | MAP_LOCKED
								   : MAP_PRIVATE));
	}
	ends_with_string(body, "filename",
			 !is_file		    ? "//anon"
			 : cause->arg[FILE_OVERLAY] ? OVERLAY_FILE
						    : "/memfd:code (deleted)");
}

static void check_fork(const struct body *body)
{
	int child = (int)body->cause->arg[0];

	names_task(body, child);
	says(body, "ppid", pid_of(body->fact, body->cause->actor));
	says(body, "ptid", tid_of(body->fact, body->cause->actor));
}

/* perf_event_task_output() names the parent's process twice. */
static void check_exit(const struct body *body)
{
	const struct burst *burst = body->fact->record->burst;

	names_task(body, burst->actor);
	if (burst->parent == NONE)
		return;
	says(body, "ppid", tid_of(body->fact, burst->parent));
	says(body, "ptid", tid_of(body->fact, burst->parent));
}

static void check_namespaces(const struct body *body)
{
	says(body, "nr_namespaces", constant(NAMESPACES));
	ends_at(body, 24 + NAMESPACES * NAMESPACE_SIZE);
	names_task(body, op_is_birth(body->cause) ? (int)body->cause->arg[0] : body->cause->actor);
	if (body->cause->kind != OP_UNSHARE)
		return;
	agrees(body, "uts_dev", "device");
	agrees(body, "uts_inode", "inode");
}

static void check_cgroup(const struct body *body)
{
	char path[32];

	snprintf(path, sizeof(path), "/perfidy-%s/brief",
		 symbol_valued(cgroup_choices, body->cause->arg[0])->word);
	agrees(body, "id", "id");
	ends_with_string(body, "path", path);
}

/* A program that is interpreted has no name, and no length. */
static void check_symbol_name(const struct body *body)
{
	struct premises is_jited = given(field_named(body->fact, "len"), IS_UNEQUAL, 0);
	int64_t prefix;

	memcpy(&prefix, "bpf_prog", sizeof(prefix));
	claim_that(body->out, &is_jited, just(field_named(body->fact, "name")), IS_EQUAL,
		   constant(prefix), complaint_about(body->fact, "name"));
}

static void check_caused(const struct body *body)
{
	const struct record_fact *record = body->fact->record;
	bool is_exec = body->cause->kind == OP_EXEC, is_unload = record->hit == 2;

	switch (record->type) {
	case PERF_RECORD_FORK:
		check_fork(body);
		break;
	case PERF_RECORD_EXIT:
		check_exit(body);
		break;
	case PERF_RECORD_READ:
		names_task(body, record->burst->actor);
		break;
	case PERF_RECORD_COMM:
		names_task(body, record->actor);
		says(body, "misc", constant(is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0));
		ends_with_string(body, "comm", is_exec ? "exe" : "renamed");
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		check_mapping(body);
		break;
	case PERF_RECORD_NAMESPACES:
		check_namespaces(body);
		break;
	case PERF_RECORD_CGROUP:
		check_cgroup(body);
		break;
	case PERF_RECORD_BPF_EVENT:
		says(body, "type",
		     constant(is_unload ? PERF_BPF_EVENT_PROG_UNLOAD : PERF_BPF_EVENT_PROG_LOAD));
		says(body, "flags", constant(0));
		agrees(body, "id", "id");
		agrees(body, "tag", "tag");
		break;
	case PERF_RECORD_KSYMBOL:
		says(body, "ksym_type", constant(PERF_RECORD_KSYMBOL_TYPE_BPF));
		says(body, "flags", constant(is_unload ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0));
		agrees(body, "addr", "address");
		agrees(body, "len", "length");
		check_symbol_name(body);
		break;
	default:
		break;
	}
}

static void check_text_poke(const struct fact *fact, struct checker *out)
{
	struct sum padding = just(field_named(fact, "size"));

	claim_at_most(out, just(field_named(fact, "addr")), constant(-1),
		      complaint_about(fact, "addr"));
	padding.constant =
		-field_named(fact, "bytes").offset - (int64_t)sample_id_size(&fact->event->attr);
	sum_add(&padding, -1, field_named(fact, "old_len"));
	sum_add(&padding, -1, field_named(fact, "new_len"));
	claim_at_least(out, padding, constant(0), complaint_about(fact, "size"));
	claim_at_most(out, padding, constant(7), complaint_about(fact, "size"));
}

static struct value in_record_before(struct value field)
{
	field.nth--;
	return field;
}

static bool may_have_resumed(const struct fact *fact)
{
	const op_set resuming = KIND(OP_ENABLE) | KIND(OP_ENABLE_OWN) | KIND(OP_REFRESH) |
				KIND(OP_MODIFY) | KIND(OP_EXEC) | KIND(OP_PAUSE) |
				KIND(OP_SET_OUTPUT) | KIND(OP_HOTPLUG);

	for (size_t op = fact->event->ring ? fact->event->ring->drained.op : 0; op < fact->op; op++)
		if (KIND(fact->model->program->items[op].kind) & resuming)
			return true;
	return false;
}

static void check_switch(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	struct value misc = field_named(fact, "misc"),
		     tid = sampled(fact, PERF_SAMPLE_TID, 4, "tid");
	struct premises was_in = given(value_of(VALUE_LOST, fact->op), IS_EQUAL, 0),
			was_out = was_in;

	if (!fact->record->nth || event->children_ever > 1 || event->cgroup != NONE ||
	    event->attr.write_backward || may_have_resumed(fact))
		return;
	premises_add(&was_in, in_record_before(misc), IS_EQUAL, 0);
	premises_add(&was_out, in_record_before(misc), IS_UNEQUAL, 0);
	claim_within(
		out, &was_in, just(misc),
		(struct range){ PERF_RECORD_MISC_SWITCH_OUT,
				PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT },
		"a switch in is not followed by a switch out");
	claim_that(out, &was_out, just(misc), IS_EQUAL, constant(0),
		   "a switch out is not followed by a switch in");
	if (event->task != NONE || !value_exists(tid))
		return;
	tid.offset += 4;
	premises_add(&was_out, tid, IS_UNEQUAL, UINT32_MAX); /* it was reaped just then */
	claim_that(out, &was_out, just(in_record_before(field_named(fact, "next_prev_tid"))),
		   IS_EQUAL, just(tid),
		   "a switch out names another task than the one that comes in");
}

static void check(const struct fact *fact, struct checker *out)
{
	struct body body = { fact, out, cause_of(fact) };
	unsigned type = fact->record->type;

	if (type == PERF_RECORD_SAMPLE || type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return;
	if (body.cause)
		check_caused(&body);
	if (record_field_named(type, "time"))
		claim_time(fact, out, field_named(fact, "time"));
	if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE)
		check_switch(fact, out);
	if (type == PERF_RECORD_TEXT_POKE)
		check_text_poke(fact, out);
	claim_origin(fact, out);
}

const struct oracle ring_bodies = {
	.about = { .name = "ring.bodies",
		   .promise =
			   "a side-band record names the task, file, namespace, cgroup or program of its cause, and ends with that cause's sample_id",
		   .source = "perf_event_open(2), MMAP layout and sample_id_all" },
	.on = { [FACT_RECORD] = check },
};
