#include "store/key_lookup.h"

enum {
    CACHED_BYTES = 256 * 1024, /* A table of this size needs no prefetching. */
    PREFETCH_DISTANCE = 32,
};

static void make_tags(ce_key_mode kind, const uint64_t *restrict codes, size_t rows, uint32_t *restrict tags) {
    for (size_t i = 0; kind == CE_KEYS_EXACT && i < rows; i++) {
        const uint32_t product = (uint32_t)codes[i] * 0x9E3779B1U; /* Each step can be undone. */
        tags[i] = (product ^ product >> 15) * 0x85EBCA6BU;
    }
    for (size_t i = 0; kind == CE_KEYS_PACKED && i < rows; i++)
        tags[i] = (uint32_t)(ce_hash64(codes[i]) * 0x9E3779B97F4A7C15 >> 32);
    for (size_t i = 0; kind == CE_KEYS_GENERAL && i < rows; i++)
        tags[i] = (uint32_t)(codes[i] * 0x9E3779B97F4A7C15 >> 32);
}

/* Returns whether every key was there. */
CE_INLINE bool read_array(bool prefetches, const ce_key_index *index, const ce_lookup *batch) {
    const uint32_t *array = index->array;
    const uint64_t *packed = batch->codes;
    uint32_t *restrict groups = batch->groups;
    const size_t rows = batch->keys.rows, missing = index->array_slots;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
        if (prefetches && i + PREFETCH_DISTANCE < rows)
            __builtin_prefetch(array + CE_MIN(packed[i + PREFETCH_DISTANCE], missing));
        groups[i] = array[CE_MIN(packed[i], missing)] - 1;
    }
    uint32_t greatest = 0;
    for (size_t i = 0; batch->arrivals && i < rows; i++) greatest = CE_MAX(greatest, groups[i]);
    return greatest != CE_NO_GROUP;
}

/* Adds the new keys, with no branch on which are new. Unless `grows_fast`, read_array has found the others. */
CE_INLINE void fill_array(bool grows_fast, const ce_key_index *index, ce_lookup *batch) {
    uint32_t *array = index->array, *restrict groups = batch->groups, *restrict arrivals = batch->arrivals;
    const uint64_t *packed = batch->codes;
    const size_t rows = batch->keys.rows;
    const uint32_t first_entry = (uint32_t)index->group_count + 1;
    uint32_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        if (!grows_fast && groups[i] != CE_NO_GROUP) continue;
        if (grows_fast && i + PREFETCH_DISTANCE < rows) __builtin_prefetch(array + packed[i + PREFETCH_DISTANCE], 1);
        const uint32_t found = array[packed[i]], is_new = found == 0;
        const uint32_t entry = found | ((first_entry + count) & -is_new);
        array[packed[i]] = entry;
        groups[i] = entry - 1;
        arrivals[count] = (uint32_t)i;
        count += is_new;
    }
    batch->arrival_count = count;
}

static void look_up_array(const ce_key_index *index, ce_lookup *batch) {
    if (batch->arrivals && index->grows_fast) {
        fill_array(true, index, batch);
        return;
    }
    const bool cached = index->array_slots * sizeof *index->array <= CACHED_BYTES;
    const bool complete = cached ? read_array(false, index, batch) : read_array(true, index, batch);
    if (batch->arrivals && !complete) fill_array(false, index, batch);
}

/* Gives each row the group of a slot with its tag, passing over one such slot for each earlier round. The first round
 * takes every row, and later ones the `pending` rows. */
CE_INLINE void probe(bool adds, const ce_key_index *index, const uint32_t *tags, const uint32_t *pending, size_t count,
                     size_t round, ce_lookup *batch) {
    const ce_tag_table table = index->table;
    const size_t prefetched = table.bucket_count * sizeof(ce_bucket) <= CACHED_BYTES || pending ? 0 : count;
    const size_t known_groups = ce_table_view(index->keys)->rows;
    uint32_t *restrict groups = batch->groups, *restrict arrivals = batch->arrivals;
    size_t arrived = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < prefetched) __builtin_prefetch(ce_tag_home(&table, tags[i + PREFETCH_DISTANCE]));
        const size_t row = pending ? pending[i] : i;
        uint32_t *slot = ce_tag_find(&table, tags[row], round);
        if (adds && *slot == 0) {
            arrivals[arrived++] = (uint32_t)row;
            ce_tag_put(slot, tags[row], (uint32_t)(known_groups + arrived));
        }
        groups[row] = *slot - 1;
    }
    batch->arrival_count = arrived;
}

static ce_status keep_arrivals(const ce_key_index *index, const ce_lookup *batch, ce_arena *arena, ce_error *err) {
    const size_t count = batch->arrival_count, first_group = ce_table_view(index->keys)->rows;
    if (count == 0) return CE_OK;
    for (size_t i = 0; index->mode == CE_KEYS_PACKED && i < count; i++) {
        index->packed_keys[first_group + i] = batch->codes[batch->arrivals[i]];
    }
    ce_batch added = batch->keys;
    if (count < added.rows) CE_TRY(ce_batch_gather(&batch->keys, batch->arrivals, count, arena, &added, err));
    return ce_table_append(index->keys, &added, err);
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

/* Keeps the listed rows whose key is not that of the group they were given, and counts them. */
static size_t keep_misled(const ce_key_index *index, const ce_lookup *batch, uint32_t *rows, size_t count,
                          uint8_t *misled, uint8_t *unequal) {
    if (index->mode == CE_KEYS_PACKED) {
        const uint64_t *codes = batch->codes, *stored = index->packed_keys;
        const uint32_t *groups = batch->groups;
        for (size_t i = 0; i < count; i++) misled[i] = codes[rows[i]] != stored[groups[rows[i]]];
    } else {
        memset(misled, 0, count);
        for (size_t c = 0; c < batch->keys.column_count; c++) {
            const ce_vector *stored = &ce_table_view(index->keys)->columns[c];
            mark_unequal(&batch->keys.columns[c], stored, rows, count, batch->groups, unequal);
            for (size_t i = 0; i < count; i++) misled[i] |= unequal[i];
        }
    }
    size_t kept = 0;
    for (const uint8_t *at = misled; (at = memchr(at, 1, count - (size_t)(at - misled))); at++) {
        rows[kept++] = rows[at - misled];
    }
    return kept;
}

/* Lists the rows that met a slot with their tag. */
static size_t list_candidates(const ce_lookup *batch, uint32_t *restrict rows) {
    const uint32_t *groups = batch->groups;
    const size_t row_count = batch->keys.rows;
    size_t count = 0;
    if (batch->arrivals && batch->arrival_count == 0) {
        for (uint32_t row = 0; row < row_count; row++) rows[row] = row;
        return row_count;
    }
    /* New groups are numbered in the order of their rows. */
    uint32_t next_new = batch->arrivals ? groups[batch->arrivals[0]] : CE_NO_GROUP;
    const uint32_t step = batch->arrivals != NULL;
    for (size_t row = 0; row < row_count; row++) {
        const bool is_candidate = groups[row] != next_new;
        rows[count] = (uint32_t)row;
        count += is_candidate;
        next_new += step & !is_candidate;
    }
    return count;
}

/* Keys are compared a column at a time, and the rare rows whose tag misled go round again. */
static ce_status confirm(const ce_key_index *index, const uint32_t *tags, ce_lookup *batch, ce_arena *arena,
                         ce_error *err) {
    uint32_t *pending;
    uint8_t *unequal, *misled;
    CE_SCRATCH(pending, arena, batch->keys.rows, err);
    CE_SCRATCH(unequal, arena, batch->keys.rows, err);
    CE_SCRATCH(misled, arena, batch->keys.rows, err);
    size_t count = list_candidates(batch, pending);
    for (size_t round = 1; (count = keep_misled(index, batch, pending, count, misled, unequal)) > 0; round++) {
        probe(batch->arrivals != NULL, index, tags, pending, count, round, batch);
        CE_TRY(keep_arrivals(index, batch, arena, err));
        const size_t probed = count;
        count = 0;
        for (size_t i = 0; i < probed; i++) {
            if (batch->groups[pending[i]] != CE_NO_GROUP) pending[count++] = pending[i];
        }
    }
    return CE_OK;
}

static ce_status look_up_rows(const ce_key_index *index, ce_lookup *batch, ce_arena *arena, ce_error *err) {
    if (index->mode == CE_KEYS_ARRAY) {
        look_up_array(index, batch);
        return keep_arrivals(index, batch, arena, err);
    }
    const size_t rows = batch->keys.rows;
    uint32_t *tags;
    CE_SCRATCH(tags, arena, rows, err);
    make_tags(index->mode, batch->codes, rows, tags);
    if (batch->arrivals) {
        probe(true, index, tags, NULL, rows, 0, batch);
    } else {
        probe(false, index, tags, NULL, rows, 0, batch);
    }
    CE_TRY(keep_arrivals(index, batch, arena, err));
    return index->mode == CE_KEYS_EXACT ? CE_OK : confirm(index, tags, batch, arena, err);
}

static bool has_long_runs(const ce_lookup *batch) {
    size_t changes = 0;
    for (size_t i = 1; i < batch->keys.rows; i++) changes += batch->codes[i] != batch->codes[i - 1];
    return changes < batch->keys.rows / 2;
}

/* For clustered packed keys: looks up only the first row of each run of equal ones. */
static ce_status look_up_runs(const ce_key_index *index, ce_lookup *batch, ce_arena *arena, ce_error *err) {
    const size_t rows = batch->keys.rows;
    uint64_t *codes = batch->codes;
    uint32_t *starts, *runs = batch->groups, count = 0;
    CE_SCRATCH(starts, arena, rows, err);
    uint64_t previous = ~codes[0];
    for (uint32_t row = 0; row < rows; previous = codes[row++]) {
        starts[count] = row;
        count += codes[row] != previous;
        runs[row] = count - 1;
    }
    for (size_t run = 0; run < count; run++) codes[run] = codes[starts[run]];
    ce_lookup heads = *batch;
    CE_SCRATCH(heads.groups, arena, count, err);
    CE_TRY(ce_batch_gather(&batch->keys, starts, count, arena, &heads.keys, err));
    CE_TRY(look_up_rows(index, &heads, arena, err));
    const uint32_t *run_groups = heads.groups;
    for (size_t row = 0; row < rows; row++) runs[row] = run_groups[runs[row]];
    return CE_OK;
}

ce_status ce_look_up(const ce_key_index *index, ce_lookup *batch, ce_arena *arena, ce_error *err) {
    const bool clustered = batch->arrivals && index->grows_fast && index->packer && has_long_runs(batch);
    return clustered ? look_up_runs(index, batch, arena, err) : look_up_rows(index, batch, arena, err);
}

/* Stored keys are distinct, so each takes the first empty slot. */
ce_status ce_enter_stored(const ce_key_index *index, const ce_lookup *stored, size_t first_group, ce_arena *arena,
                          ce_error *err) {
    const size_t count = stored->keys.rows;
    if (index->mode == CE_KEYS_ARRAY) {
        for (size_t i = 0; i < count; i++) index->array[stored->codes[i]] = (uint32_t)(first_group + i + 1);
        return CE_OK;
    }
    uint32_t *tags;
    CE_SCRATCH(tags, arena, count, err);
    make_tags(index->mode, stored->codes, count, tags);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(ce_tag_home(&index->table, tags[CE_MIN(i + PREFETCH_DISTANCE, count - 1)]));
        ce_tag_add(&index->table, tags[i], (uint32_t)(first_group + i + 1));
    }
    if (index->mode == CE_KEYS_PACKED)
        memcpy(index->packed_keys + first_group, stored->codes, count * sizeof *stored->codes);
    return CE_OK;
}
