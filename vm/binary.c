#include "vm/binary.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define MAX_FILE_SIZE ((size_t)192 << 20)
#define MAX_FILES 256
/* glibc loads it by itself, for pthread_exit() and pthread_cancel(). */
#define UNWINDER "libgcc_s.so.1"

/* What one ELF file asks for. The strings point into its content. */
struct needs {
	const char *loader;
	const char *search_path;
	VECTOR(const char *) libraries;
};

struct search {
	struct binary *binary;
	const struct arch *arch;
	VECTOR(char *) host_paths; /* one for each of the binary's files */
	struct text folders;	   /* separated by colons */
};

static bool copy_out(const struct text *file, uint64_t offset, void *item, size_t size)
{
	if (offset > file->length || size > file->length - offset)
		return false;
	memcpy(item, file->data + offset, size);
	return true;
}

/* The content ends with a NUL, so every string in it does. */
static const char *string_at(const struct text *file, uint64_t offset)
{
	return offset < file->length ? file->data + offset : "";
}

static bool is_program_for(const struct text *file, const struct arch *arch)
{
	Elf64_Ehdr header;

	return copy_out(file, 0, &header, sizeof(header)) &&
	       memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == arch->elf_machine &&
	       (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

static bool get_segment(const struct text *file, size_t index, Elf64_Phdr *segment)
{
	Elf64_Ehdr header;

	return copy_out(file, 0, &header, sizeof(header)) && index < header.e_phnum &&
	       copy_out(file, header.e_phoff + index * sizeof(*segment), segment, sizeof(*segment));
}

static bool get_dynamic(const struct text *file, uint64_t table, size_t index, Elf64_Dyn *entry)
{
	return copy_out(file, table + index * sizeof(*entry), entry, sizeof(*entry)) &&
	       entry->d_tag != DT_NULL;
}

static uint64_t offset_of_address(const struct text *file, uint64_t address)
{
	Elf64_Phdr segment;

	for (size_t i = 0; get_segment(file, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return segment.p_offset + address - segment.p_vaddr;
	return file->length;
}

static void read_dynamic(const struct text *file, uint64_t table, struct needs *needs)
{
	uint64_t strings = file->length;
	Elf64_Dyn entry;

	for (size_t i = 0; get_dynamic(file, table, i, &entry); i++)
		if (entry.d_tag == DT_STRTAB)
			strings = offset_of_address(file, entry.d_un.d_ptr);
	for (size_t i = 0; get_dynamic(file, table, i, &entry); i++) {
		const char *string = string_at(file, strings + entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED)
			*vector_add(&needs->libraries) = string;
		else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			needs->search_path = string;
	}
}

static struct needs read_needs(const struct text *file)
{
	struct needs needs = { .search_path = "" };
	Elf64_Phdr segment;

	for (size_t i = 0; get_segment(file, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			needs.loader = string_at(file, segment.p_offset);
		else if (segment.p_type == PT_DYNAMIC)
			read_dynamic(file, segment.p_offset, &needs);
	}
	return needs;
}

/* Only ELF files are taken, so a hostile binary cannot ask for any other file of the host's. */
static bool add_file(struct search *search, const char *host_path, const char *guest_path,
		     struct error *error)
{
	struct text content = { 0 };
	bool usable = file_read(host_path, MAX_FILE_SIZE, &content, error);

	if (usable && !is_program_for(&content, search->arch))
		usable = bad_input(error, "%s is not a 64-bit ELF program for %s", host_path,
				   search->arch->name);
	if (!usable) {
		text_free(&content);
		return false;
	}
	*vector_add(&search->host_paths) = format("%s", host_path);
	*vector_add(&search->binary->files) =
		(struct binary_file){ format("%s", guest_path), content };
	return true;
}

static bool add_library(struct search *search, const char *name)
{
	bool is_path = strchr(name, '/');
	char *guest_path = format("%s%s", !is_path ? "/lib/" : *name == '/' ? "" : "/tmp/", name);
	char *folders = format("%s", text_string(&search->folders)), *rest = folders;
	struct error ignored;
	bool found = false;

	for_each(file, &search->binary->files)
		found |= strcmp(file->guest_path, guest_path) == 0;
	if (is_path && !found)
		found = add_file(search, name, guest_path, &ignored);
	if (*name == '/' && !found) {
		/* Where a cross compiler's C library has its loader. */
		char *path = format("/usr/%s%s", search->arch->triplet, name);

		found = add_file(search, path, guest_path, &ignored);
		free(path);
	}
	for (char *folder; !is_path && !found && (folder = strsep(&rest, ":"));) {
		char *path = format("%s/%s", folder, name);

		found = *folder && add_file(search, path, guest_path, &ignored);
		free(path);
	}
	free(folders);
	free(guest_path);
	return found;
}

/* A file's own folders go before those known so far, and serve its libraries too. */
static void add_search_path(struct search *search, const char *search_path, const char *host_path)
{
	static const char *const origins[] = { "$ORIGIN", "${ORIGIN}" };
	char *origin = realpath(host_path, NULL), *slash = origin ? strrchr(origin, '/') : NULL;
	struct text folders = { 0 };

	while (*search_path) {
		size_t skip = 0;

		for_each_in_array(spelling, origins)
			if (slash && starts_with(search_path, *spelling))
				skip = strlen(*spelling);
		text_add_bytes(&folders, skip ? origin : search_path,
			       skip ? (size_t)(slash - origin) : 1);
		search_path += skip ? skip : 1;
	}
	text_add(&folders, ":%s", text_string(&search->folders));
	text_free(&search->folders);
	search->folders = folders;
	free(origin);
}

static bool add_needs_of(struct search *search, size_t index, struct error *error)
{
	struct needs needs = read_needs(&search->binary->files.items[index].content);
	const char *path = search->host_paths.items[index];
	bool complete = true;

	if (*needs.search_path)
		add_search_path(search, needs.search_path, path);
	if (index == 0 && needs.loader) {
		complete = add_library(search, needs.loader) ||
			   bad_input(error, "%s needs the loader %s, which is missing", path,
				     needs.loader);
		add_library(search, UNWINDER);
	}
	for_each(library, &needs.libraries) {
		if (complete && search->binary->files.count >= MAX_FILES)
			complete = bad_input(error, "%s needs too many libraries", path);
		if (complete && !add_library(search, *library))
			complete = bad_input(error, "%s needs the library %s, which is missing",
					     path, *library);
	}
	free(needs.libraries.items);
	return complete;
}

bool binary_load(struct binary *binary, const char *path, const struct arch *arch,
		 struct error *error)
{
	struct search search = { .binary = binary, .arch = arch };
	const char *from_user = getenv("LD_LIBRARY_PATH");
	char *guest_path = format("/bin/%s", basename(path));

	text_add(&search.folders, "%s:/usr/local/lib:/lib/%s:/usr/lib/%s:/usr/%s/lib",
		 from_user ? from_user : "", arch->triplet, arch->triplet, arch->triplet);
	text_add(&search.folders, ":/lib64:/usr/lib64:/lib:/usr/lib");

	bool complete = add_file(&search, path, guest_path, error);
	for (size_t i = 0; complete && i < search.host_paths.count; i++)
		complete = add_needs_of(&search, i, error);

	for_each(host_path, &search.host_paths)
		free(*host_path);
	free(search.host_paths.items);
	text_free(&search.folders);
	free(guest_path);
	return complete;
}

void binary_free(struct binary *binary)
{
	for_each(file, &binary->files) {
		free(file->guest_path);
		text_free(&file->content);
	}
	free(binary->files.items);
	*binary = (struct binary){ 0 };
}
