#include "vm/kernel_config.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "vm/image.h"

#define GZIP_MAGIC "\x1f\x8b"
#define EMBEDDED_MARK "IKCFG_ST" GZIP_MAGIC
#define EMBEDDED_END "IKCFG_ED"
#define MAX_KERNEL_SIZE ((size_t)256 << 20)
#define MAX_CONFIG_SIZE ((size_t)4 << 20)

/* In a bzImage's header. */
enum {
	SETUP_SECTORS_AT = 0x1f1,
	MAGIC_AT = 0x202,
	PAYLOAD_AT = 0x248,
	SECTOR_SIZE = 512,
};

/* Empty unless it is a bzImage. */
static struct text unpack_bzimage(struct mapping image)
{
	struct text kernel = { 0 };
	struct error ignored;
	struct {
		uint32_t offset, size;
	} payload;

	if (image.size < PAYLOAD_AT + sizeof(payload) ||
	    memcmp(image.bytes + MAGIC_AT, "HdrS", 4) != 0)
		return kernel;
	memcpy(&payload, image.bytes + PAYLOAD_AT, sizeof(payload));

	size_t start =
		((size_t)(uint8_t)image.bytes[SETUP_SECTORS_AT] + 1) * SECTOR_SIZE + payload.offset;
	if (payload.size > sizeof(uint32_t) && start + payload.size <= image.size) {
		/* The kernel's size comes last, and only gzip has it as a part of the stream. */
		size_t suffix = starts_with(image.bytes + start, GZIP_MAGIC) ? 0 : sizeof(uint32_t);

		unpack(image.bytes + start, payload.size - suffix, MAX_KERNEL_SIZE, &kernel,
		       &ignored);
	}
	return kernel;
}

static bool keep_if_config(struct text *config)
{
	bool is_one = strstr(text_string(config), "\nCONFIG_PERF_EVENTS=");

	if (!is_one)
		text_truncate(config, 0);
	return is_one;
}

static bool is_regular(const char *path, struct stat *status)
{
	return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* What CONFIG_IKCONFIG puts there. */
static bool read_embedded(const char *path, struct text *config)
{
	AUTO(image) image;
	struct error ignored;

	if (!image_open(&image, path, &ignored))
		return false;

	AUTO(text) kernel = unpack_bzimage(image.plain);
	const char *all = kernel.data ?: image.plain.bytes;
	const char *end = all + (kernel.data ? kernel.length : image.plain.size);
	const char *start = memmem(all, (size_t)(end - all), EMBEDDED_MARK, strlen(EMBEDDED_MARK));
	if (start) {
		start += strlen(EMBEDDED_MARK) - strlen(GZIP_MAGIC);
		end = memmem(start, (size_t)(end - start), EMBEDDED_END, strlen(EMBEDDED_END))
			      ?: end;
		unpack(start, (size_t)(end - start), MAX_CONFIG_SIZE, config, &ignored);
	}
	return keep_if_config(config);
}

/* Distributions number a release in their own way, so only its series can be compared. */
static bool is_of_series(const struct text *config, const char *release)
{
	const char *heading = strstr(text_string(config), "# Linux/");
	const char *minor = strchr(release, '.');

	if (!heading || !minor)
		return true;

	const char *version = strchrnul(heading + strlen("# Linux/"), ' ');
	return *version && !strncmp(version + 1, release,
				    (size_t)(minor - release) + 2 + strspn(minor + 1, DIGITS));
}

static bool read_file(const char *path, const char *release, struct text *config)
{
	AUTO(text) packed = { 0 };
	struct error ignored;
	struct stat status;

	if (is_regular(path, &status) && file_read(path, MAX_CONFIG_SIZE, &packed, &ignored))
		unpack(text_string(&packed), packed.length, MAX_CONFIG_SIZE, config, &ignored);
	if (!is_of_series(config, release))
		text_truncate(config, 0);
	return keep_if_config(config);
}

static bool is_newer(const char *path, const char *image)
{
	struct stat file, built;

	return is_regular(path, &file) && is_regular(image, &built) &&
	       file.st_mtime > built.st_mtime;
}

static bool find_near(const char *image, const char *release, struct text *config,
		      struct text *origin)
{
	AUTO_FREE char *installed = format("config-%s", release);
	const char *const names[] = { installed, "config", ".config", "../../../.config",
				      "build/.config" };

	for_each_in_array(name, names) {
		AUTO_FREE char *path =
			format("%.*s%s", (int)(basename(image) - image), image, *name);
		AUTO_FREE char *real = realpath(path, NULL);

		if (read_file(path, release, config)) {
			text_add(origin, "%s%s", real ?: path,
				 ends_with(path, "/.config") && is_newer(path, image) ? STALE_CONFIG
										      : "");
			return true;
		}
	}
	return false;
}

static bool find_on_host(const char *release, struct text *config, struct text *origin)
{
	AUTO_FREE char *installed = format("/boot/config-%s", release);
	const char *const candidates[] = { "/proc/config.gz", installed };

	for_each_in_array(candidate, candidates)
		if (!config->length && read_file(*candidate, release, config))
			text_add(origin, "%s", *candidate);
	return config->length;
}

bool kernel_config_find(const struct target *target, const char *release, struct text *config,
			struct text *origin)
{
	if (target->is_host)
		return find_on_host(release, config, origin);

	AUTO_FREE char *image = realpath(target->image, NULL);
	if (!image || !read_embedded(image, config))
		return image && find_near(image, release, config, origin);
	text_add(origin, "the image itself");
	return true;
}
