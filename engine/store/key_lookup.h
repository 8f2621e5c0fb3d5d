/* key_lookup.h: the inside of a key index. key_index.c chooses the mode and the size, and key_lookup.c has the loops.
 */
#pragma once
#include "store/key_index.h"
#include "store/key_packer.h"
#include "store/tag_table.h"

typedef enum {
    CE_KEYS_ARRAY,   /* The packed key is a position in an array. */
    CE_KEYS_EXACT,   /* It is scrambled into a tag that no other key has. */
    CE_KEYS_PACKED,  /* Its hash is a tag, and the packed keys confirm a match. */
    CE_KEYS_GENERAL, /* The keys' hash is a tag, and the stored columns confirm a match. */
} ce_key_mode;

/* An entry, in the array or the table, is a group plus one, so that zero means empty. */
struct ce_key_index {
    ce_pool *pool;
    ce_arena scratch;
    ce_table *keys;
    ce_key_packer *packer; /* NULL in the general mode. */
    ce_key_mode mode;
    uint32_t *array;
    size_t array_slots; /* One more, always empty, answers for keys that do not pack. */
    ce_tag_table table;
    uint64_t *packed_keys; /* By group, in the packed mode. */
    size_t group_count, expected_groups;
    bool grows_fast; /* Many rows of the last batch were new. */
};

/* A batch on its way through the index. */
typedef struct {
    ce_batch keys;
    uint64_t *codes; /* Packed keys, or in the general mode hashes. */
    uint32_t *groups;
    uint32_t *arrivals; /* Rows that got new groups, in the order of those. NULL if missing keys are not to be added. */
    size_t arrival_count;
} ce_lookup;

/* Sets the batch's groups. If it adds keys, the index must have room for them all. */
CE_CHECKED ce_status ce_look_up(const ce_key_index *index, ce_lookup *batch, ce_arena *arena, ce_error *err);
/* Enters keys that are stored already, from `first_group` on, into an index that is being rebuilt. */
CE_CHECKED ce_status ce_enter_stored(const ce_key_index *index, const ce_lookup *stored, size_t first_group,
                                     ce_arena *arena, ce_error *err);
