#include "fuzzer/campaign/kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/prose.h"
#include "fuzzer/campaign/shelves.h"

static void identify(char identity[KERNEL_HASH_SIZE], const struct kernel_image *image,
		     const struct target *target, const struct features *stored)
{
	AUTO(text) all = { 0 };

	if (target)
		text_add(&all, "%s\n%s\n%s%s%s", image->hash, target->fault ?: "none",
			 target->append, target->qemu ? "\n" : "", target->qemu ?: "");
	else if (stored)
		features_print(stored, "", &all);
	if (all.length)
		snprintf(identity, KERNEL_HASH_SIZE, "%016" PRIx64, hash_string(all.data));
}

bool kernels_identify(struct kernels *kernels, const struct options *options, struct error *error)
{
	if (!baseline_find(options, kernels->target, &kernels->baseline, &kernels->stored, error) ||
	    !kernel_image_read(&kernels->image, kernels->target, error) ||
	    (kernels->baseline &&
	     !kernel_image_read(&kernels->baseline_image, kernels->baseline, error)))
		return false;
	identify(kernels->identity, &kernels->image, kernels->target, NULL);
	identify(kernels->baseline_identity, &kernels->baseline_image, kernels->baseline,
		 stored_features(&kernels->stored));
	return true;
}

void kernels_free(struct kernels *kernels)
{
	target_delete(kernels->target);
	target_delete(kernels->other);
	target_delete(kernels->baseline);
	json_decref(kernels->stored.summary);
	text_free(&kernels->image.bytes);
	text_free(&kernels->baseline_image.bytes);
}

bool kernels_refuse(const struct kernels *kernels, const char *folder, const json_t *state,
		    struct error *error)
{
	AUTO_FREE char *image = format("%s/kernel/" KEPT_IMAGE, folder);
	const char *const flags[][2] = { { "--out", folder },
					 { "--kernel", image },
					 { "--fault", json_string_at(state, "fault") },
					 { "--append", json_string_at(state, "append") },
					 { "--qemu", json_string_at(state, "qemu") } };
	AUTO(text) kept = { 0 };

	text_add(&kept, "\nTo go on with the kept one, pass");
	for_each_in_array(flag, flags) {
		if (*(*flag)[1]) {
			text_add(&kept, " %s ", (*flag)[0]);
			prose_add_shell_word(&kept, (*flag)[1]);
		}
	}
	error_set(
		error, STATUS_BAD_INPUT,
		"%s holds a campaign on another kernel: %s%s\n"
		"To go on with this one, add --new-kernel. To start afresh, choose another --out.",
		folder,
		json_says(state, "kernel_hash", kernels->image.hash)
			? "--fault, --append or --qemu has changed"
			: "the image has changed",
		json_flag_at(state, "host") ? "" : kept.data);
	return false;
}

bool kernels_can_keep(const struct kernels *kernels, const char *folder, struct error *error)
{
	return kernel_image_can_keep(&kernels->image, kernels->target, folder, "kernel", error) &&
	       (!kernels->baseline ||
		kernel_image_can_keep(&kernels->baseline_image, kernels->baseline, folder,
				      "baseline", error));
}

static bool keep(struct kernel_image *image, struct target *target, struct workspace *workspace,
		 const char *name)
{
	struct error error;
	bool is_kept = !target || kernel_image_keep(image, target, workspace_scratch(workspace),
						    workspace_folder(workspace), name, &error);

	text_free(&image->bytes);
	return workspace_check(workspace, is_kept, &error);
}

bool kernels_keep(struct kernels *kernels, struct workspace *workspace)
{
	return keep(&kernels->image, kernels->target, workspace, "kernel") &&
	       keep(&kernels->baseline_image, kernels->baseline, workspace, "baseline");
}

bool kernels_shelve(const struct kernels *kernels, struct workspace *workspace, const json_t *state)
{
	const char *hash = json_string_at(state, "kernel_hash"),
		   *folder = workspace_folder(workspace);

	if (strcmp(hash, kernels->image.hash) == 0)
		return true;

	AUTO_FREE char *kernel = format("%s/kernel", folder);
	AUTO_FREE char *former =
		format(FORMER_KERNEL_PREFIX "%.*s", (int)strspn(hash, "0123456789abcdef"), hash);
	AUTO_FREE char *image = format("../../%s/" KEPT_IMAGE, former);

	if (folder_exists(kernel) && !folder_has(folder, former) &&
	    workspace_move(workspace, kernel, ".", former))
		printf("the kernel of the findings so far is now in %s/%s\n", folder, former);
	/* Also if it was there already: a kill may have come between the two steps. */
	if (folder_has(folder, former))
		shelves_redirect(workspace, "../../kernel/" KEPT_IMAGE, image);
	return !workspace_has_failed(workspace, NULL);
}

void kernels_save(const struct kernels *kernels, json_t *state)
{
	field_put(state, "kernel_hash", field_string(kernels->image.hash));
	field_put(state, "kernel_identity", field_string(kernels->identity));
	field_put(state, "host", json_boolean(kernels->target->is_host));
	field_put(state, "fault", field_string(kernels->target->fault));
	field_put(state, "append", field_string(kernels->target->append));
	field_put(state, "qemu", field_string(kernels->target->qemu));
	field_put(state, "baseline_identity", field_string(kernels->baseline_identity));
}
