/* arm64 images, as distributions ship them. Nothing boots. */
#include <archive.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "tests/support/packing.h"
#include "vm/arch.h"
#include "vm/kernel_config.h"

#define CONFIG "#\nCONFIG_PERF_EVENTS=y\n"
#define PATH "vmlinuz"
#define PAYLOAD_AT 128

static const int filters[] = { ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_XZ,
			       ARCHIVE_FILTER_LZMA, ARCHIVE_FILTER_LZ4,	 ARCHIVE_FILTER_BZIP2 };
static struct text plain;
static struct error error;
static char *folder;

static int set_up(void **state)
{
	(void)state;
	memset(text_extend(&plain, 0x38), 0, 0x38);
	text_add(&plain, "ARM\x64 code IKCFG_ST");
	add_packed(&plain, ARCHIVE_FILTER_GZIP, CONFIG, strlen(CONFIG));
	text_add(&plain, "IKCFG_ED%2000s", "data");
	folder = folder_create_temporary(&error);
	return chdir(folder);
}

static int tear_down(void **state)
{
	(void)state;
	folder_remove(folder);
	free(folder);
	text_free(&plain);
	return 0;
}

/* As Makefile.zboot would, but for the stub. `*end` gets the payload's. */
static struct text pack(int filter, bool is_zboot, size_t *end)
{
	struct text file = { 0 };

	if (is_zboot)
		memset(text_extend(&file, PAYLOAD_AT), 0, PAYLOAD_AT);
	add_packed(&file, filter, plain.data, plain.length);
	*end = file.length;
	if (is_zboot) {
		uint32_t header[] = { 0x5a4d, 0x676d697a, PAYLOAD_AT, (uint32_t)*end - PAYLOAD_AT };

		memcpy(file.data, header, sizeof(header));
		memcpy(file.data + 24, "new\n", sizeof("new\n"));
		text_add(&file, "the size, the stub's data and a signature");
	}
	return file;
}

/* False if it is refused. Otherwise it must be the very kernel that was packed. */
static bool is_taken(const char *bytes, size_t size)
{
	struct image image;

	assert_true(file_write(PATH, bytes, size, &error));

	bool is_open = image_open(&image, PATH, &error);
	const struct arch *arch = is_open ? arch_of_image(image.plain, PATH, &error) : NULL;

	if (arch) {
		assert_string_equal(arch->name, "arm64");
		assert_int_equal(image.plain.size, plain.length);
		assert_memory_equal(image.plain.bytes, plain.data, plain.length);
	} else {
		assert_int_equal(error.status, STATUS_BAD_INPUT);
		assert_true(starts_with(error.message, PATH));
	}
	image_free(&image);
	return arch;
}

static void each_form_gives_the_image_and_its_configuration(void **state)
{
	(void)state;
	for_each_in_array(filter, filters) {
		for (int is_zboot = 0; is_zboot < 2; is_zboot++) {
			size_t end;
			struct text file = pack(*filter, is_zboot, &end), config = { 0 },
				    origin = { 0 };

			assert_true(is_taken(file.data, file.length));
			assert_true(kernel_config_find(&(struct target){ .image = PATH }, "",
						       &config, &origin));
			assert_string_equal(config.data, CONFIG);
			text_free(&file);
			text_free(&config);
			text_free(&origin);
		}
	}
}

/* With gzip and zstd, which are what kernels offer now. */
static void damage_never_reaches_a_guest(void **state)
{
	(void)state;
	for (int form = 0; form < 4; form++) {
		size_t end;
		struct text file = pack(filters[form / 2], form % 2, &end);

		for (size_t at = 0; at < end; at++) {
			assert_false(is_taken(file.data, at));
			if (filters[form / 2] != ARCHIVE_FILTER_GZIP)
				continue; /* libarchive, unlike zstd(1), writes no checksum */
			file.data[at] ^= 0x10;
			is_taken(file.data, file.length);
			file.data[at] ^= 0x10;
		}
		text_free(&file);
	}
}

static void an_unknown_compression_is_named(void **state)
{
	size_t end;
	struct text file = pack(ARCHIVE_FILTER_NONE, true, &end);

	(void)state;
	assert_false(is_taken(file.data, file.length));
	assert_non_null(strstr(error.message, "its compression (new"));
	assert_null(strchr(error.message, '\n'));
	text_free(&file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_gives_the_image_and_its_configuration),
		cmocka_unit_test(damage_never_reaches_a_guest),
		cmocka_unit_test(an_unknown_compression_is_named),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
