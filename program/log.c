#include "program/log.h"

#include <stdlib.h>
#include <string.h>

#include "program/expect.h"
#include "program/print.h"

/* An operation is packed as its first fields, and the words after them that are not as usual. */
#define BODY_SIZE (sizeof(struct op) - offsetof(struct op, arg))
#define BODY_WORDS (BODY_SIZE / sizeof(uint64_t))

_Static_assert(BODY_SIZE % sizeof(uint64_t) == 0 && BODY_WORDS <= 64, "one mask must cover it");

enum {
	LONGEST_NUMBER = 10,
	WRITE_SIZE = 64 << 10,
};

struct body {
	uint64_t word[BODY_WORDS];
};

static struct body body_of(const struct op *op)
{
	struct body body;

	memcpy(&body, (const char *)op + offsetof(struct op, arg), sizeof(body));
	return body;
}

/* Seven bits to a byte, the low ones first. */
static uint8_t *put_number(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (uint8_t)(number | 0x80);
	*at++ = (uint8_t)number;
	return at;
}

static uint64_t take_number(const uint8_t **at)
{
	uint64_t number = 0;

	for (int shift = 0;; shift += 7) {
		uint8_t byte = *(*at)++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

static struct log_entry *last_entry(const struct log *log)
{
	return log->programs.count ? &log->programs.items[log->programs.count - 1] : NULL;
}

void log_begin_program(struct log *log, bool spins)
{
	struct log_entry *entry = last_entry(log);

	if (!entry || entry->count)
		entry = vector_add(&log->programs);
	*entry = (struct log_entry){ .first_byte = log->packed.length, .spins = spins };
	log->check[0] = '\0';
}

void log_add(struct log *log, const struct op *op)
{
	struct op blank = op_new((enum op_kind)op->kind, 0);
	struct body body = body_of(op), usual = body_of(&blank);
	uint8_t bytes[LONGEST_NUMBER * (BODY_WORDS + 3)] = { op->kind, op->actor, op->signal,
							     op->pin };
	uint64_t unusual = 0;

	for (size_t i = 0; i < BODY_WORDS; i++)
		unusual |= body.word[i] == usual.word[i] ? 0 : BIT(i);

	uint8_t *end = put_number(put_number(bytes + 4, op->race), unusual);
	for_each_bit(i, unusual)
		end = put_number(end, body.word[i]);
	if (!log->programs.count)
		log_begin_program(log, false);
	text_add_bytes(&log->packed, bytes, (size_t)(end - bytes));
	last_entry(log)->count++;
	log->op_count++;
}

void log_add_program(struct log *log, const struct program *program)
{
	log_begin_program(log, program->spins);
	last_entry(log)->is_untuned = program->is_untuned;
	last_entry(log)->expects = program->expects;
	memcpy(log->check, program->check, sizeof(log->check));
	for_each(op, program)
		log_add(log, op);
}

void log_drop_last(struct log *log)
{
	const struct log_entry *entry = last_entry(log);

	if (!entry)
		return;
	if (entry->count)
		text_truncate(&log->packed, entry->first_byte);
	log->op_count -= entry->count;
	log->programs.count--;
	log->check[0] = '\0';
}

struct log log_copy(const struct log *log)
{
	struct log copy = { .op_count = log->op_count, .packed = text_copy(&log->packed) };

	memcpy(copy.check, log->check, sizeof(copy.check));
	for_each(entry, &log->programs)
		*vector_add(&copy.programs) = *entry;
	return copy;
}

void log_free(struct log *log)
{
	free(log->programs.items);
	text_free(&log->packed);
	*log = (struct log){ 0 };
}

struct log_reader log_read(const struct log *log, size_t index)
{
	const struct log_entry *entry = &log->programs.items[index];

	return (struct log_reader){ (const uint8_t *)text_string(&log->packed) + entry->first_byte,
				    entry->count };
}

bool log_next(struct log_reader *reader, struct op *op)
{
	if (!reader->left)
		return false;
	reader->left--;
	*op = op_new((enum op_kind)reader->at[0], reader->at[1]);
	op->signal = reader->at[2];
	op->pin = reader->at[3];
	reader->at += 4;
	op->race = (uint32_t)take_number(&reader->at);

	struct body body = body_of(op);
	uint64_t unusual = take_number(&reader->at);
	for_each_bit(i, unusual)
		body.word[i] = take_number(&reader->at);
	memcpy((char *)op + offsetof(struct op, arg), &body, sizeof(body));
	return true;
}

static struct program without_operations(const struct log *log, size_t index)
{
	const struct log_entry *entry = &log->programs.items[index];
	struct program program = { .spins = entry->spins,
				   .is_untuned = entry->is_untuned,
				   .expects = entry->expects };

	if (index + 1 == log->programs.count)
		memcpy(program.check, log->check, sizeof(program.check));
	return program;
}

struct program log_program(const struct log *log, size_t index)
{
	struct program program = without_operations(log, index);
	struct log_reader reader = log_read(log, index);

	for (struct op op; log_next(&reader, &op);)
		program_add(&program, &op);
	return program;
}

uint64_t log_needs(const struct log *log)
{
	uint64_t needs = 0;

	for (size_t index = 0; index < log->programs.count; index++) {
		struct log_reader reader = log_read(log, index);

		for (struct op op; log_next(&reader, &op);)
			needs |= op_needs(&op);
	}
	return needs;
}

/* False if the stream has failed. Without one, the text is left to grow. */
static bool drain_into(FILE *stream, struct text *text, size_t least)
{
	if (!stream || text->length < least)
		return true;
	fwrite(text->data, 1, text->length, stream);
	text_truncate(text, 0);
	return !ferror(stream);
}

static void print_all(const struct log *log, struct text *text, FILE *stream)
{
	for (size_t index = 0; index < log->programs.count; index++) {
		struct program heading = without_operations(log, index);
		struct log_reader reader = log_read(log, index);
		uint32_t race = 0;

		if (!reader.left)
			continue;
		text_add(text, "%s", index ? "\n" : "");
		print_heading(&heading, text);
		for (struct op op; log_next(&reader, &op); race = op.race) {
			print_step(&op, race, text);
			if (!drain_into(stream, text, WRITE_SIZE))
				return;
		}
		print_step(NULL, race, text);
		if (heading.expects) {
			AUTO(program) program = log_program(log, index);

			program_print_expects(&program, text);
		}
	}
	drain_into(stream, text, 1);
}

void log_print(const struct log *log, struct text *out)
{
	print_all(log, out, NULL);
}

void log_write(const struct log *log, FILE *out)
{
	AUTO(text) text = { 0 };

	print_all(log, &text, out);
}
