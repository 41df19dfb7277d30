/*
 * A run is judged against a sound kernel first. If that fails, the model imitates the known bugs,
 * in search of a mix of them that accounts for the whole run. What no mix accounts for is new.
 */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "oracles/checker.h"

#define ALL_QUIRKS (BIT(QUIRKS) - 1)

enum {
	DOUBTED_OCCASIONS = 32,
	EXHAUSTED_OCCASIONS = 8, /* so many are tried in every combination */
	SAMPLED_COMBINATIONS = 128,
};

struct attempt {
	struct imitation imitation;
	struct pass pass;
};

static void attempt_run(struct attempt *attempt, const struct run_to_check *run)
{
	attempt->pass = (struct pass){ .imitation = &attempt->imitation };
	pass_run(&attempt->pass, run);
}

static size_t reach(const struct attempt *attempt)
{
	return attempt->pass.has_failed ? attempt->pass.failure.claim.op : SIZE_MAX;
}

/* Replaces `best` if the imitation accounts for more of the run. */
static bool try_instead(struct attempt *best, const struct imitation *imitation,
			const struct run_to_check *run)
{
	struct attempt other = { .imitation = *imitation };

	attempt_run(&other, run);
	if (reach(&other) <= reach(best)) {
		pass_free(&other.pass);
		return false;
	}
	pass_free(&best->pass);
	*best = other;
	return true;
}

static void toggle_exception(struct imitation *imitation, const struct occasion *occasion)
{
	for (size_t i = 0; i < imitation->exception_count; i++) {
		if (is_same_occasion(&imitation->exceptions[i], occasion)) {
			imitation->exceptions[i] =
				imitation->exceptions[--imitation->exception_count];
			return;
		}
	}
	if (imitation->exception_count < ARRAY_SIZE(imitation->exceptions))
		imitation->exceptions[imitation->exception_count++] = *occasion;
}

static uint64_t quirks_met(const struct pass *pass)
{
	uint64_t quirks = 0;

	for_each(occasion, &pass->occasions)
		quirks |= BIT(occasion->quirk);
	return quirks;
}

/* The latest occasions of erratic quirks, those of the event that failed first. */
static size_t choose_doubted(const struct pass *pass, struct occasion doubted[DOUBTED_OCCASIONS])
{
	size_t count = 0;

	for (int is_own = 1; is_own >= 0; is_own--)
		for (size_t i = pass->occasions.count; i-- && count < DOUBTED_OCCASIONS;) {
			const struct occasion *occasion = &pass->occasions.items[i];

			if (quirk_specs[occasion->quirk].is_erratic &&
			    (occasion->event == pass->failed_event) == is_own)
				doubted[count++] = *occasion;
		}
	return count;
}

static bool try_toggling(struct attempt *best, const struct occasion *doubted, uint64_t chosen,
			 const struct run_to_check *run)
{
	struct imitation imitation = best->imitation;

	for_each_bit(which, chosen)
		toggle_exception(&imitation, &doubted[which]);
	return try_instead(best, &imitation, run);
}

static bool try_every_combination(struct attempt *best, const struct occasion *doubted,
				  size_t count, const struct run_to_check *run)
{
	for (int changes = 1; changes <= (int)count; changes++)
		for (uint64_t chosen = 1; chosen < BIT(count); chosen++)
			if (count_bits(chosen) == changes &&
			    try_toggling(best, doubted, chosen, run))
				return true;
	return false;
}

/*
 * Few of many occasions matter to one claim, so a sample finds them. The window grows slowly,
 * because earlier claims have settled the older ones. The seed is fixed, and so is the verdict.
 */
static bool try_some_combinations(struct attempt *best, const struct occasion *doubted,
				  size_t count, const struct run_to_check *run)
{
	struct random random = random_new(0, 0);

	for (size_t window = EXHAUSTED_OCCASIONS; window < count;) {
		window = MIN(window + window / 4, count);
		for (int i = 0; i < SAMPLED_COMBINATIONS; i++)
			if (try_toggling(best, doubted, random_below(&random, BIT(window)), run))
				return true;
	}
	return false;
}

/* Whether a quirk shows may hang on the scheduler, and a kernel may have had some mended. */
static bool improve(struct attempt *best, const struct run_to_check *run)
{
	struct occasion doubted[DOUBTED_OCCASIONS];
	size_t count = choose_doubted(&best->pass, doubted);
	uint64_t met = quirks_met(&best->pass);

	if (try_every_combination(best, doubted, MIN(count, EXHAUSTED_OCCASIONS), run))
		return true;
	for (uint64_t mended = met; mended; mended = (mended - 1) & met)
		if (try_instead(best, &(struct imitation){ .quirks = ALL_QUIRKS & ~mended }, run))
			return true;
	return try_some_combinations(best, doubted, count, run);
}

/* A quirk has shown if the run cannot be accounted for as far without it. */
static void add_known(struct verdict *verdict, const struct attempt *best,
		      const struct run_to_check *run)
{
	struct imitation needed = best->imitation;

	for (int quirk = QUIRKS; quirk--;) {
		struct attempt without = { .imitation = needed };

		if (!(quirks_met(&best->pass) & needed.quirks & BIT(quirk)))
			continue;
		without.imitation.quirks &= ~BIT(quirk);
		attempt_run(&without, run);
		if (reach(&without) < reach(best)) {
			without.pass.failure.quirk = quirk;
			*vector_add(&verdict->failures) = without.pass.failure;
		} else {
			needed = without.imitation;
		}
		pass_free(&without.pass);
	}
}

static void add_alternative(struct claim *claim, const struct comparison *comparison)
{
	for (size_t i = 0; i < claim->count; i++)
		if (comparison_same(&claim->alternatives[i], comparison))
			return;
	if (claim->count < MAX_ALTERNATIVES)
		claim->alternatives[claim->count++] = *comparison;
}

/* So that a new bug's reproducer passes whether the known ones have been mended or not. */
static void allow_for(struct claim *claim, const struct imitation *imitation,
		      const struct run_to_check *run)
{
	struct claims claims = { 0 };
	struct pass pass = { .imitation = imitation, .claims = &claims, .only_oracle = NONE };

	pass_run(&pass, run);
	for_each(other, &claims)
		if (other->op == claim->op && strcmp(other->complaint, claim->complaint) == 0 &&
		    sum_same(&other->alternatives[0].seen, &claim->alternatives[0].seen) &&
		    claim_evaluate(other, run->trace) == CLAIM_FAILS)
			for (size_t i = 0; i < other->count; i++)
				add_alternative(claim, &other->alternatives[i]);
	free(claims.items);
	pass_free(&pass);
}

static int by_place(const void *a, const void *b)
{
	const struct failure *first = a, *second = b;

	return (int)first->claim.op - (int)second->claim.op ?: first->quirk - second->quirk;
}

static void explain(struct verdict *verdict, const struct run_to_check *run)
{
	const struct imitation all = { .quirks = ALL_QUIRKS };
	struct attempt best = { .imitation = all };

	attempt_run(&best, run);
	while (best.pass.has_failed && improve(&best, run))
		;
	add_known(verdict, &best, run);
	if (best.pass.has_failed) {
		if (best.pass.occasions.count) {
			allow_for(&best.pass.failure.claim, NULL, run);
			allow_for(&best.pass.failure.claim, &all, run);
		}
		*vector_add(&verdict->failures) = best.pass.failure;
	}
	if (verdict->failures.count)
		qsort(verdict->failures.items, verdict->failures.count, sizeof(struct failure),
		      by_place);
	pass_free(&best.pass);
}

struct verdict judge(const struct features *features, const struct program *program,
		     const struct trace *trace)
{
	struct run_to_check run = { features, program, trace };
	struct verdict verdict = { 0 };
	struct pass sound = { .tally = &verdict.tally, .situations = &verdict.situations };

	pass_run(&sound, &run);
	if (sound.has_failed)
		explain(&verdict, &run);
	pass_free(&sound);
	for (size_t i = 0; i < MIN(program->count, trace->count); i++)
		verdict.tally.perf_calls += op_is_perf_call(&program->items[i]) &&
					    trace->results[i].is_done &&
					    trace->results[i].value >= 0;
	verdict.tally.claims[oracle_named("kernel.crash")] += !omits(features, OMIT_KERNEL_LOG);
	verdict.tally.claims[oracle_named("kernel.hang")]++;
	return verdict;
}

int judge_crash(const struct features *features, const struct program *program, const char *title)
{
	uint64_t titled = 0, met = 0;

	for_each_bit(quirk, ALL_QUIRKS) {
		const struct quirk_spec *spec = &quirk_specs[quirk];
		const char *crash =
			is_arm64(features) && spec->arm64_crash ? spec->arm64_crash : spec->crash;

		titled |= crash && strcmp(crash, title ?: crash) == 0 ? BIT(quirk) : 0;
	}
	if (!titled)
		return NONE;

	struct model *model = model_new(features, program, NULL);
	model_advance(model, program->count);
	for_each(occasion, &model->occasions)
		met |= BIT(occasion->quirk);
	titled &= model->has_stopped ? ALL_QUIRKS : met;
	model_delete(model);
	return titled ? next_bit(titled, 0) : NONE;
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->failures.items);
	free(verdict->situations.items);
	*verdict = (struct verdict){ 0 };
}

void tally_add(struct tally *total, const struct tally *more)
{
	for (int oracle = 0; oracle < MAX_ORACLES; oracle++)
		total->claims[oracle] += more->claims[oracle];
	total->undecided += more->undecided;
	total->calls += more->calls;
	total->failed_calls += more->failed_calls;
	total->perf_calls += more->perf_calls;
	total->exact_reads += more->exact_reads;
	total->exact_reads_checked += more->exact_reads_checked;
}

struct claims claims_about(const struct features *features, const struct program *program,
			   const struct trace *trace, int oracle_or_none)
{
	struct claims claims = { 0 };
	struct pass pass = { .claims = &claims, .only_oracle = oracle_or_none };

	pass_run(&pass, &(struct run_to_check){ features, program, trace });
	pass_free(&pass);
	return claims;
}
