#include "ops/join_probe.h"

#include "vector/unsafe_row.h"

/* Batches are sized for rows of average width, but every pair may repeat the widest. This much is then put up with. */
#define MOST_REPEATED_BYTES (16 * CE_MIB)

struct ce_prober {
    ce_pool *pool;
    const ce_join_layout *layout;
    const ce_join_table *table;
    uint8_t *build_matched;    /* For each build row, if that side keeps any. */
    uint32_t *first_unmatched; /* For each group, where only the build side's verdicts are wanted. */
    size_t next_leftover;
    /* The current batch: */
    ce_arena scratch;
    ce_batch batch;
    uint8_t *matched;
    bool keeps_rows, busy;
    size_t most_pairs;
    /* The rows that have candidates, in order, with the build rows that each has still to be paired with. */
    uint32_t *rows, *starts, *ends;
    size_t count, done;
    size_t next_unreturned; /* Outer joins: the rows before it have all been returned. */
    size_t stride;          /* Semi joins: candidates per row in the current round. */
    size_t survivors;
};

ce_status ce_prober_open(ce_pool *parent, const ce_join_layout *layout, const ce_join_table *table, ce_prober **out,
                         ce_error *err) {
    ce_pool *pool = ce_pool_child(parent, err);
    if (!pool) return CE_FAILED;
    CE_ALLOC(*out, pool, 1, err);
    ce_prober *prober = *out;
    *prober = (ce_prober){.pool = pool, .layout = layout, .table = table, .scratch = {.pool = pool}};
    if (layout->build.keep == CE_KEEP_NONE) return CE_OK;
    CE_ZALLOC(prober->build_matched, pool, ce_table_view(table->rows)->rows, err);
    if (layout->returns_pairs || !table->starts) return CE_OK;
    CE_ALLOC(prober->first_unmatched, pool, table->group_count, err);
    memcpy(prober->first_unmatched, table->starts, table->group_count * sizeof *table->starts);
    return CE_OK;
}

void ce_prober_close(ce_prober *prober) {
    if (prober) ce_pool_destroy(prober->pool);
}

bool ce_prober_busy(const ce_prober *prober) { return prober->busy; }

/* Whether a probe row is settled by its first match. */
static bool wants_probe_verdicts(const ce_join_layout *layout) {
    return !layout->returns_pairs && layout->probe.keep != CE_KEEP_NONE;
}

/* NOT IN is true of a null only if there is nothing to compare it with, and of nothing if the list has a null. */
static void match_nulls(ce_prober *prober, const ce_vector *key) {
    if (ce_table_view(prober->table->rows)->rows == 0) return;
    for (size_t i = 0; i < prober->batch.rows; i++) {
        prober->matched[i] |= prober->table->has_null_key || !ce_vector_valid(key, i);
    }
}

static ce_status list_candidates(ce_prober *prober, uint32_t *groups, ce_error *err) {
    const size_t rows = prober->batch.rows;
    uint32_t *found;
    CE_SCRATCH(found, &prober->scratch, rows, err);
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        const uint32_t group = groups[i];
        found[count] = (uint32_t)i;
        groups[count] = group;
        count += group != CE_NO_GROUP;
    }
    prober->rows = found;
    prober->starts = groups;
    prober->ends = NULL;
    prober->count = count;
    const uint32_t *starts = prober->table->starts;
    if (!starts) return CE_OK;
    CE_SCRATCH(prober->ends, &prober->scratch, count, err);
    for (size_t i = 0; i < count; i++) {
        const uint32_t group = groups[i];
        prober->ends[i] = starts[group + 1];
        groups[i] = starts[group];
        uint32_t *first = prober->first_unmatched ? &prober->first_unmatched[group] : NULL;
        if (!first) continue;
        /* Passing over settled rows keeps a key that is frequent on both sides from costing their product. */
        while (*first < prober->ends[i] && prober->build_matched[*first]) ++*first;
        groups[i] = *first;
        if (!prober->layout->condition) *first = prober->ends[i];
    }
    return CE_OK;
}

static size_t most_repeats(size_t string_bytes) { return MOST_REPEATED_BYTES / (string_bytes + 1) + 1; }

/* A probe row may be repeated many times, so its width limits a batch of pairs, as a build row's does. */
static size_t most_pairs(const ce_prober *prober) {
    const ce_join_table *table = prober->table;
    const size_t by_build = CE_MIN(ce_table_batch_rows(table->rows), most_repeats(table->most_string_bytes));
    if (!table->starts || !prober->layout->returns_pairs) return by_build;
    const ce_batch *batch = &prober->batch;
    const ce_batch leading = {batch->rows, NULL, batch->column_count, batch->columns};
    const size_t by_average = CE_BATCH_BYTES * batch->rows / (ce_unsafe_rows_bytes(&leading) + 1) + 1;
    const size_t by_probe = CE_MIN(by_average, most_repeats(ce_batch_most_string_bytes(batch)));
    return CE_MIN(by_build, by_probe);
}

ce_status ce_prober_start(ce_prober *prober, const ce_batch *batch, uint8_t *matched, bool last_table, ce_error *err) {
    const ce_join_layout *layout = prober->layout;
    ce_arena *scratch = &prober->scratch;
    ce_arena_reset(scratch);
    ce_batch keys;
    uint32_t *groups;
    CE_TRY(ce_batch_pick(batch, layout->probe.keys, layout->key_count, scratch, &keys, err));
    CE_TRY(ce_batch_compact(&keys, scratch, &keys, err));
    CE_SCRATCH(groups, scratch, batch->rows, err);
    CE_TRY(ce_join_table_find(prober->table, &keys, scratch, groups, err));
    if (!matched) {
        CE_SCRATCH(matched, scratch, batch->rows, err);
        memset(matched, 0, batch->rows);
    }
    prober->batch = *batch;
    prober->matched = matched;
    prober->keeps_rows = last_table && layout->probe.keep != CE_KEEP_NONE;
    prober->busy = true;
    prober->most_pairs = most_pairs(prober);
    prober->count = prober->done = prober->next_unreturned = prober->survivors = 0;
    prober->stride = 1;
    if (layout->condition || !wants_probe_verdicts(layout)) return list_candidates(prober, groups, err);
    for (size_t i = 0; i < batch->rows; i++) matched[i] |= groups[i] != CE_NO_GROUP;
    if (layout->null_aware) match_nulls(prober, &keys.columns[0]);
    return CE_OK;
}

/* Pairs off the candidates of the rows below `row_limit`, as far as there is room. */
static void take_pairs(ce_prober *prober, size_t room, size_t row_limit, ce_join_pairs *pairs) {
    const uint32_t *rows = prober->rows, *ends = prober->ends;
    uint32_t *starts = prober->starts;
    size_t at = prober->done, count = 0;
    if (!ends) {
        count = CE_MIN(room, prober->count - at);
        while (count > 0 && rows[at + count - 1] >= row_limit) count--;
        memcpy(pairs->probe_rows, rows + at, count * sizeof *rows);
        memcpy(pairs->build_rows, starts + at, count * sizeof *rows);
        at += count;
    }
    for (; ends && at < prober->count && rows[at] < row_limit; at++) {
        const uint32_t row = rows[at], start = starts[at];
        const uint32_t taken = (uint32_t)CE_MIN(ends[at] - start, room - count);
        for (uint32_t first = 0; first < taken; first += 8) { /* Overshoots, to be one vector store for most keys. */
            for (uint32_t i = first; i < first + 8; i++) pairs->probe_rows[count + i] = row;
            for (uint32_t i = first; i < first + 8; i++) pairs->build_rows[count + i] = start + i;
        }
        count += taken;
        starts[at] += taken;
        if (start + taken < ends[at]) break;
    }
    prober->done = at;
    pairs->count = count;
}

/* Tries a few candidates of each row that has no match yet, and more in each round. Spark stops at a row's first
 * match, so a condition that can fail is tried on one candidate at a time. */
static void take_round(ce_prober *prober, ce_join_pairs *pairs) {
    size_t at = prober->done, count = 0;
    for (; at < prober->count && count + prober->stride <= CE_BATCH_ROWS; at++) {
        const uint32_t row = prober->rows[at], start = prober->starts[at], end = prober->ends[at];
        if (prober->matched[row]) continue;
        const uint32_t stop = (uint32_t)CE_MIN(end, start + prober->stride);
        for (uint32_t build_row = start; build_row < stop; build_row++) {
            pairs->probe_rows[count] = row;
            pairs->build_rows[count++] = build_row;
        }
        prober->rows[prober->survivors] = row;
        prober->starts[prober->survivors] = stop;
        prober->ends[prober->survivors] = end;
        prober->survivors += stop < end;
    }
    pairs->count = count;
    prober->done = at;
    if (at < prober->count) return;
    prober->count = prober->survivors;
    prober->done = prober->survivors = 0;
    if (!prober->layout->condition->can_fail) prober->stride = CE_MIN(2 * prober->stride, CE_BATCH_ROWS);
}

static ce_status new_pairs(size_t capacity, ce_arena *arena, ce_join_pairs *pairs, ce_error *err) {
    *pairs = (ce_join_pairs){0};
    CE_SCRATCH(pairs->probe_rows, arena, capacity, err);
    CE_SCRATCH(pairs->build_rows, arena, capacity, err);
    return CE_OK;
}

static ce_status test_and_mark(ce_prober *prober, ce_join_pairs *pairs, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_join_pairs_test(prober->layout, &prober->batch, prober->table, pairs, arena, err));
    uint8_t *probe_matched = prober->layout->probe.keep == CE_KEEP_NONE ? NULL : prober->matched;
    uint8_t *build_matched = prober->build_matched;
    const ce_join_pairs passed = *pairs;
    for (size_t i = 0; probe_matched && i < passed.count; i++) probe_matched[passed.probe_rows[i]] = 1;
    for (size_t i = 0; build_matched && i < passed.count; i++) build_matched[passed.build_rows[i]] = 1;
    return CE_OK;
}

/* Puts the unmatched rows below `settled` in their places among the pairs. */
static ce_status add_unmatched(ce_prober *prober, size_t settled, ce_join_pairs *pairs, ce_arena *arena,
                               ce_error *err) {
    ce_join_pairs all;
    CE_TRY(new_pairs(CE_BATCH_ROWS, arena, &all, err));
    size_t row = prober->next_unreturned;
    for (size_t i = 0; i <= pairs->count; i++) {
        for (const size_t until = i < pairs->count ? pairs->probe_rows[i] : settled; row < until; row++) {
            all.probe_rows[all.count] = (uint32_t)row;
            all.build_rows[all.count] = CE_NO_ROW;
            all.count += !prober->matched[row];
        }
        if (i == pairs->count) break;
        all.probe_rows[all.count] = pairs->probe_rows[i];
        all.build_rows[all.count++] = pairs->build_rows[i];
    }
    all.has_missing = all.count > pairs->count;
    prober->next_unreturned = settled;
    *pairs = all;
    return CE_OK;
}

static ce_status next_pairs(ce_prober *prober, ce_arena *arena, ce_batch *out, ce_error *err) {
    size_t room = prober->most_pairs, row_limit = prober->batch.rows;
    if (prober->keeps_rows && prober->ends) { /* Half of the batch is for rows without a match. */
        room = CE_MIN(room, CE_BATCH_ROWS / 2);
        row_limit = CE_MIN(row_limit, prober->next_unreturned + CE_BATCH_ROWS / 2);
    }
    ce_join_pairs pairs;
    CE_TRY(new_pairs(room, arena, &pairs, err));
    take_pairs(prober, room, row_limit, &pairs);
    CE_TRY(test_and_mark(prober, &pairs, arena, err));
    prober->busy = prober->done < prober->count;
    if (prober->keeps_rows) {
        const size_t settled = prober->busy ? CE_MIN(prober->rows[prober->done], row_limit) : row_limit;
        CE_TRY(add_unmatched(prober, settled, &pairs, arena, err));
        prober->busy = settled < prober->batch.rows;
    }
    if (!prober->layout->returns_pairs || pairs.count == 0) return CE_OK;
    return ce_join_pairs_result(prober->layout, &prober->batch, prober->table, &pairs, arena, out, err);
}

ce_status ce_prober_next(ce_prober *prober, ce_arena *arena, ce_batch *out, ce_error *err) {
    *out = (ce_batch){0};
    if (!wants_probe_verdicts(prober->layout)) return next_pairs(prober, arena, out, err);
    if (prober->done < prober->count) {
        ce_join_pairs pairs;
        CE_TRY(new_pairs(CE_BATCH_ROWS, arena, &pairs, err));
        if (prober->ends) {
            take_round(prober, &pairs);
        } else {
            take_pairs(prober, CE_BATCH_ROWS, prober->batch.rows, &pairs);
        }
        return test_and_mark(prober, &pairs, arena, err);
    }
    prober->busy = false;
    if (!prober->keeps_rows) return CE_OK;
    return ce_join_kept_rows(prober->layout, &prober->layout->probe, &prober->batch, prober->matched, arena, out, err);
}

bool ce_prober_has_leftovers(const ce_prober *prober) {
    return prober->build_matched && prober->next_leftover < ce_table_view(prober->table->rows)->rows;
}

ce_status ce_prober_next_leftovers(ce_prober *prober, ce_arena *arena, ce_batch *out, ce_error *err) {
    const ce_table *table = prober->table->rows;
    const size_t start = prober->next_leftover;
    const size_t count = CE_MIN(ce_table_view(table)->rows - start, ce_table_batch_rows(table));
    prober->next_leftover += count;
    ce_batch rows;
    CE_TRY(ce_batch_slice(ce_table_view(table), start, count, arena, &rows, err));
    return ce_join_kept_rows(prober->layout, &prober->layout->build, &rows, prober->build_matched + start, arena, out,
                             err);
}
