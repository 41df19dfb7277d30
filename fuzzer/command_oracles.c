/* perfidy oracles */
#include <jansson.h>
#include <stdlib.h>

#include "base/file.h"
#include "fuzzer/commands.h"
#include "oracles/verdict.h"

#define LATEST_SUMMARY "logs/latest/summary.json"
#define MAX_SUMMARY_BYTES ((size_t)64 << 20)

static json_t *parse_claims(const char *path, const struct text *text, struct error *error)
{
	json_error_t cause;
	json_t *summary = json_loadb(text_string(text), text->length, 0, &cause);
	json_t *claims = json_object_get(summary, "claims");

	claims = json_is_object(claims) ? json_incref(claims) : NULL;
	if (!summary)
		error_set(error, STATUS_BAD_INPUT, "%s:%d: %s", path, cause.line, cause.text);
	else if (!claims)
		error_set(error, STATUS_BAD_INPUT,
			  "%s is no campaign's summary: it has no \"claims\"", path);
	json_decref(summary);
	return claims;
}

static json_t *load_claims(const char *path, struct error *error)
{
	struct text text = { 0 };
	json_t *claims = file_read(path, MAX_SUMMARY_BYTES, &text, error)
				 ? parse_claims(path, &text, error)
				 : NULL;

	text_free(&text);
	return claims;
}

static void show_oracles(const json_t *claims)
{
	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		const struct promise *promise = oracle_promise(oracle);

		if (claims && !json_object_get(claims, promise->name))
			printf("%-24sskipped on that kernel\n", promise->name);
		else if (claims)
			printf("%-24s%.0f claims\n", promise->name,
			       json_number_value(json_object_get(claims, promise->name)));
		else
			printf("%s\n", promise->name);
		printf("    %s\n    Source: %s\n", promise->promise, promise->source);
	}
	printf("\nKnown kernel bugs, which are counted but fail no run:\n\n");
	for_each_in_array(quirk, quirk_specs)
		printf("%s\n    %s\n    Cause: %s\n", quirk->name, quirk->effect, quirk->cause);
}

enum exit_status command_oracles(const struct options *options)
{
	const char *named = options->operand_count ? options->operands[0] : LATEST_SUMMARY;
	char *path = format(folder_exists(named) ? "%s/summary.json" : "%s", named);
	struct error error;
	json_t *claims = load_claims(path, &error);

	if (!claims && options->operand_count) {
		free(path);
		return error_report(&error);
	}
	if (claims)
		printf("Claims are counted from %s.\n\n", path);
	else if (file_exists(path))
		error_report(
			&error); /* nobody asked for that file, so the list goes on without it */
	show_oracles(claims);
	json_decref(claims);
	free(path);
	return STATUS_CLEAN;
}
