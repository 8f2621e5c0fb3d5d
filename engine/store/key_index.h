/* key_index.h: numbers distinct keys 0, 1, 2, ..., for aggregates and joins. Nulls are equal.
 *
 * It picks the cheapest mode that its keys allow, and rebuilds when a batch breaks the mode: a direct array, a hash
 * table of keys packed into one integer, or a hash table of any keys. With no key columns there is one group. */
#pragma once
#include "store/table.h"

#define CE_NO_GROUP UINT32_MAX

typedef struct ce_key_index ce_key_index;

/* `expected_groups` sizes it; 0 if unknown. */
CE_CHECKED ce_status ce_key_index_open(ce_pool *pool, ce_schema keys, size_t expected_groups, ce_key_index **out,
                                       ce_error *err);
/* One that stays in the last mode. */
CE_CHECKED ce_status ce_key_index_open_general(ce_pool *pool, ce_schema keys, ce_key_index **out, ce_error *err);
/* Gives each row of a dense batch its group, adding the new ones. */
CE_CHECKED ce_status ce_key_index_insert(ce_key_index *index, const ce_batch *keys, uint32_t *groups, ce_error *err);
/* Gives each row its group or CE_NO_GROUP. Changes nothing, so threads may share the index. */
CE_CHECKED ce_status ce_key_index_find(const ce_key_index *index, const ce_batch *keys, ce_arena *arena,
                                       uint32_t *groups, ce_error *err);
/* Row g is the key of group g. */
const ce_table *ce_key_index_keys(const ce_key_index *index);
size_t ce_key_index_groups(const ce_key_index *index);
/* What `rows` new groups would allocate: the figure to reserve first. */
size_t ce_key_index_growth_bytes(const ce_key_index *index, size_t rows);
/* Frees it early. Accepts NULL. */
void ce_key_index_close(ce_key_index *index);
