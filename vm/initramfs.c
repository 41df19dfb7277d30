#include "vm/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/embed.h"

EMBED(native_executor, EXECUTOR_PATH);
EMBED(foreign_executor, FOREIGN_EXECUTOR_PATH);

struct member {
	const char *path;
	mode_t mode;
	dev_t device;
	const char *bytes;
	size_t size;
};

static bool add_member(struct archive *archive, const struct member *member)
{
	struct archive_entry *entry = archive_entry_new();

	archive_entry_set_pathname(entry, member->path);
	archive_entry_set_mode(entry, member->mode);
	archive_entry_set_rdev(entry, member->device);
	archive_entry_set_size(entry, (la_int64_t)member->size);
	archive_entry_set_nlink(entry, 1);

	bool added = archive_write_header(archive, entry) == ARCHIVE_OK;
	archive_entry_free(entry);
	return added &&
	       (!member->size ||
		archive_write_data(archive, member->bytes, member->size) == (ssize_t)member->size);
}

static size_t executor_size(const struct arch *arch)
{
	return arch_is_native(arch) ? EMBEDDED_SIZE(native_executor)
				    : EMBEDDED_SIZE(foreign_executor);
}

bool initramfs_has_executor(const struct arch *arch)
{
	return executor_size(arch) > 0;
}

bool initramfs_write_executor(int fd)
{
	size_t size = EMBEDDED_SIZE(native_executor);

	return write(fd, native_executor, size) == (ssize_t)size;
}

bool initramfs_write(const struct arch *arch, int fd, struct error *error)
{
	const struct member members[] = {
		{ .path = "dev", .mode = S_IFDIR | 0755 },
		{ .path = "dev/console", .mode = S_IFCHR | 0600, .device = makedev(5, 1) },
		{ .path = "dev/null", .mode = S_IFCHR | 0666, .device = makedev(1, 3) },
		{ .path = "dev/kmsg", .mode = S_IFCHR | 0644, .device = makedev(1, 11) },
		{ .path = "init",
		  .mode = S_IFREG | 0755,
		  .bytes = arch_is_native(arch) ? native_executor : foreign_executor,
		  .size = executor_size(arch) },
	};
	struct archive *archive = archive_write_new();
	bool written = archive_write_set_format_cpio_newc(archive) == ARCHIVE_OK &&
		       archive_write_open_fd(archive, fd) == ARCHIVE_OK;

	for_each_in_array(member, members)
		written = written && add_member(archive, member);
	if (!written || archive_write_close(archive) != ARCHIVE_OK)
		written = no_target(error, "cannot build the initramfs: %s",
				    archive_error_string(archive));
	archive_write_free(archive);
	return written;
}
