/* Where the kernel puts each field of a read and of a record. */
#pragma once

#include "program/op.h"

/* Positions are in 8-byte words, and NONE for a field that is not there. */
struct read_layout {
	int members, enabled, running, words;
	int count, id, lost; /* of the first member */
	int stride;	     /* from one member to the next */
};

struct read_layout read_layout(uint64_t read_format, int members);

/* The part of a sample whose size does not vary. Positions count the header as word 0. */
struct sample_layout {
	int identifier, ip, tid, time, address, id, stream_id, cpu, period, read;
	int words;
};

struct sample_layout sample_layout(const struct perf_attr *attr, int members);

/* The sample types that follow that part, each of them one word long. */
#define SAMPLE_TRAILING_WORDS                                                                      \
	(PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |                \
	 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |                 \
	 PERF_SAMPLE_CODE_PAGE_SIZE)

/* In bytes; 0 if it varies from sample to sample. */
size_t sample_size(const struct perf_attr *attr, int members);
/* No record of this event is longer. */
size_t largest_record_size(const struct perf_attr *attr);
/* What sample_id_all appends to the other records. */
size_t sample_id_size(const struct perf_attr *attr);
/* Where that has a field, in bytes from the record's end and so negative; 0 if it has not. */
int sample_id_offset(const struct perf_attr *attr, uint64_t field);
