#include "tests/support/packing.h"

#include <archive.h>
#include <archive_entry.h>

void add_packed(struct text *out, int filter, const char *bytes, size_t size)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	char packed[4096];
	size_t used;

	archive_write_add_filter(archive, filter);
	archive_write_set_format_raw(archive);
	archive_write_set_bytes_in_last_block(archive, 1);
	archive_write_open_memory(archive, packed, sizeof(packed), &used);
	archive_entry_set_filetype(entry, AE_IFREG);
	archive_write_header(archive, entry);
	archive_write_data(archive, bytes, size);
	archive_write_free(archive);
	archive_entry_free(entry);
	text_add_bytes(out, packed, used);
}
