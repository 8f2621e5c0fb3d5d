/* picks.h: which of a page's next values are wanted. */
#pragma once
#include "vector/vector.h"

/* Some of the next `span` values, which is at most a batch. */
typedef struct {
    size_t span;
    const uint16_t *positions; /* Ascending, perhaps with repeats. NULL for all of them. */
    size_t count;
} ce_pq_picks;

CE_INLINE ce_pq_picks ce_pq_all(size_t count) { return (ce_pq_picks){count, NULL, count}; }
CE_INLINE ce_pq_picks ce_pq_none(size_t span) {
    static const uint16_t no_positions[1];
    return (ce_pq_picks){span, no_positions, 0};
}
/* That of pick i. */
CE_INLINE size_t ce_pq_position(ce_pq_picks picks, size_t i) { return picks.positions ? picks.positions[i] : i; }

/* Copies the picked elements of an array, which may be unaligned. There must be positions. */
void ce_pq_pick_into(const void *all, size_t value_bytes, ce_pq_picks picks, void *out);
/* The same into the arena, unless they are all of the array. */
CE_CHECKED ce_status ce_pq_pick(const void *all, size_t value_bytes, ce_pq_picks picks, ce_arena *arena,
                                const void **out, ce_error *err);
