#include <signal.h>

#include "oracles/oracle.h"

enum {
	HIGHEST_DESCRIPTOR = 1 << 20 /* fs.nr_open */
};

/* Signals may merge. */
static struct range as_signals(struct range overflows)
{
	return (struct range){ MIN(overflows.least, 1), overflows.most };
}

static void check_trap(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->signals->trapper;
	const struct op *work = fact->signals->trapped_in;
	/* Those workloads block every signal around each hit. */
	bool was_blocked = work->kind == OP_ACCESS ||
			   (work->kind == OP_WRITE && is_arm64(fact->model->features));

	if (event->source < SOURCE_KPROBE || event->encoding)
		claim_equal(out, just(word_of(fact->op, SIGNALS_TRAP_TYPE, "trap_type")),
			    constant(event->attr.type), "SIGTRAP does not carry the event's type");
	if (work->kind != OP_WRITE || !is_any_kernel(fact->model->features))
		claim_equal(out, just(word_of(fact->op, SIGNALS_TRAP_FLAGS, "trap_flags")),
			    constant(was_blocked), "SIGTRAP is wrong about TRAP_PERF_FLAG_ASYNC");
	if (event->source == SOURCE_BREAKPOINT)
		claim_equal(out, just(word_of(fact->op, SIGNALS_TRAP_ADDRESS, "trap_address")),
			    just(yielded(fact, work, watches_code(event) ? "entry" : "address")),
			    "SIGTRAP does not carry the address");
}

static void check_signals(const struct fact *fact, struct checker *out)
{
	const struct mailbox *due = fact->signals;
	size_t op = fact->op;
	struct premises was_trapped = given(word_of(op, SIGNALS_TRAPS, "traps"), IS_AT_LEAST, 1);

	claim_within(out, NULL, just(word_of(op, SIGNALS_COUNT, "count")),
		     as_signals(due->overflows), "the number of SIGIOs is wrong");
	claim_within(out, NULL, just(word_of(op, SIGNALS_TRAPS, "traps")), as_signals(due->traps),
		     "the number of SIGTRAPs is wrong");
	/* No signal is handled in less than a nanosecond. */
	if (is_blind(fact->model, BLIND_ANY_SIGNALS, due->overflows.most == UNBOUNDED))
		claim_at_most(out, just(word_of(op, SIGNALS_COUNT, "count")), elapsed(0, op),
			      "the number of SIGIOs is wrong");
	if (due->traps.most && !is_blind(fact->model, BLIND_MIXED_TRAPS, due->traps_are_mixed))
		claim_that(out, due->traps.least ? NULL : &was_trapped,
			   just(word_of(op, SIGNALS_TRAP_DATA, "trap_data")), IS_EQUAL,
			   constant((int64_t)due->trap_data), "SIGTRAP does not carry sig_data");
	if (due->trapped_in && !due->traps_are_mixed)
		check_trap(fact, out);
	if (!due->overflows.most)
		return;
	if (is_blind(fact->model, BLIND_MIXED_SIGNALS, !due->overflows.least || due->is_mixed)) {
		claim_within(out, NULL, just(word_of(op, SIGNALS_FD, "fd")),
			     (struct range){ 0, HIGHEST_DESCRIPTOR },
			     "SIGIO names the wrong descriptor");
		claim_within(out, NULL, just(word_of(op, SIGNALS_CODE, "code")),
			     (struct range){ 0, SI_KERNEL }, "SIGIO has a code that it never has");
		return;
	}
	claim_equal(out, just(word_of(op, SIGNALS_FD, "fd")),
		    just(value_of(VALUE_RESULT, due->async_op)),
		    "SIGIO names the wrong descriptor");

	struct premises none_merged = no_signal_merged(fact);
	if (!due->ends_with_hangup)
		claim_that(out, due->has_hangup ? &none_merged : NULL,
			   just(word_of(op, SIGNALS_CODE, "code")), IS_EQUAL, constant(POLL_IN),
			   "SIGIO does not say POLL_IN");
}

static void check_handler(const struct fact *fact, struct checker *out)
{
	struct value progress = value_of(VALUE_PROGRESS, fact->op);
	struct premises has_come = given(progress, IS_UNEQUAL, 0);
	bool may_be_late = fact->model->ways.signals_late && fact->due_at;

	claim_that(out, may_be_late ? &has_come : NULL, just(progress),
		   may_be_late ? IS_AT_LEAST : IS_EQUAL, constant((int64_t)fact->due_at),
		   "SIGIO came at the wrong point of the workload");
}

const struct oracle overflow_signal = {
	.about = { .name = "overflow.signal",
		   .promise =
			   "each overflow signals the owner, with the right descriptor; sigtrap reaches the thread, with its sig_data, type, flags and address",
		   .source = "perf_event_open(2), Overflow handling; perf_event.h, sigtrap" },
	.on = { [FACT_SIGNALS] = check_signals, [FACT_HANDLER] = check_handler },
};
