#include "ops/sort_merger.h"

typedef struct {
    ce_store_reader *reader;
    const ce_batch *batch; /* NULL once the run has ended. */
    size_t row;
    uint64_t *prefixes; /* Of the batch's rows. */
} cursor;

struct ce_merger {
    ce_pool *pool;
    ce_ordering ordering;
    size_t run_count;
    cursor cursors[CE_MAX_MERGED_RUNS];
    uint64_t heads[CE_MAX_MERGED_RUNS]; /* The prefix of each run's next row; the greatest once it has ended. */
    /* A loser tree. Node n holds the run that lost between nodes 2n and 2n + 1, and node 0 the one that beat all. Run r
     * enters at node run_count + r. */
    uint8_t tree[CE_MAX_MERGED_RUNS];
};

/* Where each row of a merged batch comes from. */
typedef struct {
    size_t count;
    uint8_t runs[CE_BATCH_ROWS];
    uint16_t rows[CE_BATCH_ROWS];
} picks;

static ce_status read_batch(ce_merger *self, size_t run, ce_error *err) {
    cursor *at = &self->cursors[run];
    at->row = 0;
    self->heads[run] = UINT64_MAX;
    CE_TRY(ce_store_next(at->reader, &at->batch, err));
    if (!at->batch) return CE_OK;
    CE_TRY(ce_pool_grow(self->pool, &at->prefixes, 0, at->batch->rows * sizeof *at->prefixes, err));
    ce_ordering_prefixes(self->ordering, at->batch->columns, 0, at->batch->rows, at->prefixes);
    self->heads[run] = at->prefixes[0];
    return CE_OK;
}

static bool wins_tie(const ce_merger *self, size_t run, size_t rival) {
    const cursor *a = &self->cursors[run], *b = &self->cursors[rival];
    if (!a->batch || !b->batch) return a->batch != NULL;
    const int sign = ce_ordering_compare(self->ordering, a->batch->columns, a->row, b->batch->columns, b->row);
    return sign ? sign < 0 : run < rival;
}

CE_INLINE bool wins(const ce_merger *self, size_t run, size_t rival) {
    return self->heads[run] == self->heads[rival] ? wins_tie(self, run, rival) : self->heads[run] < self->heads[rival];
}

static uint8_t play_subtree(ce_merger *self, size_t node) {
    if (node >= self->run_count) return (uint8_t)(node - self->run_count);
    const uint8_t left = play_subtree(self, 2 * node), right = play_subtree(self, 2 * node + 1);
    const bool left_wins = wins(self, left, right);
    self->tree[node] = left_wins ? right : left;
    return left_wins ? left : right;
}

static void replay_winner(ce_merger *self) {
    unsigned winner = self->tree[0];
    for (size_t node = (self->run_count + winner) / 2; node > 0; node /= 2) {
        const unsigned rival = self->tree[node];
        const unsigned swap = (winner ^ rival) & -(unsigned)wins(self, rival, winner); /* No branch could predict it. */
        self->tree[node] = (uint8_t)(rival ^ swap);
        winner ^= swap;
    }
    self->tree[0] = (uint8_t)winner;
}

ce_status ce_merger_open(ce_pool *pool, ce_store *store, uint32_t first_run, size_t run_count, ce_ordering ordering,
                         ce_merger **out, ce_error *err) {
    ce_merger *self;
    if (!(pool = ce_pool_child(pool, err))) return CE_FAILED;
    CE_ALLOC(self, pool, 1, err);
    *self = (ce_merger){.pool = pool, .ordering = ordering, .run_count = run_count};
    for (uint32_t run = 0; run < run_count; run++) {
        CE_TRY(ce_store_read(store, first_run + run, &self->cursors[run].reader, err));
        CE_TRY(read_batch(self, run, err));
    }
    self->tree[0] = play_subtree(self, 1);
    *out = self;
    return CE_OK;
}

/* Stops early where a run's batch is used up, since the next would replace the rows picked. Returns whether it did. */
static bool pick_rows(ce_merger *self, size_t most_rows, picks *picked) {
    for (picked->count = 0; picked->count < most_rows && self->cursors[self->tree[0]].batch;) {
        const uint8_t run = self->tree[0];
        cursor *at = &self->cursors[run];
        picked->runs[picked->count] = run;
        picked->rows[picked->count++] = (uint16_t)at->row++;
        if (at->row == at->batch->rows) return true;
        self->heads[run] = at->prefixes[at->row];
        replay_winner(self);
    }
    return false;
}

CE_INLINE void gather_values(unsigned width, const ce_vector *sources, const picks *picked, void *out) {
    for (size_t i = 0; i < picked->count; i++) {
        const ce_vector *source = &sources[picked->runs[i]];
        const ce_int128 value = source->width == width ? ce_integer_at(source->values, width, picked->rows[i])
                                                       : ce_integer_at(source->values, source->width, picked->rows[i]);
        ce_integer_put(out, width, i, value);
    }
}

static ce_status gather_column(const ce_merger *self, size_t column, const picks *picked, ce_arena *arena,
                               ce_vector *out, ce_error *err) {
    ce_vector sources[CE_MAX_MERGED_RUNS];
    unsigned width = 0;
    bool has_nulls = false;
    for (size_t run = 0; run < self->run_count; run++) {
        if (!self->cursors[run].batch) continue;
        sources[run] = self->cursors[run].batch->columns[column];
        width = CE_MAX(width, sources[run].width);
        has_nulls |= sources[run].validity != NULL;
    }
    uint8_t *values, valid[CE_BATCH_ROWS];
    uint64_t *validity = NULL;
    CE_SCRATCH(values, arena, picked->count * width, err);
    CE_BY_WIDTH(width, gather_values, sources, picked, values);
    if (has_nulls) {
        CE_SCRATCH(validity, arena, ce_words(picked->count), err);
        for (size_t i = 0; i < picked->count; i++)
            valid[i] = ce_valid(sources[picked->runs[i]].validity, picked->rows[i]);
        ce_bits_from_flags(valid, picked->count, validity);
    }
    *out = ce_flat(sources[picked->runs[0]].type, width, values, validity);
    return ce_is_bytes(out->type) ? ce_strings_own((ce_string *)values, validity, picked->count, arena, err) : CE_OK;
}

ce_status ce_merger_next(ce_merger *merger, size_t most_rows, ce_arena *arena, ce_batch *out, ce_error *err) {
    picks picked;
    const bool used_up = pick_rows(merger, CE_MIN(most_rows, (size_t)CE_BATCH_ROWS), &picked);
    *out = (ce_batch){0};
    if (picked.count == 0) return CE_OK;
    const size_t column_count = merger->cursors[picked.runs[0]].batch->column_count;
    ce_vector *columns;
    CE_SCRATCH(columns, arena, column_count, err);
    for (size_t c = 0; c < column_count; c++) CE_TRY(gather_column(merger, c, &picked, arena, &columns[c], err));
    *out = (ce_batch){.rows = picked.count, .column_count = column_count, .columns = columns};
    if (used_up) {
        CE_TRY(read_batch(merger, merger->tree[0], err));
        replay_winner(merger);
    }
    return CE_OK;
}

void ce_merger_close(ce_merger *merger) {
    if (!merger) return;
    for (size_t run = 0; run < merger->run_count; run++) ce_store_reader_close(merger->cursors[run].reader);
    ce_pool_destroy(merger->pool);
}
