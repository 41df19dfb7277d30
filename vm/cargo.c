#include "vm/cargo.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "vm/binary.h"

#define PAGE 4096
#define MOST_LINKS 40 /* the kernel's MAXSYMLINKS */
/* While the kernel unpacks the archive it holds both, and its root may fill half of the rest. */
#define SHARE_OF_MEMORY 4

/* As in today's distributions, these lead into /usr. So a file is there under either name. */
static const char *const merged_folders[] = { "/bin", "/sbin", "/lib", "/lib64" };
static const char *const taken_paths[] = { "/dev", "/proc", "/sys", "/init" };

static bool is_within(const char *path, const char *folder)
{
	return starts_with(path, folder) && (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

/* With no ".", ".." or merged folder in it. The root is "", and a relative path starts in /tmp. */
static char *normalize(const char *path)
{
	AUTO(text) plain = { 0 };

	text_add(&plain, "%s", *path == '/' ? "" : "/tmp");
	for_each_part(name, path, "/") {
		if (strcmp(name, "..") == 0 && plain.length)
			text_truncate(&plain, (size_t)(strrchr(plain.data, '/') - plain.data));
		else if (*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			text_add(&plain, "/%s", name);
	}
	for_each_in_array(folder, merged_folders)
		if (is_within(text_string(&plain), *folder))
			return format("/usr%s", plain.data);
	return format("%s", text_string(&plain));
}

static int by_guest_path(const void *one, const void *other)
{
	return strcmp(((const struct cargo_item *)one)->guest_path,
		      ((const struct cargo_item *)other)->guest_path);
}

static struct cargo_item *find(const struct cargo *cargo, const char *path)
{
	struct cargo_item **found = tfind(&(struct cargo_item){ .guest_path = (char *)path },
					  &cargo->by_path, by_guest_path);

	return found ? *found : NULL;
}

/* A link counts only if it leads to something. */
static bool has(const void *cargo, const char *path)
{
	AUTO_FREE char *normal = normalize(path);
	const struct cargo_item *item = find(cargo, normal);

	for (int links = 0; item && S_ISLNK(item->status.st_mode); links++) {
		AUTO_FREE char *target = *item->source == '/'
						 ? format("%s", item->source)
						 : format("%s/../%s", normal, item->source);

		free(normal);
		normal = normalize(target);
		item = links < MOST_LINKS ? find(cargo, normal) : NULL;
	}
	return item;
}

static uint64_t size_of(const struct cargo_item *item)
{
	return ((S_ISREG(item->status.st_mode) ? (uint64_t)item->status.st_size : 0) / PAGE + 1) *
	       PAGE;
}

/* Copies the item, in place of any at its path. */
static void store(struct cargo *cargo, struct cargo_item item)
{
	struct cargo_item *place = find(cargo, item.guest_path);

	if (place) {
		cargo->size -= size_of(place);
		free(place->source);
	} else {
		place = *vector_add(&cargo->items) = allocate(sizeof(*place));
		place->guest_path = format("%s", item.guest_path);
		tsearch(place, &cargo->by_path, by_guest_path);
	}
	if (!item.source && strcmp(item.guest_path, "/tmp") == 0)
		item.status.st_mode = S_IFDIR | 01777;
	item.guest_path = place->guest_path;
	item.source = item.source ? format("%s", item.source) : NULL;
	*place = item;
	cargo->size += size_of(place);
}

/* Returns what is in their way, if anything. */
static const struct cargo_item *add_parents(struct cargo *cargo, char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';

		const struct cargo_item *parent = find(cargo, path);
		if (!parent)
			store(cargo, (struct cargo_item){ .guest_path = path,
							  .status.st_mode = S_IFDIR | 0755 });
		*slash = '/';
		if (parent && parent->source)
			return parent;
	}
	return NULL;
}

static bool add_item(struct cargo *cargo, const char *host_path, struct cargo_item item,
		     struct error *error)
{
	const char *path = item.guest_path;

	if (!*path)
		return !item.source ||
		       bad_input(error, "%s is no folder, and cannot be /", host_path);
	if (strlen(path) >= PATH_MAX)
		return bad_input(error, "%.200s: its path in the guest is too long", host_path);
	for_each_in_array(taken, taken_paths)
		if (is_within(path, *taken))
			return (!item.source && strcmp(path, *taken) == 0) ||
			       bad_input(
				       error,
				       "%s cannot be at %s in the guest, which has its own %s: give "
				       "--with PATH:GUEST-PATH",
				       host_path, path, *taken);

	const struct cargo_item *other = add_parents(cargo, item.guest_path) ?: find(cargo, path);
	/* Where a whole root has links of its own into /usr. */
	for_each_in_array(folder, merged_folders)
		if (S_ISLNK(item.status.st_mode) && starts_with(path, "/usr") &&
		    strcmp(path + strlen("/usr"), *folder) == 0)
			return true;
	if (other && (strcmp(other->guest_path, path) != 0 || !other->source != !item.source))
		return bad_input(error, "%s cannot be at %s in the guest, where %s is %s folder",
				 host_path, path, other->guest_path, other->source ? "no" : "a");
	store(cargo, item);
	return cargo->size <= cargo->memory / SHARE_OF_MEMORY ||
	       bad_input(error,
			 "with %s, the files are more than the %" PRIu64
			 " MiB that a guest of %" PRIu64
			 " MiB can take: carry less, or give more --memory",
			 host_path, cargo->memory / SHARE_OF_MEMORY >> 20, cargo->memory >> 20);
}

static bool add_entry(struct cargo *cargo, const FTSENT *entry, const char *place,
		      struct error *error)
{
	AUTO_FREE char *guest_path = normalize(place);
	const char *path = entry->fts_path;
	char link[PATH_MAX] = "";
	struct cargo_item item = { guest_path, .is_named = entry->fts_level == FTS_ROOTLEVEL };

	switch (entry->fts_info) {
	case FTS_DP:
		return true;
	case FTS_D:
		break;
	case FTS_F:
		if (access(path, R_OK) != 0)
			return bad_input(error, "%s: %s", path, strerror(errno));
		item.source = entry->fts_path;
		break;
	case FTS_SL:
		if (readlink(path, link, sizeof(link) - 1) < 0)
			return bad_input(error, "%s: %s", path, strerror(errno));
		item.source = link;
		break;
	case FTS_DEFAULT:
		return bad_input(error, "%s is no file, folder or link", path);
	default:
		return bad_input(error, "%s: %s", path, strerror(entry->fts_errno ?: ENOENT));
	}
	item.status = *entry->fts_statp;
	return add_item(cargo, path, item, error);
}

/* If the path itself is a link, it is followed. */
static bool add_tree(struct cargo *cargo, const char *path, const char *guest_path,
		     struct error *error)
{
	FTS *tree = fts_open((char *[]){ (char *)path, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	bool added = tree || bad_input(error, "%s: %s", path, strerror(errno));

	for (const FTSENT *entry; added && (entry = fts_read(tree));) {
		AUTO_FREE char *place = format("%s/%s", guest_path, entry->fts_path + strlen(path));

		added = add_entry(cargo, entry, place, error);
	}
	if (tree)
		fts_close(tree);
	return added;
}

bool cargo_add(struct cargo *cargo, const char *request, struct error *error)
{
	const char *colon = strrchr(request, ':');

	if (colon && (colon == request || !colon[1]))
		return bad_input(error, "--with takes PATH or PATH:GUEST-PATH, not \"%.200s\"",
				 request);

	AUTO_FREE char *path =
		format("%.*s", (int)(colon ? (size_t)(colon - request) : strlen(request)), request);
	struct stat status;
	bool goes_inside = colon && ends_with(colon, "/") && stat(path, &status) == 0 &&
			   !S_ISDIR(status.st_mode);
	AUTO_FREE char *guest_path =
		format("%s%s", colon ? colon + 1 : path, goes_inside ? basename(path) : "");

	return add_tree(cargo, path, guest_path, error);
}

static bool add_binary_file(struct cargo *cargo, const struct binary_file *file,
			    struct error *error)
{
	AUTO_FREE char *guest_path = normalize(file->guest_path);
	struct cargo_item item = {
		.guest_path = guest_path,
		.source = file->host_path,
		.status = { .st_mode = S_IFREG | 0755, .st_size = (off_t)file->content.length },
	};
	const struct cargo_item *other = find(cargo, guest_path);
	struct stat status;

	if (other && other->is_named && stat(file->host_path, &status) == 0 &&
	    (status.st_ino != other->status.st_ino || status.st_dev != other->status.st_dev))
		return bad_input(error, "%s would replace what --with puts at %s: rename it",
				 file->host_path, guest_path);
	return add_item(cargo, file->host_path, item, error);
}

/* A folder may hold programs that are never run, so only one that was named must be complete. */
static bool add_needs(struct cargo *cargo, const struct cargo_item *item, const struct arch *arch,
		      struct error *error)
{
	AUTO(binary) binary = { .guest_has = has, .guest = cargo };

	if (!S_ISREG(item->status.st_mode) || !binary_may_have_needs(item->source, arch))
		return true;

	bool added = binary_load(&binary, item->source, arch, error) || !item->is_named;
	for (size_t i = 1; added && i < binary.files.count; i++)
		added = add_binary_file(cargo, &binary.files.items[i], error);
	return added;
}

bool cargo_complete(struct cargo *cargo, const char *program, const struct arch *arch,
		    struct error *error)
{
	AUTO(binary) binary = { .guest_has = has, .guest = cargo };
	size_t count = cargo->items.count;
	bool added = binary_load(&binary, program, arch, error);

	for_each(file, &binary.files)
		added = added && add_binary_file(cargo, file, error);
	for (size_t i = 0; added && i < count; i++)
		added = add_needs(cargo, cargo->items.items[i], arch, error);
	return added;
}

struct cargo *cargo_new(uint64_t memory)
{
	struct cargo *cargo = allocate(sizeof(*cargo));

	cargo->memory = memory;
	for_each_in_array(folder, merged_folders) {
		AUTO_FREE char *inside = format("/usr%s/", *folder);

		add_parents(cargo, inside);
		store(cargo, (struct cargo_item){ .guest_path = (char *)*folder,
						  .source = inside,
						  .status.st_mode = S_IFLNK | 0777 });
	}
	return cargo;
}

static void delete_item(void *pointer)
{
	struct cargo_item *item = pointer;

	free(item->guest_path);
	free(item->source);
	free(item);
}

void cargo_delete(struct cargo *cargo)
{
	tdestroy(cargo->by_path, delete_item);
	free((void *)cargo->items.items);
	free(cargo);
}
