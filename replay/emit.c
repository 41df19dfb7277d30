/* A reproducer, from top to bottom. */
#include <stdlib.h>

#include "model/model.h"
#include "oracles/verdict.h"
#include "replay/emit_internal.h"

static void emit_promise(struct emitter *emitter, const struct claim *claim, struct text *out)
{
	int oracle = claim->oracle ? oracle_named(claim->oracle) : NONE;

	if (oracle != NONE)
		say_comment(out, phrase(emitter, "What should hold: %s. See %s.",
					oracle_promise(oracle)->promise,
					oracle_promise(oracle)->source));
}

static void emit_heading(struct emitter *emitter, struct text *out)
{
	const struct reproducer *reproducer = emitter->reproducer;
	const struct features *features = reproducer->features;

	say(out, "/*");
	if (reproducer->title)
		say_comment(out, phrase(emitter, "perf_event: %s", reproducer->title));
	else if (emitter->program->check[0])
		say_comment(out, phrase(emitter, "Checks that perf_event keeps the promise %s.",
					emitter->program->check));
	else
		say_comment(out, "Checks what perf_event promises of a sequence of calls.");
	if (features->release[0] && features->arch[0])
		say_comment(out, phrase(emitter, "%s Linux %s (%s).",
					reproducer->title ? "Seen on" : "Written for",
					features->release, features->arch));
	if (emitter->claims.count == 1)
		emit_promise(emitter, emitter->claims.items[0], out);
	if (!emitter->claims.count && !reproducer->is_crash)
		say_comment(out,
			    "No value is claimed: it checks only that each call goes as expected.");
	say(out, " *");
	say(out, " *   cc -Wall -Wextra -Werror -pthread repro.c && sudo ./a.out");
	say(out, " *");
	say(out, " * Exits 0 if the kernel behaves, 1 if it shows the bug, 4 if it cannot tell.");
	say(out, " */");
}

static void emit_with_trace(const struct reproducer *reproducer, struct text *out)
{
	struct emitter emitter = emitter_new(reproducer);
	struct text functions = { 0 }, code = { 0 };

	emit_functions(&emitter, &functions);
	emit_variables(&emitter, &code);
	text_add(&code, "%s", functions.data);

	emit_heading(&emitter, out);
	emit_helpers(code.data, emitter.is_supervised, out);
	text_add(out, "%s", code.data);
	text_free(&functions);
	text_free(&code);
	emitter_free(&emitter);
}

void emit_c(const struct reproducer *reproducer, struct text *out)
{
	if (reproducer->trace && reproducer->trace->count == reproducer->program->count) {
		emit_with_trace(reproducer, out);
		return;
	}

	/* A crash leaves no trace. */
	struct features assumed = features_assumed();
	struct trace trace =
		model_predict(reproducer->features->release[0] ? reproducer->features : &assumed,
			      reproducer->program);
	struct reproducer predicted = *reproducer;

	predicted.trace = &trace;
	emit_with_trace(&predicted, out);
	trace_free(&trace);
}

void emit_program(const struct program *program, struct text *out)
{
	struct features features = features_assumed();
	struct trace trace = model_predict(&features, program);
	struct claims claims =
		claims_about(&features, program, &trace,
			     program->check[0] ? oracle_named(program->check) : NONE);

	emit_c(&(struct reproducer){ .features = &features,
				     .program = program,
				     .trace = &trace,
				     .is_crash = starts_with(program->check, "kernel."),
				     .claims = claims.items,
				     .claim_count = claims.count },
	       out);
	free(claims.items);
	trace_free(&trace);
}
