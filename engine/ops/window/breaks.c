#include "ops/window/breaks.h"

#include "vector/order.h"

enum { BOTH = CE_BREAK_PEERS | CE_BREAK_PARTITION };

ce_status ce_breaks_init(ce_breaks *self, ce_pool *pool, ce_window_keys keys, ce_error *err) {
    ce_type *types;
    CE_ALLOC(types, pool, keys.ordering.count, err);
    for (size_t k = 0; k < keys.ordering.count; k++) {
        keys.ordering.keys[k].column = k;
        types[k] = *keys.ordering.keys[k].expr->type;
    }
    self->keys = keys;
    return ce_table_open(pool, (ce_schema){keys.ordering.count, types}, &self->last_keys, err);
}

CE_INLINE bool differs_from_previous(unsigned width, ce_order_class order, const uint8_t *at) {
    if (order == CE_ORDER_BYTES) return !ce_string_equal((const ce_string *)at, (const ce_string *)at - 1);
    if (order == CE_ORDER_FLOATING) return ce_floating_rank(width, at) != ce_floating_rank(width, at - width);
    return ce_integer_at(at, width, 0) != ce_integer_at(at - width, width, 0);
}

CE_INLINE void mark_changes(unsigned width, ce_order_class order, const ce_vector *key, size_t rows, uint8_t mark,
                            uint8_t *restrict breaks) {
    const uint8_t *values = key->values;
    const uint64_t *validity = key->validity;
    if (!validity) {
        for (size_t i = 1; i < rows; i++) breaks[i] |= differs_from_previous(width, order, values + i * width) * mark;
        return;
    }
    for (size_t i = 1; i < rows; i++) {
        const bool valid = ce_bit(validity, i), changes = differs_from_previous(width, order, values + i * width);
        breaks[i] |= ((valid != ce_bit(validity, i - 1)) | (valid & changes)) * mark;
    }
}

static uint8_t first_break(const ce_breaks *self, const ce_vector *keys) {
    const ce_batch *last = ce_table_view(self->last_keys);
    const ce_ordering partitioning = {self->keys.partition_keys, self->keys.ordering.keys};
    if (last->rows == 0 || ce_ordering_compare(partitioning, last->columns, 0, keys, 0)) return BOTH;
    return ce_ordering_compare(self->keys.ordering, last->columns, 0, keys, 0) ? CE_BREAK_PEERS : 0;
}

ce_status ce_breaks_find(ce_breaks *self, const ce_batch *batch, ce_arena *arena, const uint8_t **out, ce_error *err) {
    const size_t key_count = self->keys.ordering.count;
    ce_vector *keys;
    uint8_t *breaks;
    CE_SCRATCH(keys, arena, key_count, err);
    CE_SCRATCH(breaks, arena, batch->rows, err);
    CE_TRY(ce_ordering_eval(self->keys.ordering, batch, arena, keys, err));
    memset(breaks, 0, batch->rows);
    breaks[0] = first_break(self, keys);
    for (size_t k = 0; k < key_count; k++) {
        const uint8_t mark = k < self->keys.partition_keys ? BOTH : CE_BREAK_PEERS;
        CE_BY_ORDER(&keys[k], mark_changes, &keys[k], batch->rows, mark, breaks);
    }
    *out = breaks;
    ce_batch last;
    CE_TRY(ce_batch_slice(&(ce_batch){batch->rows, NULL, key_count, keys}, batch->rows - 1, 1, arena, &last, err));
    ce_table_clear(self->last_keys);
    return ce_table_append(self->last_keys, &last, err);
}
