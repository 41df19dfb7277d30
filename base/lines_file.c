/* Lines from a file or a pipe. Apart from lines.c, since the executor has no libarchive. */
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/lines.h"

struct input {
	int fd;
	int read_errno;
	struct archive *archive;
	int status; /* of libarchive, once it has looked at the first bytes */
	char block[65536];
};

static la_ssize_t read_block(struct archive *archive, void *state, const void **block)
{
	struct input *input = state;
	/* A signal ends a poll, but not a read. */
	while (!interrupted() && poll(&(struct pollfd){ input->fd, POLLIN, 0 }, 1, 100) == 0)
		continue;

	ssize_t size = interrupted() ? (errno = EINTR, -1)
				     : read(input->fd, input->block, sizeof(input->block));

	(void)archive;
	if (size < 0)
		input->read_errno = errno;
	*block = input->block;
	return size;
}

/* libarchive has no setting for zstd's window, and only its words tell that case from damage. */
static const char *describe_failure(struct archive *archive)
{
	return strstr(archive_error_string(archive) ?: "", "memory")
		       ? "it is compressed with a window beyond the decompressor's memory limit; "
			 "unpack it first, as with zstd -d --long=31"
		       : "the compressed data is cut short or damaged";
}

static ssize_t read_input(void *state, char *bytes, size_t size, const char **cause)
{
	struct input *input = state;
	ssize_t result = input->status == ARCHIVE_EOF ? 0 : -1;

	if (interrupted()) {
		*cause = "interrupted";
		return -1;
	}
	if (input->status == ARCHIVE_OK)
		result = archive_read_data(input->archive, bytes, size);
	if (result >= 0 && !input->read_errno)
		return result;
	*cause = input->read_errno ? strerror(input->read_errno) : describe_failure(input->archive);
	return -1;
}

static void close_input(void *state)
{
	struct input *input = state;

	archive_read_free(input->archive);
	close(input->fd);
	free(input);
}

static struct input *input_new(int fd)
{
	struct input *input = allocate(sizeof(*input));
	struct archive_entry *entry;

	input->fd = fd;
	input->archive = archive_read_new();
	archive_read_support_filter_gzip(input->archive);
	archive_read_support_filter_bzip2(input->archive);
	archive_read_support_filter_xz(input->archive);
	archive_read_support_filter_zstd(input->archive);
	archive_read_support_format_empty(input->archive);
	archive_read_support_format_raw(input->archive);
	input->status = archive_read_open(input->archive, input, NULL, read_block, NULL);
	if (input->status == ARCHIVE_OK)
		input->status = archive_read_next_header(input->archive, &entry);
	return input;
}

static const char *file_objection(int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return strerror(errno);
	if (S_ISDIR(status.st_mode))
		return strerror(EISDIR);
	return (uint64_t)status.st_size > MAX_TEXT_SIZE ? "larger than the limit of 16 GiB" : NULL;
}

bool lines_open_file(struct lines *lines, const char *path, struct error *error)
{
	bool is_standard = strcmp(path, "-") == 0;
	const char *name = is_standard ? "standard input" : path;
	int fd = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			     : open(path, O_RDONLY | O_CLOEXEC);
	const char *objection = file_objection(fd);

	if (objection) {
		close(fd);
		*lines = (struct lines){ .name = name };
		return bad_input(error, "%s: %s", name, objection);
	}
	return lines_open_source(
		lines, name, (struct byte_source){ input_new(fd), read_input, close_input }, error);
}
