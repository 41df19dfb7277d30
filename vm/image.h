/* A kernel's image file, less the compression in which arm64 kernels are shipped. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct mapping {
	const char *bytes;
	size_t size;
};

/* Only what is looked at is read. Empty on failure, and unless it is a regular file. */
struct mapping map_file(const char *path);
void mapping_free(const struct mapping *file);

struct image {
	struct mapping plain; /* as QEMU can boot it: one of the next two */
	struct mapping file;
	struct text unpacked; /* from a compressed file, or from EFI zboot; otherwise empty */
};

/* Free it whether this succeeds or not. */
bool image_open(struct image *image, const char *path, struct error *error);
void image_free(struct image *image);

/*
 * Fills the empty text with what the bytes decompress to, or themselves if they are not compressed.
 * False, with the cause, if that is damaged or more than `limit` bytes.
 */
bool unpack(const char *bytes, size_t size, size_t limit, struct text *out, struct error *error);
