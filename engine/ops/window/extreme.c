#include "ops/window/extreme.h"

enum { CHUNK_ROWS = 1024 };

/* Each kind of comparison has its own cursors, which then move steadily. */
typedef struct {
    ce_cursor earlier, later;
} contest;

struct ce_extreme {
    ce_pool *pool;
    ce_sort_key key;
    contest in_front, in_back, overall;
    uint64_t front_start, cut, end;
    uint64_t back_best;
    uint64_t *best_beyond; /* For each chunk of the front. */
    size_t chunk;
    uint64_t best_from[CHUNK_ROWS]; /* For each row of that one. */
};

ce_status ce_extreme_new(ce_pool *pool, bool greatest, ce_cursor values, ce_extreme **out, ce_error *err) {
    CE_ZALLOC(*out, pool, 1, err);
    ce_extreme *self = *out;
    self->pool = pool;
    self->key.descending = greatest;
    self->in_front = self->in_back = self->overall = (contest){values, values};
    self->back_best = CE_NO_ROW;
    return CE_OK;
}

CE_INLINE ce_status better(ce_extreme *self, contest *cursors, uint64_t earlier, uint64_t later, uint64_t *out,
                           ce_error *err) {
    *out = CE_MIN(earlier, later);
    if (earlier == CE_NO_ROW || later == CE_NO_ROW) return CE_OK;
    size_t a, b;
    CE_TRY(ce_cursor_seek(&cursors->earlier, earlier, &a, err));
    CE_TRY(ce_cursor_seek(&cursors->later, later, &b, err));
    const ce_ordering ordering = {1, &self->key};
    *out = ce_ordering_compare(ordering, &cursors->earlier.vector, a, &cursors->later.vector, b) > 0 ? later : earlier;
    return CE_OK;
}

/* Rows before `start` may be gone from the tape. */
static ce_status solve_chunk(ce_extreme *self, size_t chunk, uint64_t start, ce_error *err) {
    const uint64_t first = self->front_start + chunk * CHUNK_ROWS;
    uint64_t best = self->best_beyond[chunk];
    for (uint64_t row = CE_MIN(first + CHUNK_ROWS, self->cut); row-- > CE_MAX(first, start);) {
        CE_TRY(better(self, &self->in_front, row, best, &best, err));
        self->best_from[row - first] = best;
    }
    self->chunk = chunk;
    return CE_OK;
}

static ce_status make_front(ce_extreme *self, uint64_t start, ce_error *err) {
    const size_t chunks = (self->end - start + CHUNK_ROWS - 1) / CHUNK_ROWS;
    CE_TRY(ce_pool_grow(self->pool, &self->best_beyond, 0, chunks * sizeof *self->best_beyond, err));
    self->front_start = start;
    self->cut = self->end;
    self->back_best = CE_NO_ROW;
    for (size_t chunk = chunks; chunk-- > 0;) {
        self->best_beyond[chunk] = chunk + 1 < chunks ? self->best_from[0] : CE_NO_ROW;
        CE_TRY(solve_chunk(self, chunk, start, err));
    }
    return CE_OK;
}

static ce_status find(ce_extreme *self, uint64_t start, uint64_t end, uint64_t *out, ce_error *err) {
    if (start >= self->end) {
        self->cut = self->end = start;
        self->back_best = CE_NO_ROW;
    }
    if (self->back_best < start) CE_TRY(make_front(self, start, err));
    for (; self->end < end; self->end++) {
        CE_TRY(better(self, &self->in_back, self->back_best, self->end, &self->back_best, err));
    }
    *out = self->back_best;
    if (start >= self->cut) return CE_OK;
    const uint64_t place = start - self->front_start;
    if (place / CHUNK_ROWS != self->chunk) CE_TRY(solve_chunk(self, place / CHUNK_ROWS, start, err));
    return better(self, &self->overall, self->best_from[place % CHUNK_ROWS], self->back_best, out, err);
}

ce_status ce_extreme_find(ce_extreme *self, ce_extents frames, size_t count, uint64_t *rows, ce_error *err) {
    for (size_t i = 0; i < count; i++) CE_TRY(find(self, frames.starts[i], frames.ends[i], &rows[i], err));
    return CE_OK;
}
