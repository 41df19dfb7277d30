/* A reproducer, from top to bottom. */
#include "replay/emit/emit.h"

#include <stdio.h>
#include <string.h>

#include "model/model.h"
#include "oracles/verdict.h"
#include "program/expect.h"
#include "replay/emit/checkpatch.h"
#include "replay/emit/functions.h"
#include "replay/emit/helpers.h"
#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/text.h"

static const struct promise *promise_checked(const struct emitter *emitter)
{
	int oracle = oracle_named(emitter->program->check);

	if (oracle == NONE && emitter->claims.count == 1)
		oracle = oracle_named(emitter->claims.items[0]->oracle);
	return oracle == NONE || !emitter->claims.count ? NULL : oracle_promise(oracle);
}

static void emit_heading(struct emitter *emitter, struct text *out)
{
	const struct reproducer *reproducer = emitter->reproducer;
	const struct features *features = reproducer->features;
	const struct promise *promise = promise_checked(emitter);
	const char *kernel = "";

	if (features->release[0] && features->arch[0])
		kernel = phrase(emitter, " (Linux %s, %s)", features->release, features->arch);
	say(out, "// SPDX-License-Identifier: GPL-2.0-only\n/*");
	if (reproducer->title)
		say_comment(out, phrase(emitter, "perf_event: %s%s.%s", reproducer->title, kernel,
					promise ? phrase(emitter, " See %.*s.",
							 (int)strcspn(promise->source, ";"),
							 promise->source)
						: ""));
	else if (reproducer->is_crash)
		say_comment(out,
			    "perf_event: these calls should not make the kernel warn or hang.");
	else if (promise)
		say_comment(out, phrase(emitter, "perf_event promises: %s. See %s.",
					promise->promise, promise->source));
	else
		say_comment(out,
			    phrase(emitter, "perf_event: checks what these calls give%s.", kernel));
	if (!emitter->claims.count && !reproducer->is_crash)
		say_comment(out, "No value is claimed, only that each call goes as expected.");
	if (reproducer->has_last_claims)
		say_comment(
			out,
			phrase(emitter,
			       "Values are checked from operation %u on; `perfidy run` checks all.",
			       reproducer->claims[0].op));
	if (reproducer->selftest && *reproducer->selftest->comment)
		say(out, " *");
	if (!reproducer->selftest)
		say(out,
		    " * cc -pthread repro.c && %s./a.out  # exits 1 on the bug, 0 without, 4 if it "
		    "cannot tell",
		    omits(features, OMIT_PRIVILEGE) ? "" : "sudo ");
	else if (*reproducer->selftest->comment)
		say_comment(out, reproducer->selftest->comment);
	say(out, " */");
}

void emit_c(const struct reproducer *reproducer, struct text *out)
{
	struct features assumed = features_assumed();
	struct reproducer traced = *reproducer;
	AUTO(trace) predicted = { 0 };
	AUTO(text) functions = { 0 }, code = { 0 };

	/* A crash leaves no trace. */
	if (!reproducer->trace || reproducer->trace->count != reproducer->program->count) {
		predicted = model_predict(reproducer->features->release[0] ? reproducer->features
									   : &assumed,
					  reproducer->program);
		traced.trace = &predicted;
	}

	AUTO(emitter) emitter = emitter_new(&traced);
	emit_functions(&emitter, &functions);
	emit_with_variables(&emitter, &functions, &code);
	emit_heading(&emitter, out);
	emit_helpers(&emitter, text_string(&code), out);
	fold_lines(text_string(&code), out);
	if (is_in_tree(&emitter)) {
		text_truncate(&code, 0);
		add_for_checkpatch(out->data, &code);
		SWAP(code, *out);
	}
}

/* Where a tracepoint is missing, the reproducer cannot tell. */
static struct features features_assumed_for(const struct program *program)
{
	struct features features = features_assumed();

	for_each(op, program) {
		size_t used = strlen(features.tracepoints);

		if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] == SOURCE_TRACEPOINT &&
		    !strstr(features.tracepoints, op->name))
			snprintf(features.tracepoints + used, sizeof(features.tracepoints) - used,
				 "%s ", op->name);
	}
	return features;
}

/* The C may meet a kernel that lacks a feature. Then it cannot tell, and has found no bug. */
static void drop_claims_of_support(struct claims *claims, const struct program *program,
				   const struct trace *trace)
{
	size_t kept = 0;

	for_each(claim, claims)
		if (!claim_is_about(claim, VALUE_RESULT) || trace->results[claim->op].value < 0 ||
		    !op_needs(&program->items[claim->op]) || !strcmp(claim->oracle, EXPECT_ORACLE))
			claims->items[kept++] = *claim;
	claims->count = kept;
}

bool emit_predicted(const struct features *asked, const struct program *program,
		    const struct selftest *selftest, struct text *out)
{
	struct features features = features_assumed_for(program);

	features.catalog = asked->catalog;
	memcpy(features.arch, asked->arch, sizeof(features.arch));

	AUTO(trace) trace = model_predict(&features, program);
	AUTO_FREE struct claims claims =
		claims_about(&features, program, &trace,
			     program->check[0] ? oracle_named(program->check) : NONE);
	bool is_crash = starts_with(program->check, "kernel.");

	drop_claims_of_support(&claims, program, &trace);
	if (selftest && !is_crash && !claims.count)
		return false;
	emit_c(&(struct reproducer){ .features = &features,
				     .program = program,
				     .trace = &trace,
				     .is_crash = is_crash,
				     .claims = claims.items,
				     .claim_count = claims.count,
				     .has_last_claims = claims.dropped,
				     .runs_to_show = selftest ? selftest->runs_to_show : 0,
				     .selftest = selftest },
	       out);
	return true;
}
