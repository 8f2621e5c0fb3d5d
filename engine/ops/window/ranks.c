/* ranks.c: the functions that depend only on a row's place in its partition. */
#include "ops/window/step.h"

/* Masks rather than branches, which partitions of a few rows would mispredict. */
CE_INLINE void count(ce_rank_kind kind, ce_ranker *self, const uint8_t *breaks, size_t rows, uint32_t *restrict ranks) {
    uint32_t row_number = self->row_number, rank = self->rank;
    for (size_t i = 0; i < rows; i++) {
        const uint32_t same_partition = (uint32_t)((breaks[i] & CE_BREAK_PARTITION) != 0) - 1;
        const uint32_t new_peers = breaks[i] & CE_BREAK_PEERS;
        row_number = (row_number & same_partition) + 1;
        if (kind == CE_ROW_NUMBER) rank = row_number;
        if (kind == CE_RANK) rank ^= (rank ^ row_number) & -new_peers;
        if (kind == CE_DENSE_RANK) rank = (rank & same_partition) + new_peers;
        ranks[i] = rank;
    }
    *self = (ce_ranker){row_number, rank};
}

void ce_ranker_count(ce_ranker *self, ce_rank_kind kind, const uint8_t *breaks, size_t rows, uint32_t *ranks) {
    switch (kind) {
    case CE_RANK: count(CE_RANK, self, breaks, rows, ranks); break;
    case CE_DENSE_RANK: count(CE_DENSE_RANK, self, breaks, rows, ranks); break;
    default: count(CE_ROW_NUMBER, self, breaks, rows, ranks); break;
    }
}

/* The first tiles take one more row each, until the remainder is used up. */
static void tile(uint32_t buckets, const ce_window_step *step, uint32_t *tiles) {
    for (size_t i = 0; i < step->batch.rows; i++) {
        const uint32_t size = (uint32_t)(step->partitions.ends[i] - step->partitions.starts[i]);
        const uint32_t place = (uint32_t)(step->first_row + i - step->partitions.starts[i]);
        const uint32_t least = size / buckets, larger = size % buckets;
        tiles[i] = 1 + (place < larger * (least + 1) ? place / (least + 1) : (place - larger) / CE_MAX(least, 1U));
    }
}

static void share(ce_rank_kind kind, const ce_window_step *step, double *shares) {
    const uint64_t *marks = kind == CE_CUME_DIST ? step->peers.ends : step->peers.starts;
    for (size_t i = 0; i < step->batch.rows; i++) {
        const uint64_t start = step->partitions.starts[i];
        const uint64_t whole = step->partitions.ends[i] - start - (kind == CE_PERCENT_RANK);
        shares[i] = (double)(int64_t)(marks[i] - start) / (double)(int64_t)CE_MAX(whole, 1U);
    }
}

const ce_type *ce_rank_type(ce_rank_kind kind) {
    return ce_type_of(kind == CE_PERCENT_RANK || kind == CE_CUME_DIST ? CE_DOUBLE : CE_INT);
}

ce_status ce_ranker_run(ce_ranker *self, ce_rank_call call, const ce_window_step *step, ce_vector *out, ce_error *err) {
    const ce_type *type = ce_rank_type(call.kind);
    void *values = ce_arena_alloc(step->arena, step->batch.rows * ce_type_width(type), err);
    if (!values) return CE_FAILED;
    if (type->kind == CE_DOUBLE) {
        share(call.kind, step, values);
    } else if (call.kind == CE_NTILE) {
        tile(call.buckets, step, values);
    } else {
        ce_ranker_count(self, call.kind, step->breaks, step->batch.rows, values);
    }
    *out = ce_flat(type, ce_type_width(type), values, NULL);
    return CE_OK;
}
