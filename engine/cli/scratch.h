/* scratch.h: the tasks' output, kept in one temporary file so that a replay needs no more memory than the query did. */
#pragma once
#include "cerium.h"

typedef struct {
    uint64_t offset;
    size_t size_bytes;
    uint32_t partition;
} ce_saved_chunk;

/* One task's chunks, in the order that it gave them. */
typedef struct {
    ce_saved_chunk *chunks;
    size_t chunk_count;
} ce_saved_output;

/* Call this first. The others may then run on any thread. */
void ce_scratch_open(void);
void ce_scratch_save(ce_saved_output *output, const ce_chunk *chunk);
void ce_scratch_read(uint64_t offset, void *buffer, size_t size_bytes);

/* Names a file in $TMPDIR that does not exist yet. */
void ce_scratch_new_path(char *path, size_t capacity);
