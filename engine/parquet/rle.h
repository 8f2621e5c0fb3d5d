/* rle.h: the hybrid of repeated and bit-packed runs, which holds levels, dictionary codes and booleans.
 * The bytes must be followed by slack, as must the outputs. */
#pragma once
#include "parquet/picks.h"
#include "parquet/thrift.h"

/* Unpacks numbers of one width, 32 bits at most. */
typedef struct {
    unsigned width;
#ifdef __AVX2__
    uint8_t shuffle[32];
    uint32_t shifts[8];
#endif
} ce_unpacker;

/* At least 57 bits from bit `position` on. */
CE_INLINE uint64_t ce_bits_at(const uint8_t *packed, size_t position) {
    return ce_load64(packed + position / 8) >> position % 8;
}

typedef struct {
    ce_reader bytes;
    ce_unpacker unpacker;
    size_t run_left;
    const uint8_t *packed; /* NULL in a repeated run. */
    size_t packed_done;
    uint32_t repeated;
} ce_rle;

void ce_rle_open(ce_rle *rle, ce_reader bytes, unsigned width);
/* Bare bits, as one packed run: how PLAIN stores booleans. */
void ce_rle_open_bits(ce_rle *rle, ce_reader bytes);

CE_CHECKED ce_status ce_rle_read(ce_rle *rle, ce_pq_picks picks, uint32_t *out, ce_error *err);
/* For a width of 1: reads `count` values as a bitmap and counts the ones. If all are ones, `bits` may be left unset. */
CE_CHECKED ce_status ce_rle_read_bits(ce_rle *rle, size_t count, uint64_t *bits, size_t *ones, ce_error *err);
