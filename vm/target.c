#include "vm/target.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/parallel.h"
#include "program/program.h"
#include "vm/arch.h"
#include "vm/cache.h"
#include "vm/host.h"
#include "vm/kvm.h"
#include "vm/qemu_program.h"
#include "vm/snapshot.h"

#define FAULT_KERNEL "fault"
#define DEBUG_KERNEL "debug"
#define FAULT_KERNEL_SCRIPT "kernel/build.sh"
/* The kernel takes 2,048 bytes, ours among them. */
#define MAX_APPEND 1400

EMBED(stock_kernel_script, "scripts/stock-kernel.sh");

static char *run_stock_script(const char *request, const struct arch *arch, struct error *error)
{
	return cache_fetch(stock_kernel_script, request, arch->debian_name, request, error);
}

char *target_list_stock_kernels(const char *arch_name, bool is_bare, struct error *error)
{
	const struct arch *arch = arch_named(arch_name, error);
	char *list = arch ? run_stock_script(is_bare ? "--versions" : "--list", arch, error) : NULL;

	if (arch && !list)
		error_set(error, STATUS_NO_TARGET, "cannot list Debian's kernels");
	return list;
}

/* A folder above this program may be one in which anyone can write, such as /tmp. */
static bool is_ours(const char *path)
{
	struct stat file, program;

	return stat(path, &file) == 0 && stat("/proc/self/exe", &program) == 0 &&
	       (file.st_uid == program.st_uid || file.st_uid == geteuid());
}

/*
 * In $PERFIDY_SOURCE, or where `make install` puts it beside this program, or in the nearest folder
 * above this program that holds it.
 */
static char *find_script(const char *script)
{
	const char *source = getenv("PERFIDY_SOURCE");

	if (source && *source)
		return format("%s/%s", source, script);

	AUTO_FREE char *folder = realpath("/proc/self/exe", NULL);
	char *slash;

	for (int height = 0; folder && (slash = strrchr(folder, '/')); height++) {
		*slash = '\0';

		AUTO_FREE char *installed = format("%s/share/perfidy/%s", folder, script);
		AUTO_FREE char *in_tree = format("%s/%s", folder, script);

		if (height == 1 && is_ours(installed))
			return format("%s", installed);
		if (*folder && is_ours(in_tree))
			return format("%s", in_tree);
	}
	return NULL;
}

char *target_find_script(const char *script, struct error *error)
{
	AUTO_FREE char *path = find_script(script);

	if (path && file_exists(path))
		return format("%s", path);
	error_set(
		error, STATUS_NO_TARGET,
		"cannot find %s, which builds kernels: set PERFIDY_SOURCE to perfidy's source tree",
		script);
	return NULL;
}

static bool has_planted_faults(const char *kernel)
{
	return strcmp(kernel, FAULT_KERNEL) == 0 || strcmp(kernel, DEBUG_KERNEL) == 0;
}

/* The script knows which faults need the debug variant. */
static char *fault_image(const char *kernel, const char *fault, const struct arch *arch,
			 struct error *error)
{
	AUTO_FREE char *script = target_find_script(FAULT_KERNEL_SCRIPT, error);
	const char *variant = strcmp(kernel, DEBUG_KERNEL) == 0 ? "--debug" : NULL;
	const char *arguments[] = { script, arch->name, "--fault", fault, variant, NULL };

	return script ? cache_build(arguments, kernel, error) : NULL;
}

/* The image of the preferred architecture, or else of whichever the tree was built for. */
static char *image_in_tree(const char *tree, const struct arch *preferred, struct error *error)
{
	const struct arch *const candidates[] = { preferred, arch_other_than(preferred) };

	for_each_in_array(arch, candidates) {
		for_each_in_array(name, (*arch)->images_in_tree) {
			if (*name && folder_has(tree, *name))
				return format("%s/%s", tree, *name);
		}
	}
	error_set(error, STATUS_BAD_INPUT,
		  "%s is not a built kernel tree: it has no %s or %s; " FAULT_KERNEL_SCRIPT
		  " --tree builds one",
		  tree, candidates[0]->images_in_tree[0], candidates[1]->images_in_tree[0]);
	error->is_about_image = true;
	return NULL;
}

static bool matches(const char *name, const char *pattern)
{
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return false;

	bool is_match = regexec(&regex, name, 0, NULL, 0) == 0;
	regfree(&regex);
	return is_match;
}

/* A series always means Debian's. Any other name yields to an image or built tree of that name. */
static bool is_stock(const char *kernel)
{
	struct error ignored;

	if (matches(kernel, "^[0-9]+\\.[0-9]+(-rt)?$"))
		return true;
	if (!matches(kernel, "^([0-9]+\\.[0-9]+(\\.|-rc)[0-9]+|latest)(-rt)?$"))
		return false;
	if (!folder_exists(kernel))
		return !file_exists(kernel);

	AUTO_FREE char *image = image_in_tree(kernel, arch_named(NULL, &ignored), &ignored);
	return !image;
}

/* What keeps any guest from starting is reported before a download or a build. */
static char *find_image(const char *kernel, const char *fault, const char *qemu,
			const struct arch *arch, struct error *error)
{
	if ((has_planted_faults(kernel) || is_stock(kernel)) && !qemu_can_start(qemu, arch, error))
		return NULL;
	if (has_planted_faults(kernel))
		return fault_image(kernel, fault, arch, error);
	if (is_stock(kernel))
		return run_stock_script(kernel, arch, error);
	if (folder_exists(kernel))
		return image_in_tree(kernel, arch, error);
	if (file_exists(kernel))
		return format("%s", kernel);
	error_set(error, STATUS_BAD_INPUT,
		  "%s: no such file; a kernel is an image, a build tree, fault, debug, or one of "
		  "Debian's, such as " DEFAULT_SERIES " or latest",
		  kernel);
	error->is_about_image = true;
	return NULL;
}

bool target_check_options(const struct target_options *options, struct error *error)
{
	const char *accel = getenv("PERFIDY_ACCEL") ?: "",
		   *snapshots = getenv("PERFIDY_SNAPSHOTS") ?: "";

	if (*accel && strcmp(accel, "kvm") != 0 && strcmp(accel, "tcg") != 0 &&
	    strcmp(accel, SERIAL_ACCEL) != 0)
		return bad_input(error,
				 "PERFIDY_ACCEL takes kvm, tcg or " SERIAL_ACCEL ", not \"%.60s\"",
				 accel);
	if (*snapshots && strcmp(snapshots, "on") != 0 && strcmp(snapshots, "off") != 0)
		return bad_input(error, "PERFIDY_SNAPSHOTS takes on or off, not \"%.60s\"",
				 snapshots);
	if (options->is_host && (options->kernel || options->arch || options->append ||
				 options->fault || options->qemu))
		return bad_input(
			error,
			"--host boots nothing: leave out --kernel, --arch, --append, --fault and --qemu");
	if (options->is_host && options->settings)
		return bad_input(error, "--host changes no setting: leave out --settings");
	if (options->settings && strcmp(options->settings, settings_name(false)) != 0 &&
	    strcmp(options->settings, settings_name(true)) != 0)
		return bad_input(error, "--settings takes tuned or kernel, not \"%.60s\"",
				 options->settings);
	if (options->append && strlen(options->append) > MAX_APPEND)
		return bad_input(error, "--append is longer than %d bytes", MAX_APPEND);
	if (options->fault && !*options->fault)
		return bad_input(error, "--fault needs the name of a fault, or none");
	if (options->fault && options->kernel && is_stock(options->kernel))
		return bad_input(error,
				 "Debian's %s kernel has no planted faults: leave out --kernel to "
				 "use the one that has",
				 options->kernel);
	return true;
}

/* A rebuild must not change the kernel in mid-run, and QEMU cannot unpack every image. */
static bool hold_image(struct target *target, struct mapping plain, struct error *error)
{
	int fd = memfd_create("kernel", MFD_CLOEXEC);

	target->held_image = MAX(fd, 0);
	return (fd > 0 && write_all(fd, plain.bytes, plain.size)) ||
	       no_target(error, "cannot hold %s in memory: %s", target->image, strerror(errno));
}

/* `wanted` may be NULL. */
static const struct arch *open_image(struct image *image, const char *path,
				     const struct arch *wanted, struct error *error)
{
	if (!image_open(image, path, error))
		return NULL;

	const struct arch *found = arch_of_image(image->plain, path, error);
	if (!found || !wanted || found == wanted)
		return found;
	error_set(error, STATUS_BAD_INPUT, "%s is for %s, not %s", path, found->name, wanted->name);
	return NULL;
}

static bool take_image(struct target *target, const struct arch *wanted, struct error *error)
{
	AUTO(image) image;
	const struct arch *found = open_image(&image, target->image, wanted, error);

	if (!found) {
		error->is_about_image = true;
		return false;
	}
	target->arch = found->name;
	return qemu_can_start(target->qemu, found, error) && hold_image(target, image.plain, error);
}

static struct target *host_target(const struct arch *arch)
{
	struct target target = { .image = format("this machine"),
				 .arch = arch->name,
				 .append = format("%s", ""),
				 .is_host = true,
				 .has_fixed_settings = true };

	return duplicate(&target, sizeof(target));
}

/* Not the real path, since a wrapper may go by its link's name. */
static char *absolute(const char *path)
{
	AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);

	return here ? format("%s/%s", here, path) : format("%s", path);
}

struct target *target_new(const struct target_options *options, struct error *error)
{
	const struct arch *arch = arch_named(options->arch, error);
	const char *kernel = options->kernel, *fault = options->fault;

	if (!arch || !target_check_options(options, error))
		return NULL;
	if (options->is_host)
		return host_ask(error) ? host_target(arch) : NULL;
	if (!kernel)
		kernel = fault ? FAULT_KERNEL : DEFAULT_SERIES;
	if (!fault && has_planted_faults(kernel))
		fault = "none";

	char *image = find_image(kernel, fault, options->qemu, arch, error);
	if (!image)
		return NULL;

	struct target *target = allocate(sizeof(*target));
	target->image = image;
	target->append = format("%s", options->append ?: "");
	target->fault = fault ? format("%s", fault) : NULL;
	target->qemu = options->qemu ? absolute(options->qemu) : NULL;
	target->has_fixed_settings = options->settings;
	target->is_untuned =
		options->settings && strcmp(options->settings, settings_name(true)) == 0;
	for_each_in_array(snapshot, target->snapshots)
		*snapshot = snapshot_new();
	if (take_image(target, options->arch ? arch : NULL, error))
		return target;
	target_delete(target);
	return NULL;
}

/* Emulated CPUs that spin for one another gain nothing from a second guest on their two cores. */
unsigned target_usual_jobs(const struct target *target)
{
	const struct arch *arch = arch_named(target->arch, &(struct error){ 0 });

	if (target->is_host)
		return 1;
	if (kvm_is_usable(arch) || !emulator_for(target->qemu, arch)->is_parallel)
		return core_count();
	return MAX(core_count() / 2, 1);
}

void target_delete(struct target *target)
{
	if (!target)
		return;
	for_each_in_array(snapshot, target->snapshots)
		snapshot_delete(*snapshot);
	if (target->held_image)
		close(target->held_image);
	free(target->image);
	free(target->append);
	free(target->fault);
	free(target->qemu);
	free(target);
}
