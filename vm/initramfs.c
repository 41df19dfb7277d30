#include "vm/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"

EMBED(native_executor, EXECUTOR_PATH);
EMBED(foreign_executor, FOREIGN_EXECUTOR_PATH);

struct member {
	const char *path;
	mode_t mode;
	dev_t device;
	time_t time;
	size_t inode; /* 0 unless it may have other names */
	const char *link;
	const char *bytes;
	size_t size;
};

static bool explain(struct archive *archive, struct error *error)
{
	return no_target(error, "cannot build the initramfs: %s", archive_error_string(archive));
}

static bool add_member(struct archive *archive, const struct member *member, struct error *error)
{
	struct archive_entry *entry = archive_entry_new();

	archive_entry_set_pathname(entry, member->path);
	archive_entry_set_mode(entry, member->mode);
	archive_entry_set_rdev(entry, member->device);
	archive_entry_set_mtime(entry, member->time, 0);
	archive_entry_set_ino(entry, (la_int64_t)member->inode);
	archive_entry_set_nlink(entry, member->inode ? 2 : 1);
	archive_entry_set_symlink(entry, member->link);
	archive_entry_set_size(entry, (la_int64_t)member->size);

	bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
		     (!member->size || archive_write_data(archive, member->bytes, member->size) ==
					       (ssize_t)member->size);
	archive_entry_free(entry);
	return added || explain(archive, error);
}

/* The place of the file's first name, from 1. The archive has no room for the host's numbers. */
static size_t inode_of(const struct cargo *cargo, const struct stat *file)
{
	for (size_t i = 0; file->st_nlink > 1 && i < cargo->items.count; i++)
		if (cargo->items.items[i]->status.st_ino == file->st_ino &&
		    cargo->items.items[i]->status.st_dev == file->st_dev)
			return i + 1;
	return 0;
}

static bool add_item(struct archive *archive, const struct cargo *cargo,
		     const struct cargo_item *item, struct error *error)
{
	bool is_file = S_ISREG(item->status.st_mode);
	struct text content = { 0 };
	bool added =
		(!is_file || file_read(item->source, cargo->memory, &content, error)) &&
		add_member(archive,
			   &(struct member){ .path = item->guest_path + 1,
					     .mode = item->status.st_mode,
					     .time = item->status.st_mtime,
					     .inode = is_file ? inode_of(cargo, &item->status) : 0,
					     .link = is_file ? NULL : item->source,
					     .bytes = content.data,
					     .size = content.length },
			   error);

	text_free(&content);
	return added;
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

bool initramfs_write(const struct arch *arch, const struct cargo *cargo, int fd,
		     struct error *error)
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
	bool written = (archive_write_set_format_cpio_newc(archive) == ARCHIVE_OK &&
			archive_write_open_fd(archive, fd) == ARCHIVE_OK) ||
		       explain(archive, error);

	/* Before /init, so that a kernel which cannot unpack it all does not boot. */
	for (size_t i = 0; cargo && i < cargo->items.count; i++)
		written = written && add_item(archive, cargo, cargo->items.items[i], error);
	for_each_in_array(member, members)
		written = written && add_member(archive, member, error);
	written =
		written && (archive_write_close(archive) == ARCHIVE_OK || explain(archive, error));
	archive_write_free(archive);
	return written;
}
