/* join_table.h: a join's build side, arranged for probing. The rows of one key, a group, lie together.
 *
 * One integer key of moderate range needs no hashing: the bitmap of its key filter says whether a key is present, and
 * the number of bits before it is its group. Other keys go through a key index. Once sealed, it is only read. */
#pragma once
#include <pthread.h>

#include "ops/op.h"
#include "store/key_index.h"

typedef struct {
    ce_pool *pool;
    ce_table *rows;
    size_t key_count;
    size_t *key_columns;
    ce_key_filter *filters; /* For each key; without a bitmap or a Bloom filter where there is none. */
    uint32_t *ranks;        /* The groups before each word of the bitmap; or else the index. */
    ce_key_index *index;
    uint32_t *starts; /* Group g is rows starts[g] to starts[g + 1] - 1. NULL if it is simply row g. */
    size_t group_count;
    size_t most_string_bytes; /* Of any one row. */
    uint64_t *dictionary_ids; /* For each column. */
    bool has_null_key;
} ce_join_table;

/* Copies its arguments. Fill `rows`, then seal it. */
CE_CHECKED ce_status ce_join_table_open(ce_pool *pool, ce_schema schema, const size_t *key_columns, size_t key_count,
                                        ce_join_table **out, ce_error *err);
/* What sealing may allocate. */
size_t ce_join_table_seal_bytes(const ce_join_table *table);

typedef struct {
    bool only_presence; /* The probe side asks whether a key is there, and never for its rows. */
    bool with_filters;  /* Describe every integer key, even where that is extra work. */
} ce_join_table_use;
/* `op` is polled for cancellation. */
CE_CHECKED ce_status ce_join_table_seal(ce_join_table *table, ce_join_table_use use, ce_op *op, ce_error *err);

/* Gives each row of a dense batch of keys its group, or CE_NO_GROUP. Null keys have none. */
CE_CHECKED ce_status ce_join_table_find(const ce_join_table *table, const ce_batch *keys, ce_arena *arena,
                                        uint32_t *groups, ce_error *err);
/* Accepts NULL. */
void ce_join_table_close(ce_join_table *table);

/* A broadcast's table, which the first task to need it builds while the others wait. */
typedef struct {
    pthread_mutex_t lock;
    const ce_memory_host *memory;
    ce_pool *pool; /* A root, which the owner destroys. */
    const ce_join_table *table;
} ce_shared_join_table;
