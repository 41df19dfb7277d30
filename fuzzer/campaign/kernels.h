/* Which kernels a campaign boots, and its own copies of them. Fixed before the jobs start. */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "fuzzer/profile/stored.h"
#include "fuzzer/store/kept_kernel.h"

struct kernels {
	struct target *target;
	struct target *other;	 /* NULL unless two are compared */
	struct target *baseline; /* NULL if there is none to boot */
	struct stored_profile stored;
	struct kernel_image image, baseline_image;
	/* Of all that their answers depend on. The second is empty without a baseline. */
	char identity[KERNEL_HASH_SIZE], baseline_identity[KERNEL_HASH_SIZE];
};

/* Given the target, finds the baseline and reads both images. */
bool kernels_identify(struct kernels *kernels, const struct options *options, struct error *error);
void kernels_free(struct kernels *kernels);

/* False: the state is another kernel's, and the error says how to go on. */
bool kernels_refuse(const struct kernels *kernels, const char *folder, const json_t *state,
		    struct error *error);
/* False if the copies would destroy somebody else's file. */
bool kernels_can_keep(const struct kernels *kernels, const char *folder, struct error *error);
/* Has the targets boot from copies. */
bool kernels_keep(struct kernels *kernels, struct workspace *workspace);
/* The findings so far may show only on the state's kernel. If that is another, it is kept for them.
 */
bool kernels_shelve(const struct kernels *kernels, struct workspace *workspace,
		    const json_t *state);
void kernels_save(const struct kernels *kernels, json_t *state);
