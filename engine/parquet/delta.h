/* delta.h: DELTA_BINARY_PACKED, which holds integers, and the lengths of the two delta encodings of strings. */
#pragma once
#include "parquet/rle.h"

typedef struct {
    ce_reader bytes;
    uint64_t miniblock_values, block_miniblocks;
    uint64_t values_left;
    uint64_t last; /* Arithmetic wraps, so that its low half serves 32-bit values too. */
    bool first_pending;

    uint64_t min_delta;
    const uint8_t *widths; /* Of the miniblocks that the block has left. */
    uint64_t miniblocks_left;

    const uint8_t *packed;
    unsigned width;
    uint64_t packed_done, packed_left;
} ce_delta;

CE_CHECKED ce_status ce_delta_open(ce_delta *delta, ce_reader bytes, ce_error *err);
/* The bytes that follow the values of a decoder just opened. */
CE_CHECKED ce_status ce_delta_rest(const ce_delta *delta, ce_reader *out, ce_error *err);
/* Values of 4 or 8 bytes, at most a batch of them. */
CE_CHECKED ce_status ce_delta_read(ce_delta *delta, size_t count, unsigned value_bytes, void *out, ce_error *err);
