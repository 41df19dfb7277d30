/* The files that give names to tracepoint ids and PMU types, or that change the machine. */
#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "replay/import/builder.h"

enum {
	MAX_PATH = 512,
	MAX_LABELLED = 65535, /* a tracepoint's id has 16 bits */
};

struct label {
	enum file_kind kind;
	uint64_t number;
	char name[NAME_SIZE];
};

static int compare_labels(const void *left, const void *right)
{
	const struct label *a = left, *b = right;

	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	return (a->number > b->number) - (a->number < b->number);
}

const char *label_of(const struct builder *builder, enum file_kind kind, uint64_t number)
{
	struct label **found = tfind(&(struct label){ .kind = kind, .number = number },
				     &builder->labels, compare_labels);

	return found ? (*found)->name : NULL;
}

static bool lies_within(const char *path, const char *folder)
{
	return *folder && starts_with(path, folder) && path[strlen(folder)] == '/';
}

/* Nesting is kept where the outer one comes first. */
enum cgroup cgroup_at(struct builder *builder, const char *path)
{
	static const enum cgroup inner_first[] = { CGROUP_A_B, CGROUP_A_C, CGROUP_D, CGROUP_A };
	static const enum cgroup outer_first[] = { CGROUP_A, CGROUP_D, CGROUP_A_B, CGROUP_A_C };
	char(*paths)[NAME_SIZE] = builder->scene.cgroups;
	const enum cgroup *order = lies_within(path, paths[CGROUP_A]) ? inner_first : outer_first;

	call_changed(builder, "the cgroup is one of the guest's four");
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		if (is_named(paths[cgroup], path))
			return (enum cgroup)cgroup;
	for (int i = 0; i < CGROUPS; i++) {
		if (!paths[order[i]][0]) {
			snprintf(paths[order[i]], NAME_SIZE, "%s", path);
			return order[i];
		}
	}
	return CGROUP_D;
}

/* Cuts off the last part of a path. */
static const char *last_part(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return "";
	*slash = '\0';
	return slash + 1;
}

/* Fills in the kind and the label. False if the file has no bearing on events. */
static bool classify(char *path, struct descriptor *file)
{
	bool is_in_cgroups = strstr(path, "cgroup");

	snprintf(file->label, sizeof(file->label), "%.*s", NAME_SIZE - 1, path);

	const char *name = last_part(path);
	if (is_in_cgroups) {
		bool lists_members = is_named(name, "cgroup.procs") || is_named(name, "tasks") ||
				     is_named(name, "cgroup.threads");

		file->kind = lists_members ? FILE_CGROUP_MEMBERS : FILE_CGROUP;
		if (lists_members)
			snprintf(file->label, sizeof(file->label), "%.*s", NAME_SIZE - 1, path);
		if (!strstr(path, "/events/"))
			return true;
	}

	const char *folder = last_part(path), *above = last_part(path);
	if (is_named(name, "perf_event_paranoid")) {
		file->kind = FILE_PARANOID;
	} else if (is_named(name, "perf_event_max_sample_rate")) {
		file->kind = FILE_SAMPLE_RATE;
	} else if (ends_with(name, "probe_events") || is_named(name, "dynamic_events")) {
		file->kind = FILE_PROBES;
	} else if (is_named(name, "online") && is_named(above, "cpu")) {
		file->kind = FILE_CPU_ONLINE;
	} else if (is_named(name, "type") && is_named(above, "devices")) {
		file->kind = FILE_PMU_TYPE;
		return is_plain_name(folder) &&
		       snprintf(file->label, NAME_SIZE, "%s", folder) < NAME_SIZE;
	} else if ((is_named(name, "id") || is_named(name, "format")) &&
		   ends_with(path, "events")) {
		file->kind = FILE_TRACEPOINT_ID;
		return is_plain_name(above) && is_plain_name(folder) &&
		       snprintf(file->label, NAME_SIZE, "%s/%s", above, folder) < NAME_SIZE;
	} else {
		return false;
	}
	return true;
}

void build_file_open(struct builder *builder, int folder_fd, const char *path)
{
	static const char own_descriptors[] = "/proc/self/fd/";
	struct descriptor file = { .fd = (int)builder->call.result };
	char whole[MAX_PATH], *rest;

	if (starts_with(path, own_descriptors)) {
		folder_fd = (int)strtol(path + strlen(own_descriptors), &rest, 10);
		path = rest + (*rest == '/');
	}

	const struct descriptor *folder = *path == '/' ? NULL : descriptor_of(builder, folder_fd);
	snprintf(whole, sizeof(whole), "%s%s%s", folder ? folder->label : "", folder ? "/" : "",
		 path);
	while (ends_with(whole, "/"))
		last_part(whole);
	if (classify(whole, &file))
		descriptor_add(builder, &file);
	else
		build_close(builder, file.fd, file.fd);
}

void label_add(struct builder *builder, enum file_kind kind, uint64_t number, const char *name)
{
	struct label label = { .kind = kind, .number = number };
	struct label **found = tfind(&label, &builder->labels, compare_labels);

	snprintf(label.name, sizeof(label.name), "%s", name);
	if (found)
		**found = label;
	else if (number <= MAX_LABELLED)
		tsearch(duplicate(&label, sizeof(label)), &builder->labels, compare_labels);
}

void build_file_read(struct builder *builder, const struct descriptor *file, const char *content)
{
	const char *id = strstr(content, "\nID: ");
	const char *digits = id ? id + strlen("\nID: ") : content;
	char *end;
	uint64_t number = strtoull(digits, &end, 10);

	/* strace cuts strings short, so only the line's end shows that the number is whole. */
	if ((file->kind == FILE_TRACEPOINT_ID || file->kind == FILE_PMU_TYPE) &&
	    isdigit((unsigned char)*digits) && *end == '\n')
		label_add(builder, file->kind, number, file->label);
}

static void build_join(struct builder *builder, const struct descriptor *file, int pid)
{
	int actor = pid ? actor_of(builder, pid) : builder->call.actor;

	if (!actor_lives(builder, actor)) {
		call_left_out(builder, NO_TARGET);
		return;
	}

	struct op join = op_with(OP_JOIN, actor, cgroup_at(builder, file->label));
	build_op(builder, &join);
}

void build_file_write(struct builder *builder, const struct descriptor *file, const char *content)
{
	char *end;
	int64_t value = strtoll(content, &end, 0);

	if (file->kind == FILE_EVENT || end == content || call_failed(builder)) {
		call_left_out(builder, NO_OPERATION);
	} else if (file->kind == FILE_PARANOID || file->kind == FILE_SAMPLE_RATE) {
		enum op_kind kind = file->kind == FILE_PARANOID ? OP_PARANOID : OP_SAMPLE_RATE;

		build_simple(builder, kind, build_clamped(builder, kind, 0, value), 0);
	} else if (file->kind == FILE_CPU_ONLINE) {
		if (!ends_with(file->label, "/cpu1/online"))
			call_changed(builder, CPU_FOLDED);
		build_simple(builder, OP_HOTPLUG, value != 0, 0);
	} else if (file->kind == FILE_CGROUP_MEMBERS) {
		build_join(builder, file, (int)value);
	}
}
