/* store.h: the spillable store, where operators put the rows that they do not need just now.
 *
 * It is one log of blocks (block.h), each belonging to a partition: a sorted run, a range of hashes, a reducer. The
 * log's head is on disk and its tail in memory, and it may be spilled at any time, even while it is being read. */
#pragma once
#include "vector/vector.h"

typedef struct ce_store ce_store;

/* Bytes that reach the disk are added to *spilled_bytes. */
CE_CHECKED ce_status ce_store_open(ce_pool *pool, const ce_host *host, ce_schema schema, int64_t *spilled_bytes,
                                   ce_store **out, ce_error *err);
/* Tries LZ4 on the blocks appended from now on: for those that may cross a network. */
void ce_store_compress(ce_store *store);
/* Appends a dense batch, of any number of rows. Partitions come into being as they are named. */
CE_CHECKED ce_status ce_store_append(ce_store *store, uint32_t partition, const ce_batch *batch, ce_error *err);
/* Moves the log to disk, and writes later blocks straight through. */
CE_CHECKED ce_status ce_store_spill(ce_store *store, ce_error *err);
size_t ce_store_rows(const ce_store *store, uint32_t partition);
/* Frees it early, with its file and its readers. Accepts NULL. */
void ce_store_close(ce_store *store);

/* Reads one partition in the order of appending. It holds about two batches' worth of memory. */
typedef struct ce_store_reader ce_store_reader;
CE_CHECKED ce_status ce_store_read(ce_store *store, uint32_t partition, ce_store_reader **out, ce_error *err);
/* A dense batch of flat columns, lent until the next call; NULL at the end. Small blocks are merged. */
CE_CHECKED ce_status ce_store_next(ce_store_reader *reader, const ce_batch **out, ce_error *err);
/* Instead of batches: whole blocks as they are stored, several at a time. out->data is NULL at the end. */
CE_CHECKED ce_status ce_store_next_chunk(ce_store_reader *reader, ce_chunk *out, ce_error *err);
/* Frees it early. Accepts NULL. */
void ce_store_reader_close(ce_store_reader *reader);
