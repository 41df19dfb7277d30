#include "oracles/ring_content.h"

static struct sum found_in(const struct fact *fact, enum value_kind kind)
{
	struct value value = value_of(kind, fact->op);

	value.offset = kind == VALUE_REPEATED ? 0 : fact->batch->ring->callchains.offset;
	return just(value);
}

static void check_cookies(const struct fact *fact, struct checker *out,
			  const struct premises *is_whole)
{
	const struct callchains *due = &fact->batch->ring->callchains;
	struct premises none_dropped = fact->batch->is_roomy;

	if (!due->may_have_cookies) {
		claim_that(out, is_whole, found_in(fact, VALUE_COOKIES), IS_EQUAL, constant(0),
			   "a sample's callchain is deferred, though nothing asked for that");
		return;
	}
	if (!due->may_lack_cookies)
		claim_that(out, is_whole, found_in(fact, VALUE_COOKIES), IS_EQUAL,
			   just(records_of(fact->op, PERF_RECORD_SAMPLE)),
			   "a sample's callchain is not deferred");
	if (!due->listeners ||
	    is_blind(fact->model, BLIND_UNPAIRED_COOKIES, due->unanswered == UNBOUNDED))
		return;

	/* The ring may have been full until the drain before had ended. */
	if (due->is_disorderly)
		premises_add(&none_dropped, value_of(VALUE_LOST, fact->op), IS_EQUAL, 0);
	claim_within(out, &none_dropped, found_in(fact, VALUE_UNANSWERED),
		     (struct range){ 0, due->unanswered },
		     "a sample has a cookie, and its callchain never came");
}

static void check_batch(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	const struct premises *is_whole = fact->batch->is_intact ? NULL : &fact->batch->is_roomy;

	if (ring->callchains.offset > 0)
		check_cookies(fact, out, is_whole);
	else
		is_blind(fact->model, BLIND_UNPAIRED_COOKIES, ring->callchains.may_have_cookies);
	if (ring->callchains.listeners ||
	    offers(fact->model->features, FEATURE_DEFERRED_CALLCHAINS))
		claim_within(out, &fact->batch->is_roomy,
			     just(records_of(fact->op, PERF_RECORD_CALLCHAIN_DEFERRED)),
			     ring->due[PERF_RECORD_CALLCHAIN_DEFERRED],
			     "the number of deferred callchains is wrong");
	if (ring->callchains.listener && ring->due[PERF_RECORD_CALLCHAIN_DEFERRED].most)
		claim_that(out, is_whole, found_in(fact, VALUE_REPEATED), IS_EQUAL, constant(0),
			   "two deferred callchains have one cookie");
}

static void check_record(const struct fact *fact, struct checker *out)
{
	if (fact->record->type != PERF_RECORD_CALLCHAIN_DEFERRED)
		return;

	struct value depth = field_named(fact, "nr"), first = field_named(fact, "ip");
	struct sum size = constant(first.offset + (int64_t)sample_id_size(&fact->event->attr));

	sum_add(&size, 8, depth);
	claim_field(fact, out, field_named(fact, "size"), size);
	claim_field(fact, out, field_of(fact, 0, 0, "mode"), constant(PERF_RECORD_MISC_USER));
	claim_that(out, NULL, just(field_named(fact, "cookie")), IS_UNEQUAL, constant(0),
		   "the deferred callchain has no cookie");
	/* The first entry is where the task entered the kernel, which takes no unwinding. */
	if (fact->record->burst) {
		claim_at_least(out, just(depth), constant(1), "the deferred callchain is empty");
		claim_at_least(out, just(first), constant(1),
			       "the deferred callchain does not begin in user space");
	}
	claim_origin(fact, out);
}

const struct oracle ring_callchain = {
	.about = { .name = "ring.callchain",
		   .promise =
			   "a deferred sample has a cookie, and each event that asks gets that cookie's callchain, once",
		   .source = "perf_event.h, defer_callchain and PERF_RECORD_CALLCHAIN_DEFERRED",
		   .needs = BIT(FEATURE_DEFERRED_CALLCHAINS) },
	.on = { [FACT_BATCH] = check_batch, [FACT_RECORD] = check_record },
};
