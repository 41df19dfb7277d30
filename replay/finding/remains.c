#include "replay/finding/remains.h"

#include "base/file.h"

#define LARGEST_FILE ((size_t)64 << 20)

static bool is_safe(const char *path, struct error *error)
{
	return !path_is_taken(path) || is_real_file(path) ||
	       bad_input(error, "%s is not a regular file", path);
}

bool remains_read_file(const char *folder, const char *name, struct text *content,
		       struct error *error)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);

	return is_safe(path, error) && file_read(path, LARGEST_FILE, content, error);
}

json_t *remains_read_json(const char *folder, const char *name, unsigned version,
			  struct error *error)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);

	return is_safe(path, error) ? field_load(path, version, error) : NULL;
}

bool remains_read_trace(const char *folder, const char *name, struct recording *recording,
			struct error *error)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);
	AUTO(text) text = { 0 };

	return remains_read_file(folder, name, &text, error) &&
	       recording_parse(recording, path, &text, error);
}

bool remains_load(struct operand *operand, const char *folder, struct error *error)
{
	static const char *const stand_ins[] = { "program.txt", "original.txt" };
	static const char *const inputs[] = { "trace.txt", "program.txt", "original.txt" };

	for_each_in_array(name, inputs) {
		AUTO_FREE char *path = format("%s/%s", folder, *name);

		if (!is_safe(path, error))
			return false;
	}

	bool is_loaded = operand_load_log(operand, folder, error);
	for_each_in_array(name, stand_ins) {
		AUTO_FREE char *path = format("%s/%s", folder, *name);
		struct error warning;

		if (!is_loaded && operand_load_log(operand, path, &warning)) {
			error_set(&warning, STATUS_CLEAN, "%.1900s; %s stands in", error->message,
				  *name);
			error_report(&warning);
			is_loaded = true;
		}
	}
	return is_loaded;
}
