/* perfidy probe */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/prose.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/profile/novelties.h"
#include "fuzzer/profile/profile.h"
#include "program/omission.h"

static void show_text(const char *label, const char *foreign, struct text *out)
{
	text_add(out, "%-22s", label);
	text_add_plain(out, *foreign ? foreign : "none");
	text_add(out, "\n");
}

static void show_machine(const struct features *features, const struct guest *guest,
			 struct text *out)
{
	show_text("kernel", features->release, out);
	show_text("version", features->version, out);
	show_text("architecture", features->arch, out);
	show_text("guest",
		  is_host(features)	     ? "none: this machine"
		  : guest_is_emulated(guest) ? "emulated"
					     : "KVM",
		  out);
	text_add(out, "%-22s%" PRIu64 "\n", "CPUs", features->cpus);
	text_add(out, "%-22s%" PRIu64 " bytes\n", "perf_event_attr", features->attr_size);
	text_add(out, "%-22s%" PRIu64 "\n", "breakpoint slots", features->breakpoint_slots);
	text_add(out, "%-22s%" PRIu64 "\n", "hardware counters", features->counters);
	if (!features->counters && !is_host(features)) {
		text_add(out, "%-22s", "no PMU, since");
		prose_add_wrapped(out, guest_explain_no_pmu(guest), 22);
	}
	show_text("old ways", features->old_ways, out);
	show_text("other PMUs", features->pmus, out);
	show_text("other tracepoints", features->tracepoints, out);
}

static void list_lacking_bits(const char *field, const struct symbol *bits, uint64_t known,
			      struct text *out)
{
	for (; bits->word; bits++)
		if (!(known & (uint64_t)bits->value))
			text_add(out, "  %-22s not used in %s\n", bits->in_c, field);
}

static void list_skipped(const struct features *features, struct text *out)
{
	for_each_bit(omission, features->host_omits)
		text_add(out, "  %-22s %s\n", omission_specs[omission].name,
			 omission_specs[omission].reason);
	for_each_bit(feature, features_lacking(features))
		text_add(out, "  %-22s %s%s\n", feature_specs[feature].name,
			 feature_specs[feature].without,
			 feature_specs[feature].is_emulator_bug ? " (a bug in the emulator)" : "");
	for_each_bit(source, features_assumed().software_events & ~features->software_events)
		text_add(out, "  %-22s no such software event\n",
			 symbol_valued(source_choices, source)->word);
	list_lacking_bits("sample_type", sample_type_bits, features->sample_types, out);
	list_lacking_bits("read_format", read_format_bits, features->read_formats, out);
	for (const struct attr_field *field = attr_fields; field < attr_fields + attr_field_count;
	     field++) {
		bool is_flag = field->offset / 64 == ATTR_FLAGS_WORD;
		uint64_t lacking_flags = attr_published_flags() & ~features->attr_flags;

		if (is_flag ? lacking_flags & BIT(field->offset % 64)
			    : field->offset / 8 >= features->attr_size &&
				      !starts_with(field->name, "__"))
			text_add(out, "  %-22s not in this kernel's perf_event_attr\n",
				 field->name);
	}
}

static void list_gaps(const struct features *features, struct text *out)
{
	text_add(out, "\nNew to perfidy, and tried for crashes and for harm to other events:\n%s",
		 features->novelties.count ? "" : "  nothing\n");
	novelties_print(features, out);
	text_add(out, "\nNot generated:\n  %-22s set only where it is ignored or refused\n",
		 "branch_sample_type");
	if (features->attr_size > offsetof(struct perf_attr, config3))
		text_add(out, "  %-22s not set for a PMU that uses it\n", "config3");
	if (!*features->pmus)
		return;
	text_add(out, "  %-22s real AUX areas, and most events that libpfm4 does not name, of: ",
		 "PMUs");
	text_add_plain(out, features->pmus);
	text_add(out, "\n");
}

static const char *what_witnesses_say(const struct features *features, const struct known_bug *bug)
{
	if (features_say(features, bug->name, EVIDENCE_SHOWN))
		return "shows";
	if (features_say(features, bug->name, EVIDENCE_NOT_SHOWN))
		return "does not show";
	return bug->is_erratic	 ? "not tried: erratic"
	       : bug->is_harmful ? "not tried: harmful"
				 : "not checked";
}

static void list_known_bugs(const struct features *features, struct text *out)
{
	text_add(out, "\nKnown bugs:\n");
	for_each_bug(bug)
		text_add(out, "  %-32s %s%s\n", known_bugs[bug]->name,
			 what_witnesses_say(features, known_bugs[bug]),
			 should_lack(features, known_bugs[bug]) ? "; this release should lack it"
								: "");
}

static void list_tables(const char *survey, struct text *out)
{
	AUTO_FREE char *lines = format("%s", survey);

	text_add(out, "\nlibpfm4's tables:\n");
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		if (!starts_with(line, TABLE_KEY))
			continue;
		text_add(out, "  ");
		text_add_plain(out, line + strlen(TABLE_KEY));
		text_add(out, "\n");
	}
}

/* The generic names are encoded anywhere, so they are shown only where they open. */
static void list_hardware_events(const struct catalog *catalog, struct text *out)
{
	VECTOR(const struct catalog *) entries = { 0 };

	for_each_entry(entry, catalog)
		if (entry->limit || entry->attr.is.type >= PERF_TYPE_RAW)
			*vector_add(&entries) = entry;
	text_add(out, "\nHardware events (type, config, config1, how many fit):\n%s",
		 entries.count ? "" : "  none\n");
	while (entries.count--) {
		const struct catalog *entry = entries.items[entries.count];

		text_add(out, "  %2u %#12" PRIx64 " %#6" PRIx64 " %2u  ", entry->attr.is.type,
			 (uint64_t)entry->attr.is.config, (uint64_t)entry->attr.is.config1,
			 entry->fits);
		text_add_plain(out, entry->name);
		text_add(out, "\n");
	}
	free((void *)entries.items);
}

static void show_features(const struct features *features, const struct guest *guest,
			  const char *survey)
{
	AUTO(text) out = { 0 }, skipped = { 0 };

	show_machine(features, guest, &out);
	text_add(&out, "\nOffered:\n");
	for_each_bit(feature, features->offered & ~features->broken)
		text_add(&out, "  %s\n", feature_specs[feature].name);
	text_add(&out, "%s", features->broken ? "\nBroken:\n" : "");
	for_each_bit(feature, features->broken)
		text_add(&out, "  %s\n", feature_specs[feature].name);
	list_skipped(features, &skipped);
	text_add(&out, "\nSkipped:\n%s", skipped.length ? skipped.data : "  nothing\n");
	if (!is_host(features))
		list_gaps(features, &out);
	list_known_bugs(features, &out);
	list_tables(survey, &out);
	list_hardware_events(features->catalog, &out);
	fputs(out.data, stdout);
}

static bool probe(struct session *session, struct error *error)
{
	AUTO(text) survey = { 0 };

	if (!session_survey(session, NULL, &survey, error) || !novelties_probe(session, error) ||
	    !kernel_profile_complete(session, (struct profiling){ 0 }, error))
		return false;

	struct guest *guest = session_guest(session, error);
	if (guest)
		show_features(session_features(session), guest, text_string(&survey));
	return guest;
}

enum exit_status command_probe(const struct options *options)
{
	struct error error;
	struct target *target = target_new(&options->target, &error);
	struct session *session = target ? session_new(target, &error) : NULL;
	enum exit_status status =
		session && probe(session, &error) ? STATUS_CLEAN : error_report(&error);

	session_delete(session);
	target_delete(target);
	return status;
}
