#include "executor/cgroups.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

struct path {
	char text[64];
};

static struct path path_of(int cgroup)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "/sys/fs/cgroup/perfidy-%s",
		 symbol_valued(cgroup_choices, cgroup)->word);
	return path;
}

/* An actor may be killed in the middle of make_cgroup. */
static void remove_brief_child(int cgroup)
{
	int parent = open(path_of(cgroup).text, O_RDONLY | O_DIRECTORY);

	unlinkat(parent, "brief", AT_REMOVEDIR);
	close(parent);
}

void cgroups_renew(void)
{
	for (int cgroup = CGROUPS - 1; cgroup >= 0; cgroup--)
		for (int tries = 0; tries < 500 && rmdir(path_of(cgroup).text) && errno == EBUSY;
		     tries++) {
			remove_brief_child(cgroup);
			clock_sleep(MILLISECOND);
		}
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		mkdir(path_of(cgroup).text, 0755);
}

void cgroups_open(int fds[CGROUPS])
{
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		fds[cgroup] = open(path_of(cgroup).text, O_RDONLY | O_DIRECTORY);
}
