/* What side-band records tell of. Each yields what the record must say. */
#pragma once

#include <elf.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

#include "program/fragments/machine.h"

#define BUILD_ID "twenty bytes of hash"

#define OVERLAY_FILE "/mnt/merged/code"

/* Just enough of an ELF file to have a build id. Returns the descriptor. */
static inline int write_elf(int fd)
{
	struct {
		Elf64_Ehdr file;
		Elf64_Phdr segment;
		Elf64_Nhdr note;
		char name[4], id[sizeof(BUILD_ID)];
	} elf = {
		{ "\177ELF\2\1\1", ET_DYN, .e_phoff = 64, .e_phentsize = 56, .e_phnum = 1 },
		{ PT_NOTE, .p_offset = 120, .p_filesz = 36 },
		{ 4, 20, NT_GNU_BUILD_ID },
		"GNU",
		BUILD_ID,
	};

	return write(fd, &elf, sizeof(elf)) < 0 ? -1 : fd;
}

/* Only this process and its children see it. */
static inline int mount_overlay(void)
{
	mkdir("/mnt", 0755);
	return -(unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
		 mount("tmpfs", "/mnt", "tmpfs", 0, NULL) || mkdir("/mnt/top", 0755) ||
		 mkdir("/mnt/lower", 0755) || mkdir("/mnt/merged", 0755) ||
		 close(write_elf(open("/mnt/lower/code", O_WRONLY | O_CREAT, 0755))) ||
		 mount("overlay", "/mnt/merged", "overlay", 0, "lowerdir=/mnt/top:/mnt/lower"));
}

struct mapped {
	long address, major, minor, inode;
};

/* Maps two pages, from the file's second on, and lets go of it all. */
static inline struct mapped map_file(int fd, int protection, int flags)
{
	size_t page = (size_t)getpagesize();
	void *address = mmap(NULL, 2 * page, protection, flags, fd, (off_t)page);
	struct stat file = { 0 };

	fstat(fd, &file);
	munmap(address, 2 * page);
	close(fd);
	return (struct mapped){ (long)address, major(file.st_dev), minor(file.st_dev),
				(long)file.st_ino };
}

struct uts_ids {
	long device, inode;
};

static inline struct uts_ids unshare_uts(void)
{
	struct stat file = { 0 };

	if (unshare(CLONE_NEWUTS) == 0)
		stat("/proc/thread-self/ns/uts", &file);
	return (struct uts_ids){ (long)file.st_dev, (long)file.st_ino };
}

struct cgroup_ids {
	long id, parent;
};

/* It is removed again at once. A cgroup's id is its inode's number. */
static inline struct cgroup_ids make_cgroup_in(int parent)
{
	struct stat own = { 0 }, above = { 0 };

	mkdirat(parent, "brief", 0755);
	fstatat(parent, "brief", &own, 0);
	fstat(parent, &above);
	unlinkat(parent, "brief", AT_REMOVEDIR);
	return (struct cgroup_ids){ (long)own.st_ino, (long)above.st_ino };
}

/* Turns a static key of the timers off and on, and leaves it as it was. */
static inline void patch_text(void)
{
	const char *path = "/proc/sys/kernel/timer_migration";
	long was_on = number_in(path);

	write_number(path, !was_on);
	write_number(path, was_on);
}
