/* The questions are raw operations, so one that crashes the kernel ends no campaign. */
#include "fuzzer/profile/novelties.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "program/omission.h"
#include "program/raw.h"

enum {
	NUMBERS = 64,	  /* of ioctls and software events */
	NEXT_NUMBERS = 4, /* of ioctls: these are tried with the size of every likely struct */
	LARGEST_STRUCT = 256,
	MOST_SPELLINGS = 2, /* of one ioctl, whose size the kernel may ignore */
	MOST_CRASHES = 16,
	NEVER_OPENED = 2,
	KNOWN_BRANCH_TYPES = 20,
	KNOWN_AUX_ACTIONS = 3,
};

#define BITS_AT(field) (8 * offsetof(struct perf_attr, field))

struct inquiry {
	struct session *session;
	struct error *error;
	struct program questions;
	VECTOR(struct novelty) topics; /* one for each question: what a yes would show */
	unsigned crashes;
};

/* Bits are given out in order, and some pass only in company: so a later one stands for all. */
static void add(struct features *features, struct novelty novelty)
{
	unsigned spellings = 0;

	for_each(known, &features->novelties) {
		if (known->kind != novelty.kind)
			continue;
		if (known->number == novelty.number) {
			known->width = MAX(known->width, novelty.width);
			return;
		}
		spellings += novelty.kind == NEW_IOCTL &&
			     _IOC_NR(known->number) == _IOC_NR(novelty.number);
	}
	if (spellings < MOST_SPELLINGS && features->novelties.count < MAX_NOVELTIES)
		features->novelties.items[features->novelties.count++] = novelty;
}

static void ask(struct inquiry *inquiry, const struct op *op, struct novelty topic)
{
	program_add(&inquiry->questions, op);
	*vector_add(&inquiry->topics) = topic;
}

static struct op open_dummy(int64_t name)
{
	struct op open = op_with(OP_OPEN, 0, name);

	open.arg[OPEN_SOURCE] = SOURCE_DUMMY;
	open.attr.is.disabled = 1;
	return open;
}

/* The kernel looks at group_fd after the flags and the struct, and before it asks a PMU. */
static struct op open_in_vain(void)
{
	struct op open = open_dummy(1);

	open.arg[OPEN_GROUP] = NEVER_OPENED;
	return open;
}

/* Alone, and beside what other bits have depended on. */
static void ask_about_bit(struct inquiry *inquiry, unsigned bit, struct novelty topic)
{
	struct op open = open_in_vain();
	struct perf_attr *attr = &open.attr.is;

	raw_field_add(&open, (struct raw_field){ 1, (uint16_t)bit, 1 });
	if (bit / 64 == BITS_AT(branch_sample_type) / 64) {
		attr->sample_type = PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	ask(inquiry, &open, topic);
	attr->inherit = attr->remove_on_exec = attr->sigtrap = attr->mmap = attr->mmap2 = 1;
	attr->sample_period = 1;
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN;
	ask(inquiry, &open, topic);
}

static void ask_about_opens(struct inquiry *inquiry)
{
	const struct features ours = features_assumed();
	const struct word {
		unsigned start, known, width; /* the last bit of 64 is there to be refused */
	} words[] = {
		{ 64 * ATTR_FLAGS_WORD, (unsigned)count_bits(ours.attr_flags), 63 },
		{ BITS_AT(sample_type), (unsigned)count_bits(ours.sample_types), 63 },
		{ BITS_AT(read_format), (unsigned)count_bits(ours.read_formats), 63 },
		{ BITS_AT(branch_sample_type), KNOWN_BRANCH_TYPES, 63 },
		{ BITS_AT(aux_action), KNOWN_AUX_ACTIONS, 32 },
	};

	for_each_in_array(word, words)
		for (unsigned bit = word->known; bit < word->width; bit++)
			ask_about_bit(inquiry, word->start + bit,
				      (struct novelty){ NEW_BITS, word->start + word->known,
							bit + 1 - word->known });
	ask_about_bit(inquiry, BITS_AT(reserved_2),
		      (struct novelty){ NEW_FIELD, BITS_AT(reserved_2), 16 });
	for (unsigned bit = (unsigned)count_bits(ours.open_flags); bit < 32; bit++) {
		struct op open = open_in_vain();

		open.arg[OPEN_FLAGS] = (int64_t)BIT(bit);
		ask(inquiry, &open, (struct novelty){ NEW_OPEN_FLAG, bit, 0 });
	}
	for (unsigned config = SOURCE_BREAKPOINT; config < NUMBERS; config++) {
		struct op open = open_dummy(1);

		raw_field_add(&open, (struct raw_field){ config, BITS_AT(config), 64 });
		ask(inquiry, &open, (struct novelty){ NEW_SOFTWARE_EVENT, config, 0 });
	}
}

static void ask_about_request(struct inquiry *inquiry, unsigned direction, unsigned number,
			      unsigned size)
{
	struct op op = op_with(OP_IOCTL, 0, 0);

	op.arg[IOCTL_REQUEST] = _IOC(direction, '$', number, size);
	op.arg[IOCTL_BUFFER] = size != 0;
	ask(inquiry, &op, (struct novelty){ NEW_IOCTL, (uint32_t)op.arg[IOCTL_REQUEST], 0 });
}

static bool is_ours(unsigned number)
{
	for_each_in_array(spec, op_specs)
		if (spec->ioctl && _IOC_NR(spec->ioctl) == number)
			return true;
	return false;
}

static void ask_about_ioctls(struct inquiry *inquiry)
{
	for (unsigned number = 0, nth = 0; number < NUMBERS; number++) {
		if (is_ours(number))
			continue;

		unsigned largest = nth++ < NEXT_NUMBERS ? LARGEST_STRUCT : 8;
		ask_about_request(inquiry, _IOC_NONE, number, 0);
		for (unsigned size = 4; size <= largest; size += 4)
			for (unsigned direction = 1; direction <= (_IOC_READ | _IOC_WRITE);
			     direction++)
				ask_about_request(inquiry, direction, number, size);
	}
}

static bool is_yes(const struct op *op, const struct result *result)
{
	if (!result->is_done)
		return false;
	if (op->kind == OP_IOCTL)
		return result->value != -ENOTTY;
	return op->arg[OPEN_GROUP] == NONE ? result->value >= 0 : result->value == -EBADF;
}

/* A question that crashes the kernel is found by halving. It is a yes, for the campaign to find. */
static bool put_questions(struct inquiry *inquiry, size_t first, size_t end)
{
	struct features *features = session_profile(inquiry->session);
	AUTO(program) program = { 0 };

	if (inquiry->crashes >= MOST_CRASHES)
		return true;
	*vector_add(&program) = open_dummy(0);
	for (size_t i = first; i < end; i++)
		program_add(&program, &inquiry->questions.items[i]);

	AUTO(run) run = session_run(inquiry->session, &program, inquiry->error);
	if (run.outcome == RUN_TRACED) {
		session_forget_last(inquiry->session);
		for (size_t i = first; i < end && run.trace.results[0].value >= 0; i++)
			if (is_yes(&inquiry->questions.items[i], &run.trace.results[1 + i - first]))
				add(features, inquiry->topics.items[i]);
		return true;
	}
	if (run.outcome == RUN_INTERRUPTED || !session_guest(inquiry->session, inquiry->error))
		return false;

	/* A kernel that crashes with no question put has nothing to tell. */
	inquiry->crashes += first == end ? MOST_CRASHES : 1;
	if (end - first == 1)
		add(features, inquiry->topics.items[first]);
	return end - first <= 1 || ((inquiry->crashes > 1 || put_questions(inquiry, 0, 0)) &&
				    put_questions(inquiry, first, (first + end) / 2) &&
				    put_questions(inquiry, (first + end) / 2, end));
}

bool novelties_probe(struct session *session, struct error *error)
{
	struct features *features = session_profile(session);
	struct inquiry inquiry = { .session = session, .error = error };

	if (is_host(features))
		return true;
	/* The table names the fields from config4 on, but no generator makes use of them. */
	for (uint32_t byte = BITS_AT(config4) / 8; byte < MIN(features->attr_size, RAW_SIZE);
	     byte += 8)
		add(features, (struct novelty){ NEW_FIELD, 8 * byte, 64 });
	ask_about_ioctls(&inquiry);
	ask_about_opens(&inquiry);

	bool has_asked = put_questions(&inquiry, 0, inquiry.questions.count);
	program_free(&inquiry.questions);
	free(inquiry.topics.items);
	return has_asked;
}

void novelties_print(const struct features *features, struct text *out)
{
	for_each(novelty, &features->novelties) {
		text_add(out, "  %s ", novelty->kind == NEW_IOCTL ? "ioctl" : "open");
		if (novelty->kind == NEW_IOCTL)
			request_print(novelty->number, SPELL_PROGRAM, out);
		else if (novelty->kind == NEW_OPEN_FLAG)
			text_add(out, "flags=%#lx", BIT(novelty->number));
		else if (novelty->kind == NEW_SOFTWARE_EVENT)
			text_add(out, "dummy u64@%zu=%u", BITS_AT(config) / 8, novelty->number);
		else
			raw_field_print(&(struct raw_field){ 0, (uint16_t)novelty->number,
							     (uint16_t)novelty->width },
					out);
		text_add(out, "\n");
	}
}
