#include "vm/annotate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "vm/arch.h"
#include "vm/frames.h"
#include "vm/vmlinux.h"

#define TOOL_TIME_LIMIT (120 * SECOND)

enum {
	MAX_FRAMES = 400,
	MAX_INLINED = 32,
	KSYM_NAME_LEN = 512,
};

struct place {
	const char *function, *file_and_line;
};

/* A "symbol+0xOFFSET/0xSIZE" in the report. */
struct frame {
	const char *line_end;
	char symbol[KSYM_NAME_LEN];
	uint64_t offset, size;
	bool is_return_address;

	uint64_t address;
	unsigned matches; /* symbols of that name and size; static functions may share both */
	struct place places[MAX_INLINED]; /* innermost first */
	size_t place_count;
};

struct annotation {
	const char *vmlinux;
	const struct arch *arch;
	VECTOR(struct frame) frames;
	const char *source_folder, *build_folder; /* left out of file names; may be NULL */
};

/* A return address lies after the call, perhaps on the next line. These lines give none. */
static bool is_exact(const char *line)
{
	return strstr(line, "RIP: ") || strstr(line, "pc : ") || strstr(line, "WARNING: ");
}

static bool parse_frame(const char *line, struct frame *frame)
{
	const char *symbol = frames_find(line), *plus = symbol ? strstr(symbol, "+0x") : NULL;
	char *end;

	if (!plus)
		return false;
	snprintf(frame->symbol, sizeof(frame->symbol), "%.*s", (int)(plus - symbol), symbol);
	frame->offset = strtoull(plus + 1, &end, 16);
	if (*end != '/')
		return false;
	frame->size = strtoull(end + 1, &end, 16);
	frame->is_return_address = frame->offset && !is_exact(line);
	/* That is no return address, but a pointer to the next function. */
	if (frame->offset == frame->size && strstr(line, "? "))
		return false;
	/* A module's name follows its symbols. */
	return frame->offset <= frame->size && !starts_with(end, " [");
}

/* arm64 begins a trace with the "pc" once more. */
static void inherit_exactness(const struct annotation *annotation, struct frame *frame)
{
	for_each(earlier, &annotation->frames)
		if (!earlier->is_return_address && earlier->offset == frame->offset &&
		    strcmp(earlier->symbol, frame->symbol) == 0)
			frame->is_return_address = false;
}

static void collect_frames(struct annotation *annotation, const char *report)
{
	for (const char *at = report; *at && annotation->frames.count < MAX_FRAMES;) {
		struct frame frame = { .line_end = strchrnul(at, '\n') };
		AUTO_FREE char *line = format("%.*s", (int)(frame.line_end - at), at);

		if (parse_frame(line, &frame)) {
			inherit_exactness(annotation, &frame);
			*vector_add(&annotation->frames) = frame;
		}
		at = frame.line_end + (*frame.line_end != '\0');
	}
}

/* The architecture's own binutils if they are there; the host's read most other ELF files too. */
static char *tool_name(const struct arch *arch, const char *tool)
{
	char *name = format("%s-%s", arch->triplet, tool);

	if (command_exists(name))
		return name;
	free(name);
	return format("%s", tool);
}

static struct text output_of(const char *const *arguments)
{
	AUTO(command) command = { .arguments = arguments,
				  .time_limit = TOOL_TIME_LIMIT,
				  .outlasts_interrupt = true };
	struct error ignored;
	bool has_run = command_run(&command, &ignored) && command.status == 0;

	return has_run ? text_copy(&command.output) : (struct text){ 0 };
}

static void match_symbol(struct annotation *annotation, const char *name, uint64_t address,
			 uint64_t size)
{
	for_each(frame, &annotation->frames) {
		if (frame->size != size || strcmp(frame->symbol, name) != 0)
			continue;
		frame->address = address + frame->offset - frame->is_return_address;
		frame->matches++;
	}
}

/* The kernel gives as a symbol's size the distance to the next. */
static void find_addresses(struct annotation *annotation)
{
	AUTO_FREE char *nm = tool_name(annotation->arch, "nm");
	AUTO(text) listing = output_of(
		(const char *[]){ nm, "-n", "--defined-only", annotation->vmlinux, NULL });
	AUTO_FREE VECTOR(const char *) aliases = { 0 };
	uint64_t previous = 0;

	for (char *rest = listing.data, *line; (line = strsep(&rest, "\n"));) {
		uint64_t address = strtoull(line, NULL, 16);
		const char *name = strrchr(line, ' ');

		if (!name || name[1] == '$' || starts_with(name, " .L"))
			continue;
		if (address != previous) {
			for_each(alias, &aliases)
				match_symbol(annotation, *alias, previous, address - previous);
			aliases.count = 0;
			previous = address;
		}
		*vector_add(&aliases) = name + 1;
	}
}

/* For each address, addr2line prints it, and then pairs of lines: a function, and its place. */
static void read_places(struct annotation *annotation, char *output)
{
	size_t begun = 0;

	for (char *line; (line = strsep(&output, "\n"));) {
		if (starts_with(line, "0x")) {
			begun++;
			continue;
		}

		char *place = strsep(&output, "\n");
		if (!place || !begun || begun > annotation->frames.count)
			break;

		struct frame *frame = &annotation->frames.items[begun - 1];
		char *discriminator = strstr(place, " (discriminator");

		if (discriminator)
			*discriminator = '\0';
		if (frame->matches == 1 && frame->place_count < MAX_INLINED &&
		    !ends_with(place, "?") && !ends_with(place, ":0"))
			frame->places[frame->place_count++] = (struct place){ line, place };
	}
}

static struct text run_addr2line(const struct annotation *annotation)
{
	const char *const options[] = { "--addresses", "--functions", "--inlines", "-e",
					annotation->vmlinux };
	AUTO(paths) arguments = { 0 };

	*vector_add(&arguments) = tool_name(annotation->arch, "addr2line");
	for_each_in_array(option, options)
		*vector_add(&arguments) = format("%s", *option);
	for_each(frame, &annotation->frames)
		*vector_add(&arguments) = format("0x%" PRIx64, frame->address);
	*vector_add(&arguments) = NULL;
	return output_of((const char *const *)arguments.items);
}

static const char *within(const char *path, const char *folder)
{
	bool is_inside = folder && starts_with(path, folder) && path[strlen(folder)] == '/';

	return is_inside ? path + strlen(folder) + 1 : path;
}

/* The frame's own line, then what was inlined there, going inwards. */
static void add_places(struct text *out, const struct annotation *annotation,
		       const struct frame *frame)
{
	for (size_t i = frame->place_count; i--;) {
		const char *place =
			within(frame->places[i].file_and_line, annotation->source_folder);

		if (i + 1 < frame->place_count) {
			text_add(out, "\n%*sinlined: ", 20, "");
			text_add_plain(out, frame->places[i].function);
		}
		text_add(out, " ");
		text_add_plain(out, within(within(place, annotation->build_folder), "."));
	}
}

void crash_annotate(const struct target *target, const char *report, struct text *out)
{
	struct error ignored;
	AUTO_FREE char *vmlinux = vmlinux_find(target);
	struct annotation annotation = { vmlinux, .arch = arch_named(target->arch, &ignored) };

	if (vmlinux && annotation.arch)
		collect_frames(&annotation, report);
	if (vmlinux && annotation.frames.count) {
		find_addresses(&annotation);

		AUTO(text) places = run_addr2line(&annotation);
		/* Kbuild links "source" to the source tree, unless it builds in it. */
		AUTO_FREE char *build = vmlinux_build_folder(vmlinux);
		AUTO_FREE char *link = format("%s/source", build), *source = realpath(link, NULL);

		annotation.source_folder = source;
		annotation.build_folder = build;
		read_places(&annotation, places.data);
		for_each(frame, &annotation.frames) {
			text_add_bytes(out, report, (size_t)(frame->line_end - report));
			add_places(out, &annotation, frame);
			report = frame->line_end;
		}
	}
	text_add(out, "%s", report);
	free(annotation.frames.items);
}
