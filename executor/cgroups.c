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

void cgroups_renew(void)
{
	for (int cgroup = CGROUPS - 1; cgroup >= 0; cgroup--)
		for (int tries = 0; tries < 500 && rmdir(path_of(cgroup).text) && errno == EBUSY;
		     tries++)
			clock_sleep(MILLISECOND);
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		mkdir(path_of(cgroup).text, 0755);
}

void cgroups_open(int fds[CGROUPS])
{
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		fds[cgroup] = open(path_of(cgroup).text, O_RDONLY | O_DIRECTORY);
}
