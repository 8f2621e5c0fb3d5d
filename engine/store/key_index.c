#include "store/key_index.h"

#include "store/key_packer.h"
#include "vector/key_hash.h"

enum {
    SMALL_ARRAY_BITS = 16,
    ARRAY_SLOTS_PER_GROUP = 16, /* Up to here an array is about as small as a hash table, and faster. */
    PREFETCH_DISTANCE = 16,
};

typedef enum { ARRAY, PACKED, GENERAL } mode;

/* Slots hold a group plus one, so that zero means empty. */
typedef struct __attribute__((packed)) {
    uint64_t key;
    uint32_t entry;
} packed_slot;
typedef struct {
    uint32_t tag, entry;
} general_slot;

struct ce_key_index {
    ce_pool *pool;
    ce_arena scratch;
    ce_table *keys;
    ce_key_packer *packer; /* NULL in the general mode. */
    mode mode;
    void *slots;
    size_t slot_count, group_count, expected_groups;
};

/* Rows that a lookup gave new groups, in the order of those groups. */
typedef struct {
    uint32_t *rows;
    size_t count;
} arrivals;

ce_status ce_key_index_open_general(ce_pool *parent, ce_schema keys, ce_key_index **out, ce_error *err) {
    ce_pool *pool = ce_pool_child(parent, err);
    if (!pool) return CE_FAILED;
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_key_index){.pool = pool, .scratch = {.pool = pool}};
    return ce_table_open(pool, keys, &(*out)->keys, err);
}

ce_status ce_key_index_open(ce_pool *pool, ce_schema keys, size_t expected_groups, ce_key_index **out, ce_error *err) {
    CE_TRY(ce_key_index_open_general(pool, keys, out, err));
    (*out)->expected_groups = expected_groups;
    return ce_key_packer_open((*out)->pool, keys, &(*out)->packer, err);
}

void ce_key_index_close(ce_key_index *index) {
    if (index) ce_pool_destroy(index->pool);
}

const ce_table *ce_key_index_keys(const ce_key_index *index) { return index->keys; }

size_t ce_key_index_groups(const ce_key_index *index) { return index->group_count; }

static size_t slot_bytes(mode kind) {
    if (kind == ARRAY) return sizeof(uint32_t);
    return kind == PACKED ? sizeof(packed_slot) : sizeof(general_slot);
}

/* Linear probing slows sharply past five eighths full. */
static size_t slots_for(size_t groups) { return ce_next_power_of_two(groups + groups * 3 / 5 + 1); }

static bool must_grow(const ce_key_index *index, size_t rows) {
    return !index->slots || (index->mode != ARRAY && slots_for(index->group_count + rows) > index->slot_count);
}

size_t ce_key_index_growth_bytes(const ce_key_index *index, size_t rows) {
    const size_t held = index->slot_count * slot_bytes(index->mode);
    /* Any batch may end the array mode. */
    const bool may_rebuild = index->mode == ARRAY || must_grow(index, rows);
    const size_t rebuilt = slots_for(index->group_count + rows) * sizeof(packed_slot);
    return ce_table_growth_bytes(index->keys, rows) + (may_rebuild && rebuilt > held ? rebuilt - held : 0);
}

CE_INLINE uint32_t arrive(arrivals *fresh, size_t known_groups, size_t row) {
    fresh->rows[fresh->count++] = (uint32_t)row;
    return (uint32_t)(known_groups + fresh->count);
}

/* In each lookup, `fresh` is NULL if missing keys are not to be added. */
CE_INLINE void look_up_array(const ce_key_index *index, const uint64_t *restrict packed, size_t rows,
                             uint32_t *restrict groups, arrivals *fresh) {
    uint32_t *slots = index->slots;
    const size_t slot_count = index->slot_count, known_groups = index->group_count;
    for (size_t i = 0; i < rows; i++) {
        uint32_t entry = fresh || packed[i] < slot_count ? slots[packed[i]] : 0;
        if (fresh && entry == 0) entry = slots[packed[i]] = arrive(fresh, known_groups, i);
        groups[i] = entry - 1;
    }
}

CE_INLINE void look_up_packed(const ce_key_index *index, const uint64_t *restrict packed, size_t rows,
                              uint32_t *restrict groups, arrivals *fresh) {
    packed_slot *slots = index->slots;
    const size_t mask = index->slot_count - 1, known_groups = index->group_count;
    for (size_t i = 0; i < rows; i++) groups[i] = (uint32_t)(ce_hash64(packed[i]) & mask);
    for (size_t i = 0; i < rows; i++) {
        if (i + PREFETCH_DISTANCE < rows) __builtin_prefetch(&slots[groups[i + PREFETCH_DISTANCE]]);
        size_t at = groups[i];
        while (slots[at].key != packed[i] && slots[at].entry) at = (at + 1) & mask;
        if (fresh && slots[at].entry == 0) slots[at] = (packed_slot){packed[i], arrive(fresh, known_groups, i)};
        groups[i] = slots[at].entry - 1;
    }
}

CE_INLINE void mark_unequal_numbers(unsigned width, const ce_vector *key, const ce_vector *stored, const uint32_t *rows,
                                    size_t count, const uint32_t *groups, uint8_t *restrict unequal) {
    if (stored->width == width) {
        for (size_t i = 0; i < count; i++) {
            unequal[i] =
                ce_integer_at(key->values, width, rows[i]) != ce_integer_at(stored->values, width, groups[rows[i]]);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const ce_int128 value = ce_integer_at(stored->values, stored->width, groups[rows[i]]);
        unequal[i] = ce_integer_at(key->values, width, rows[i]) != value;
    }
}

static void mark_unequal(const ce_vector *key, const ce_vector *stored, const uint32_t *rows, size_t count,
                         const uint32_t *groups, uint8_t *unequal) {
    if (ce_is_bytes(key->type)) {
        const ce_string *strings = key->values, *stored_strings = stored->values;
        for (size_t i = 0; i < count; i++)
            unequal[i] = !ce_string_equal(&strings[rows[i]], &stored_strings[groups[rows[i]]]);
    } else {
        CE_BY_WIDTH(key->width, mark_unequal_numbers, key, stored, rows, count, groups, unequal);
    }
    if (!key->validity && !stored->validity) return;
    for (size_t i = 0; i < count; i++) {
        const bool valid = ce_valid(key->validity, rows[i]);
        unequal[i] = valid != ce_valid(stored->validity, groups[rows[i]]) || (valid && unequal[i]);
    }
}

static ce_status keep_keys(const ce_key_index *index, const ce_batch *keys, const arrivals *fresh, ce_arena *arena,
                           ce_error *err) {
    if (fresh->count == 0) return CE_OK;
    ce_batch added = *keys;
    if (fresh->count < keys->rows) CE_TRY(ce_batch_gather(keys, fresh->rows, fresh->count, arena, &added, err));
    return ce_table_append(index->keys, &added, err);
}

/* Moves each pending row on to an empty slot, or to one with its tag. Leaves the latter pending, and counts them. */
CE_INLINE size_t find_candidates(const ce_key_index *index, uint64_t *restrict hashes, uint32_t *restrict pending,
                                 size_t count, uint32_t *restrict groups, arrivals *fresh) {
    general_slot *slots = index->slots;
    const size_t mask = index->slot_count - 1, known_groups = ce_table_view(index->keys)->rows;
    size_t candidates = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) __builtin_prefetch(&slots[hashes[pending[i + PREFETCH_DISTANCE]] & mask]);
        const uint32_t row = pending[i], tag = (uint32_t)(hashes[row] >> 32);
        size_t at = hashes[row] & mask;
        while (slots[at].tag != tag && slots[at].entry) at = (at + 1) & mask;
        if (slots[at].entry) {
            hashes[row] = (uint64_t)tag << 32 | ((at + 1) & mask); /* Where to resume if the keys differ. */
            pending[candidates++] = row;
        } else if (fresh) {
            slots[at] = (general_slot){tag, arrive(fresh, known_groups, row)};
        }
        groups[row] = slots[at].entry - 1;
    }
    return candidates;
}

/* Keys are compared a column at a time, and the rare rows whose tag misled go round again. */
static ce_status look_up_general(const ce_key_index *index, const ce_batch *batch, ce_arena *arena, uint32_t *groups,
                                 arrivals *fresh, ce_error *err) {
    const size_t rows = batch->rows;
    ce_vector *columns;
    uint64_t *hashes;
    uint32_t *pending;
    uint8_t *unequal, *misled;
    CE_SCRATCH(columns, arena, batch->column_count, err);
    CE_SCRATCH(hashes, arena, rows, err);
    CE_SCRATCH(pending, arena, rows, err);
    CE_SCRATCH(unequal, arena, rows, err);
    CE_SCRATCH(misled, arena, rows, err);
    for (size_t c = 0; c < batch->column_count; c++)
        CE_TRY(ce_vector_flatten(&batch->columns[c], rows, arena, &columns[c], err));
    const ce_batch keys = {rows, NULL, batch->column_count, columns};
    CE_TRY(ce_hash_keys(&keys, 0, arena, hashes, err));
    for (size_t i = 0; i < rows; i++) pending[i] = (uint32_t)i;
    for (size_t count = rows; count > 0;) {
        if (fresh) fresh->count = 0;
        const size_t candidates = find_candidates(index, hashes, pending, count, groups, fresh);
        if (fresh) CE_TRY(keep_keys(index, &keys, fresh, arena, err));
        memset(misled, 0, candidates);
        for (size_t c = 0; c < keys.column_count; c++) {
            mark_unequal(&columns[c], &ce_table_view(index->keys)->columns[c], pending, candidates, groups, unequal);
            for (size_t i = 0; i < candidates; i++) misled[i] |= unequal[i];
        }
        count = 0;
        for (size_t i = 0; i < candidates; i++) {
            if (misled[i]) pending[count++] = pending[i];
        }
    }
    return CE_OK;
}

/* Stored keys are distinct, so each takes the first empty slot. */
static void place(ce_key_index *index, const uint64_t *codes, size_t count, size_t first_group) {
    const size_t mask = index->slot_count - 1;
    uint32_t *array = index->slots;
    packed_slot *packed = index->slots;
    general_slot *general = index->slots;
    for (size_t i = 0; i < count; i++) {
        const uint32_t entry = (uint32_t)(first_group + i + 1);
        const uint64_t ahead = codes[CE_MIN(i + PREFETCH_DISTANCE, count - 1)];
        if (index->mode == ARRAY) {
            array[codes[i]] = entry;
        } else if (index->mode == PACKED) {
            __builtin_prefetch(&packed[ce_hash64(ahead) & mask]);
            size_t at = ce_hash64(codes[i]) & mask;
            while (packed[at].entry) at = (at + 1) & mask;
            packed[at] = (packed_slot){codes[i], entry};
        } else {
            __builtin_prefetch(&general[ahead & mask]);
            size_t at = codes[i] & mask;
            while (general[at].entry) at = (at + 1) & mask;
            general[at] = (general_slot){(uint32_t)(codes[i] >> 32), entry};
        }
    }
}

/* Picks the mode and size for `more_rows` further groups, and enters the stored keys again. */
static ce_status rebuild(ce_key_index *index, size_t more_rows, ce_error *err) {
    const size_t groups = CE_MAX(index->group_count + more_rows, index->expected_groups);
    const unsigned bits = index->packer ? ce_key_packer_bits(index->packer) : 64;
    index->mode = index->packer ? PACKED : GENERAL;
    if (bits <= SMALL_ARRAY_BITS || bits < ce_bit_width(groups * ARRAY_SLOTS_PER_GROUP)) index->mode = ARRAY;
    index->slot_count = index->mode == ARRAY ? (size_t)1 << bits : slots_for(groups);
    ce_pool_free(index->slots);
    index->slots = ce_pool_zalloc(index->pool, index->slot_count * slot_bytes(index->mode), err);
    if (!index->slots) return CE_FAILED;
    ce_arena arena = {.pool = index->pool};
    for (size_t start = 0; start < index->group_count; start += CE_BATCH_ROWS) {
        ce_arena_reset(&arena);
        const size_t count = CE_MIN(index->group_count - start, CE_BATCH_ROWS);
        ce_batch keys;
        uint64_t *codes;
        CE_TRY(ce_batch_slice(ce_table_view(index->keys), start, count, &arena, &keys, err));
        CE_SCRATCH(codes, &arena, count, err);
        CE_TRY(index->packer ? ce_key_packer_find(index->packer, &keys, &arena, codes, err)
                             : ce_hash_keys(&keys, 0, &arena, codes, err));
        place(index, codes, count, start);
    }
    ce_arena_free(&arena);
    return CE_OK;
}

ce_status ce_key_index_insert(ce_key_index *index, const ce_batch *keys, uint32_t *groups, ce_error *err) {
    const size_t rows = keys->rows;
    ce_arena *arena = &index->scratch;
    ce_arena_reset(arena);
    uint64_t *packed = NULL;
    ce_packing outcome = CE_PACKED;
    if (index->packer) {
        CE_SCRATCH(packed, arena, rows, err);
        CE_TRY(ce_key_packer_add(index->packer, keys, arena, packed, &outcome, err));
    }
    if (outcome == CE_TOO_WIDE) {
        ce_key_packer_close(index->packer);
        index->packer = NULL;
    }
    if (outcome != CE_PACKED || must_grow(index, rows)) CE_TRY(rebuild(index, rows, err));

    arrivals fresh = {0};
    CE_SCRATCH(fresh.rows, arena, rows, err);
    if (!index->packer) {
        CE_TRY(look_up_general(index, keys, arena, groups, &fresh, err));
    } else {
        if (index->mode == ARRAY) look_up_array(index, packed, rows, groups, &fresh);
        if (index->mode == PACKED) look_up_packed(index, packed, rows, groups, &fresh);
        CE_TRY(keep_keys(index, keys, &fresh, arena, err));
    }
    index->group_count = ce_table_view(index->keys)->rows;
    return CE_OK;
}

ce_status ce_key_index_find(const ce_key_index *index, const ce_batch *keys, ce_arena *arena, uint32_t *groups,
                            ce_error *err) {
    if (!index->slots) {
        for (size_t i = 0; i < keys->rows; i++) groups[i] = CE_NO_GROUP;
        return CE_OK;
    }
    if (!index->packer) return look_up_general(index, keys, arena, groups, NULL, err);
    uint64_t *packed;
    CE_SCRATCH(packed, arena, keys->rows, err);
    CE_TRY(ce_key_packer_find(index->packer, keys, arena, packed, err));
    if (index->mode == ARRAY) look_up_array(index, packed, keys->rows, groups, NULL);
    if (index->mode == PACKED) look_up_packed(index, packed, keys->rows, groups, NULL);
    return CE_OK;
}
