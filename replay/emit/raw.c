#include "replay/emit/raw.h"

#include <inttypes.h>

#include "program/raw.h"
#include "replay/emit/names.h"
#include "replay/emit/text.h"

void emit_raw_fields(const struct op *open, const char *attr, struct text *out)
{
	for_each_raw_field(field, open)
	{
		uint64_t mask = raw_field_mask(field), bits = field->value << field->offset % 64;
		bool is_whole = field->width == 64;
		AUTO(text) name = { 0 };

		raw_field_print(field, &name);
		if (!is_whole && bits != mask && field->offset < 8 * ATTR_NEWEST_SIZE)
			say(out, "\t%s.word[%d] &= ~%#" PRIx64 "UL;", attr, field->offset / 64,
			    mask);
		say(out, "\t%s.word[%d] %s %#" PRIx64 "; /* %s */", attr, field->offset / 64,
		    is_whole ? "=" : "|=", bits, name.data);
	}
}

static const char *emit_buffer(struct emitter *emitter, size_t index, struct text *out)
{
	const char *buffer = yield_variable(emitter, index);
	uint64_t words[RAW_SIZE / 8] = { 0 };

	raw_apply(&emitter->program->items[index], words, ARRAY_SIZE(words));
	for (size_t word = 0; word < ARRAY_SIZE(words); word++) {
		if (words[word] && word < MAX_NAMED_WORDS)
			say(out, "\t%s.word%zu = (long)%#" PRIx64 ";", buffer, word, words[word]);
		else if (words[word])
			say(out, "\t%s.spare[%zu] = (long)%#" PRIx64 ";", buffer,
			    word - MAX_NAMED_WORDS, words[word]);
	}
	return buffer;
}

const char *emit_raw_request(struct emitter *emitter, size_t index, const char *event,
			     struct text *out)
{
	const int64_t *arg = emitter->program->items[index].arg;
	struct text text = { 0 };

	request_print(arg[IOCTL_REQUEST], SPELL_C, &text);
	text_add(&text, ", ");
	if (arg[IOCTL_BUFFER]) {
		text_add(&text, "&%s", emit_buffer(emitter, index, out));
	} else if (arg[IOCTL_EVENT] != NONE) {
		text_add(&text, "%s", event);
	} else {
		number_print(&text, arg[IOCTL_VALUE]);
		text_add(&text, "%s", arg[IOCTL_VALUE] < 0 ? "L" : "");
	}
	return phrase_from(emitter, &text);
}
