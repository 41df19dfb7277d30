#include "vm/image.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"

#define LARGEST_KERNEL ((size_t)512 << 20) /* a guest has no more */
#define ZBOOT_MAGIC "MZ\0\0zimg"

/* drivers/firmware/efi/libstub/zboot-header.S. Stub data and a signature follow the payload. */
struct zboot_header {
	char magic[8];
	uint32_t payload_offset, payload_size;
	uint32_t reserved[2];
	char compression[32];
};

struct mapping map_file(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	return bytes == MAP_FAILED ? (struct mapping){ "", 0 }
				   : (struct mapping){ bytes, (size_t)status.st_size };
}

void mapping_free(const struct mapping *file)
{
	if (file->size)
		munmap((void *)file->bytes, file->size);
}

/* NULL, with the cause, if not even the first bytes can be had. */
static struct archive *open_stream(const char *bytes, size_t size, struct error *error)
{
	struct archive *archive = archive_read_new();
	struct archive_entry *entry;

	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lzma(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_lzop(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_raw(archive);
	if (archive_read_open_memory(archive, bytes, size) == ARCHIVE_OK &&
	    archive_read_next_header(archive, &entry) == ARCHIVE_OK)
		return archive;
	error_set(error, STATUS_BAD_INPUT, "%s", archive_error_string(archive) ?: "it is damaged");
	archive_read_free(archive);
	return NULL;
}

/* libarchive does not look at gzip's checksum. Other data may follow it. */
static bool has_gzip_trailer(const char *bytes, size_t size, const char *plain, size_t length)
{
	uint32_t trailer[] = { (uint32_t)crc32_z(0, (const Bytef *)plain, length),
			       (uint32_t)length };

	return memmem(bytes, size, trailer, sizeof(trailer));
}

bool unpack(const char *bytes, size_t size, size_t limit, struct text *out, struct error *error)
{
	struct archive *archive = open_stream(bytes, size, error);
	char block[16384];
	ssize_t got;

	if (!archive)
		return false;
	while ((got = archive_read_data(archive, block, sizeof(block))) > 0 &&
	       out->length + (size_t)got <= limit)
		text_add_bytes(out, block, (size_t)got);

	bool is_whole = got == 0;
	if (got > 0)
		error_set(error, STATUS_BAD_INPUT, "it holds more than %zu MiB", limit >> 20);
	else if (got < 0)
		error_set(error, STATUS_BAD_INPUT, "%s",
			  archive_error_string(archive) ?: "it is damaged");
	else if (archive_filter_code(archive, 0) == ARCHIVE_FILTER_GZIP &&
		 !has_gzip_trailer(bytes, size, text_string(out), out->length))
		is_whole = bad_input(error, "its checksum is wrong");
	archive_read_free(archive);
	return is_whole;
}

/* A stream that does not even open is for unpack() to complain about. */
static bool is_compressed(struct mapping data)
{
	struct error ignored;
	struct archive *archive = data.size ? open_stream(data.bytes, data.size, &ignored) : NULL;
	bool is = archive ? archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE : data.size;

	archive_read_free(archive);
	return is;
}

static bool find_zboot_payload(struct mapping *data, const char *path, struct error *error)
{
	struct zboot_header header = { 0 };
	AUTO(text) name = { 0 };

	memcpy(&header, data->bytes, MIN(data->size, sizeof(header)));
	if (memcmp(header.magic, ZBOOT_MAGIC, sizeof(header.magic)) != 0)
		return true;
	if (data->size < sizeof(header) ||
	    (size_t)header.payload_offset + header.payload_size > data->size)
		return bad_input(error, "%s: the EFI zboot image is cut short", path);
	*data = (struct mapping){ data->bytes + header.payload_offset, header.payload_size };
	if (is_compressed(*data))
		return true;
	header.compression[sizeof(header.compression) - 1] = '\0';
	text_add_plain(&name, header.compression);
	return bad_input(error,
			 "%s: the EFI zboot image is damaged, or its compression (%s) is unknown",
			 path, text_string(&name));
}

bool image_open(struct image *image, const char *path, struct error *error)
{
	struct mapping data = map_file(path);
	struct error cause;

	*image = (struct image){ .plain = data, .file = data };
	if (access(path, R_OK) != 0)
		return bad_input(error, "%s: %s", path, strerror(errno));
	if (!find_zboot_payload(&data, path, error))
		return false;
	if (!is_compressed(data))
		return true;
	if (!unpack(data.bytes, data.size, LARGEST_KERNEL, &image->unpacked, &cause))
		return bad_input(error, "%s: cannot decompress the kernel image: %.200s", path,
				 cause.message);
	image->plain = (struct mapping){ text_string(&image->unpacked), image->unpacked.length };
	return true;
}

void image_free(struct image *image)
{
	mapping_free(&image->file);
	text_free(&image->unpacked);
}
