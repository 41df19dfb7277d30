#include "vm/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/embed.h"
#include "base/file.h"

EMBED(native_executor, EXECUTOR_PATH);
EMBED(foreign_executor, FOREIGN_EXECUTOR_PATH);

struct member {
	const char *path;
	struct stat status;
	const char *link;
	struct mapping content;
};

static bool explain(struct archive *archive, struct error *error)
{
	return no_target(error, "cannot build the initramfs: %s", archive_error_string(archive));
}

static bool add_member(struct archive *archive, const struct member *member, struct error *error)
{
	struct archive_entry *entry = archive_entry_new();
	const struct stat *status = &member->status;
	size_t size = member->content.size;

	archive_entry_set_pathname(entry, member->path);
	archive_entry_set_mode(entry, status->st_mode);
	archive_entry_set_rdev(entry, status->st_rdev);
	archive_entry_set_mtime(entry, status->st_mtime, 0);
	/* The kernel links the names of a file by these three numbers, of 32 bits each. */
	archive_entry_set_devmajor(entry, status->st_dev);
	archive_entry_set_devminor(entry, status->st_ino >> 32);
	archive_entry_set_ino(entry, (uint32_t)status->st_ino);
	archive_entry_set_nlink(entry, MAX(status->st_nlink, 1));
	archive_entry_set_symlink(entry, member->link);
	archive_entry_set_size(entry, (la_int64_t)size);

	bool added = archive_write_header(archive, entry) == ARCHIVE_OK &&
		     (!size ||
		      archive_write_data(archive, member->content.bytes, size) == (ssize_t)size);
	archive_entry_free(entry);
	return added || explain(archive, error);
}

static bool add_item(struct archive *archive, const struct cargo *cargo,
		     const struct cargo_item *item, struct error *error)
{
	bool is_file = S_ISREG(item->status.st_mode);
	AUTO(text) content = { 0 };

	return (!is_file || file_read(item->source, cargo->memory, &content, error)) &&
	       add_member(archive,
			  &(struct member){ .path = item->guest_path + 1,
					    .status = item->status,
					    .link = is_file ? NULL : item->source,
					    .content = { content.data, content.length } },
			  error);
}

struct mapping executor_for(const struct arch *arch)
{
	if (arch_is_native(arch))
		return (struct mapping){ native_executor, EMBEDDED_SIZE(native_executor) };
	return (struct mapping){ foreign_executor, EMBEDDED_SIZE(foreign_executor) };
}

bool initramfs_write(const struct arch *arch, const struct cargo *cargo, int fd,
		     struct error *error)
{
	const struct member members[] = {
		{ "dev", .status.st_mode = S_IFDIR | 0755 },
		{ "dev/console",
		  .status = { .st_mode = S_IFCHR | 0600, .st_rdev = makedev(5, 1) } },
		{ "dev/null", .status = { .st_mode = S_IFCHR | 0666, .st_rdev = makedev(1, 3) } },
		{ "dev/kmsg", .status = { .st_mode = S_IFCHR | 0644, .st_rdev = makedev(1, 11) } },
		{ "init", .status.st_mode = S_IFREG | 0755, .content = executor_for(arch) },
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
