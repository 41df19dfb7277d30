#include "vm/snapshot.h"

#include <stdlib.h>
#include <unistd.h>

struct snapshot *snapshot_new(void)
{
	struct snapshot *snapshot = allocate(sizeof(*snapshot));

	pthread_mutex_init(&snapshot->lock, NULL);
	snapshot->ram = snapshot->devices = -1;
	return snapshot;
}

void snapshot_close_files(struct snapshot *snapshot)
{
	close(snapshot->ram);
	close(snapshot->devices);
	snapshot->ram = snapshot->devices = -1;
}

void snapshot_delete(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	snapshot_close_files(snapshot);
	text_free(&snapshot->console.text);
	text_free(&snapshot->greeting);
	pthread_mutex_destroy(&snapshot->lock);
	free(snapshot);
}
