#include "vm/binary.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lines.h"

#define MAX_FILE_SIZE ((size_t)192 << 20)
#define MAX_FILES 256
/* glibc loads it by itself, for pthread_exit() and pthread_cancel(). */
#define UNWINDER "libgcc_s.so.1"

/* What one ELF file asks for. The strings point into its content. */
struct needs {
	const char **items; /* libraries */
	size_t count, capacity;
	const char *loader, *search_path;
};

struct search {
	struct binary *binary;
	const struct arch *arch;
	size_t programs;     /* how many of the binary's files, from the first, are no libraries */
	struct text folders; /* separated by colons */
};

/* The content ends with a NUL, so every string in it does. */
static const char *string_at(const struct text *file, uint64_t offset)
{
	return offset < file->length ? file->data + offset : "";
}

static uint64_t offset_of_address(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return segment.p_offset + address - segment.p_vaddr;
	return MAX_FILE_SIZE;
}

static void read_dynamic(const struct text *file, Elf *elf, const GElf_Phdr *segment,
			 struct needs *needs)
{
	Elf_Data *table =
		elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
	uint64_t strings = file->length;
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_STRTAB)
			strings = offset_of_address(elf, entry.d_un.d_ptr);
	for (int i = 0; gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++) {
		const char *string = string_at(file, strings + entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED)
			*vector_add(needs) = string;
		else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			needs->search_path = string;
	}
}

/* By its segments, as the loader reads it: it need have no sections. */
static struct needs read_needs(const struct text *file)
{
	Elf *elf = elf_memory(file->data, file->length);
	struct needs needs = { .search_path = "" };
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			needs.loader = string_at(file, segment.p_offset);
		else if (segment.p_type == PT_DYNAMIC)
			read_dynamic(file, elf, &segment, &needs);
	}
	elf_end(elf);
	return needs;
}

static bool is_script(const struct text *file)
{
	return starts_with(text_string(file), "#!");
}

/* A program gets only ELF files, so a hostile one cannot ask for any other file of the host's. */
static bool add_file(struct search *search, const char *host_path, const char *guest_path,
		     struct error *error)
{
	struct text content = { 0 };
	bool usable = file_read(host_path, MAX_FILE_SIZE, &content, error);

	if (usable &&
	    arch_of_elf((struct mapping){ content.data, content.length }) != search->arch &&
	    (search->binary->files.count || !is_script(&content)))
		usable = bad_input(error, "%s is not a 64-bit ELF program for %s, nor a #! script",
				   host_path, search->arch->name);
	if (!usable) {
		text_free(&content);
		return false;
	}
	*vector_add(&search->binary->files) =
		(struct binary_file){ format("%s", host_path), format("%s", guest_path), content };
	return true;
}

static bool is_there(const struct search *search, const char *guest_path)
{
	const struct binary *binary = search->binary;

	for_each(file, &binary->files)
		if (strcmp(file->guest_path, guest_path) == 0)
			return true;
	return binary->guest_has && binary->guest_has(binary->guest, guest_path);
}

static bool add_by_path(struct search *search, const char *path)
{
	AUTO_FREE char *guest_path = format("%s%s", *path == '/' ? "" : "/tmp/", path);
	/* Where a cross compiler's C library has its loader. */
	AUTO_FREE char *cross_path = format("/usr/%s%s", search->arch->triplet, path);
	struct error ignored;

	return is_there(search, guest_path) || add_file(search, path, guest_path, &ignored) ||
	       (*path == '/' && add_file(search, cross_path, guest_path, &ignored));
}

/* From the first of the host's folders, which are separated by colons, that has it. */
static bool add_by_name(struct search *search, const char *name, const char *host_folders,
			const char *guest_folder)
{
	AUTO_FREE char *guest_path = format("%s/%s", guest_folder, name);
	struct error ignored;

	if (is_there(search, guest_path))
		return true;
	for_each_part(folder, host_folders, ":") {
		AUTO_FREE char *path = format("%s/%s", folder, name);

		if (*folder && add_file(search, path, guest_path, &ignored))
			return true;
	}
	return false;
}

static bool add_library(struct search *search, const char *name)
{
	if (strchr(name, '/'))
		return add_by_path(search, name);

	AUTO_FREE char *multiarch_path = format("/lib/%s/%s", search->arch->triplet, name);

	return is_there(search, multiarch_path) ||
	       add_by_name(search, name, text_string(&search->folders), "/lib");
}

/* And the command that it runs, if the interpreter is env. */
static bool add_interpreter(struct search *search, struct error *error)
{
	const struct binary_file script = search->binary->files.items[0];
	const char *start = script.content.data + strlen("#!");
	AUTO_FREE char *line = format("%.*s", (int)strcspn(start, "\n"), start);
	AUTO(text) plain = { 0 };
	char *rest = line;
	const char *name = next_word(&rest) ?: "";
	bool found = add_by_path(search, name);

	if (found && ends_with(name, "/env")) {
		while ((name = next_word(&rest)) && (*name == '-' || strchr(name, '=')))
			continue;
		if (!name)
			return true;
		found = strchr(name, '/') ? add_by_path(search, name)
					  : add_by_name(search, name, getenv("PATH") ?: "", "/bin");
	}
	text_add_plain(&plain, name);
	return found ||
	       bad_input(error,
			 "%s needs the interpreter \"%.200s\", which this machine lacks for %s",
			 script.host_path, text_string(&plain), search->arch->name);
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
	AUTO_FREE struct needs needs = read_needs(&search->binary->files.items[index].content);
	const char *path = search->binary->files.items[index].host_path;
	bool complete = true;

	if (*needs.search_path)
		add_search_path(search, needs.search_path, path);
	if (index < search->programs && needs.loader) {
		complete = add_library(search, needs.loader) ||
			   bad_input(error, "%s needs the loader %s, which is missing", path,
				     needs.loader);
		add_library(search, UNWINDER);
	}
	for (size_t i = 0; complete && i < needs.count; i++) {
		if (search->binary->files.count >= MAX_FILES)
			return bad_input(error, "%s needs too many libraries", path);
		if (!add_library(search, needs.items[i]))
			return bad_input(error, "%s needs the library %s, which is missing", path,
					 needs.items[i]);
	}
	return complete;
}

bool binary_load(struct binary *binary, const char *path, const struct arch *arch,
		 struct error *error)
{
	struct search search = { .binary = binary, .arch = arch };
	AUTO_FREE char *guest_path = binary_guest_path(path);

	text_add(&search.folders, "%s:/usr/local/lib:/lib/%s:/usr/lib/%s:/usr/%s/lib",
		 getenv("LD_LIBRARY_PATH") ?: "", arch->triplet, arch->triplet, arch->triplet);
	text_add(&search.folders, ":/lib64:/usr/lib64:/lib:/usr/lib");

	bool complete = add_file(&search, path, guest_path, error);
	bool is_interpreted = complete && is_script(&binary->files.items[0].content);

	if (is_interpreted)
		complete = add_interpreter(&search, error);
	search.programs = binary->files.count;
	for (size_t i = is_interpreted; complete && i < binary->files.count; i++)
		complete = add_needs_of(&search, i, error);
	text_free(&search.folders);
	return complete;
}

void binary_free(struct binary *binary)
{
	for_each(file, &binary->files) {
		free(file->host_path);
		free(file->guest_path);
		text_free(&file->content);
	}
	free(binary->files.items);
	*binary = (struct binary){ 0 };
}

bool binary_may_have_needs(const char *path, const struct arch *arch)
{
	AUTO(mapping) file = map_file(path);

	return arch_of_elf(file) == arch ||
	       (starts_with(file.bytes, "#!") && access(path, X_OK) == 0);
}

char *binary_guest_path(const char *path)
{
	return format("/bin/%s", basename(path));
}
