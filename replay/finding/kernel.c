#include "replay/finding/kernel.h"

#include "program/program.h"

json_t *kernel_to_json(const struct features *features, const struct target *target)
{
	return json_pack("{s:o, s:s, s:o, s:o, s:b, s:s*}", "kernel",
			 field_string(features->release), "arch", target->arch, "fault",
			 field_string(target->fault), "append", field_string(target->append),
			 "host", target->is_host, "settings",
			 target->is_untuned ? settings_name(true) : NULL);
}

static void add_trait(const json_t *kernel, const char *lead, const char *key, struct text *out)
{
	text_add(out, "%s", *json_string_at(kernel, key) ? lead : "");
	text_add_plain(out, json_string_at(kernel, key));
}

void kernel_describe_json(const json_t *kernel, struct text *out)
{
	text_add_plain(out, json_says(kernel, "kernel", "") ? "unknown"
							    : json_string_at(kernel, "kernel"));
	add_trait(kernel, ", ", "arch", out);
	add_trait(kernel, ", fault ", "fault", out);
	if (json_flag_at(kernel, "host"))
		text_add(out, ", the host's own");
	if (json_says(kernel, "settings", settings_name(true)))
		text_add(out, ", the kernel's own settings");
	add_trait(kernel, ", with ", "append", out);
}

void kernel_describe(const struct features *features, const struct target *target, struct text *out)
{
	json_auto_t *kernel = kernel_to_json(features, target);

	kernel_describe_json(kernel, out);
}
