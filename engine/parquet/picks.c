#include "parquet/picks.h"

CE_INLINE void pick(size_t value_bytes, const uint8_t *all, ce_pq_picks picks, uint8_t *restrict out) {
#pragma GCC unroll 8
    for (size_t i = 0; i < picks.count; i++) {
        memcpy(out + i * value_bytes, all + picks.positions[i] * value_bytes, value_bytes);
    }
}

void ce_pq_pick_into(const void *all, size_t value_bytes, ce_pq_picks picks, void *out) {
    switch (value_bytes) {
    case 1: pick(1, all, picks, out); break;
    case 2: pick(2, all, picks, out); break;
    case 4: pick(4, all, picks, out); break;
    case 8: pick(8, all, picks, out); break;
    case 12: pick(12, all, picks, out); break;
    case 16: pick(16, all, picks, out); break;
    default: pick(value_bytes, all, picks, out);
    }
}

ce_status ce_pq_pick(const void *all, size_t value_bytes, ce_pq_picks picks, ce_arena *arena, const void **out,
                     ce_error *err) {
    *out = all;
    if (!picks.positions || picks.count == 0) return CE_OK;
    uint8_t *picked;
    CE_SCRATCH(picked, arena, picks.count * value_bytes, err);
    ce_pq_pick_into(all, value_bytes, picks, picked);
    *out = picked;
    return CE_OK;
}
