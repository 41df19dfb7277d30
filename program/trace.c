#include "program/trace.h"

#include <stdlib.h>
#include <string.h>

#include "program/link.h"

_Static_assert(sizeof(struct request_header) + MAX_OPS * sizeof(struct op) <= LINK_MAX_REQUEST,
	       "the link must hold the longest program");
_Static_assert(sizeof(struct trace_header) + MAX_OPS * sizeof(struct result) + MAX_TRACE_DATA <=
		       LINK_MAX_REPLY,
	       "the link must hold the longest trace");

const char *const ending_names[ENDINGS] = { "complete", "abandoned", "time-limit", "starved" };

struct trace trace_new(size_t op_count)
{
	return (struct trace){ .results = allocate(op_count * sizeof(struct result)),
			       .count = op_count };
}

struct trace trace_copy(const struct trace *trace)
{
	struct trace copy = { .header = trace->header, .count = trace->count };

	copy.results = duplicate(trace->results, trace->count * sizeof(struct result));
	text_add_bytes(&copy.data, trace->data.data, trace->data.length);
	return copy;
}

void trace_free(struct trace *trace)
{
	free(trace->results);
	text_free(&trace->data);
	*trace = (struct trace){ 0 };
}

const void *trace_yielded(const struct trace *trace, size_t op)
{
	return text_string(&trace->data) + trace->results[op].offset;
}

/* A race is judged whole or not at all. */
static size_t before_its_race(const struct program *program, size_t end)
{
	return end < program->count ? (size_t)(program_racers(program, &program->items[end]).items -
					       program->items)
				    : end;
}

size_t trace_finished(const struct trace *trace, const struct program *program)
{
	size_t end = 0;

	while (end < program->count && (trace->results[end].is_done || program->items[end].signal))
		end++;
	return before_its_race(program, end);
}

size_t trace_judgeable(const struct trace *trace, const struct program *program,
		       const struct features *features)
{
	size_t finished = trace_finished(trace, program);

	for (size_t i = 0; i < finished; i++) {
		const struct op *op = &program->items[i];
		/* It leaves nothing behind, and other tools' logs are full of them. */
		bool is_refused_open = op->kind == OP_OPEN && trace->results[i].value < 0;

		if (op_needs(op) & ~features->offered && !is_refused_open)
			return before_its_race(program, i);
	}
	return finished;
}

void request_encode(const struct program *program, struct manner manner, struct text *out)
{
	struct request_header header = { program->spins, program->is_untuned,
					 (uint32_t)program->count, manner };

	text_truncate(out, 0);
	text_add_bytes(out, &header, sizeof(header));
	text_add_bytes(out, program->items, program->count * sizeof(*program->items));
}

struct program request_program(const struct text *request)
{
	struct request_header *header = (struct request_header *)request->data;

	return (struct program){ .spins = header->spins,
				 .is_untuned = header->is_untuned,
				 .items = (struct op *)(header + 1),
				 .count = header->op_count };
}

/* The guest's kernel may be broken, so nothing in a reply is taken on trust. */
bool trace_decode(struct trace *trace, const struct program *program, const struct text *reply)
{
	size_t results_size = program->count * sizeof(struct result);
	size_t data_start = sizeof(trace->header) + results_size;

	if (reply->length < data_start)
		return false;
	*trace = trace_new(program->count);
	memcpy(&trace->header, reply->data, sizeof(trace->header));
	memcpy(trace->results, reply->data + sizeof(trace->header), results_size);
	text_add_bytes(&trace->data, reply->data + data_start, reply->length - data_start);

	bool is_sound = trace->header.ending < ENDINGS;
	for (size_t i = 0; i < trace->count; i++) {
		const struct result *result = &trace->results[i];

		is_sound &= (result->offset | result->size) % 8 == 0 &&
			    (size_t)result->offset + result->size <= trace->data.length;
	}
	if (!is_sound)
		trace_free(trace);
	return is_sound;
}
