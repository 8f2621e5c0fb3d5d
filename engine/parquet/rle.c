#include "parquet/rle.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* Unpacking a number alone costs about as much as unpacking this many in bulk. */
enum { SPARSE_RATIO = 6 };

CE_INLINE uint32_t low_bits(unsigned width) { return (uint32_t)((UINT64_C(1) << width) - 1); }

CE_INLINE uint32_t unpack_one(const uint8_t *packed, unsigned width, size_t i) {
    return (uint32_t)ce_bits_at(packed, i * width) & low_bits(width);
}

static void init_unpacker(ce_unpacker *unpacker, unsigned width) {
    unpacker->width = width;
#ifdef __AVX2__
    /* Eight numbers fill `width` bytes. Each half of a register loads four; each lane takes its four bytes from there.
     */
    for (unsigned lane = 0; lane < 8; lane++) {
        const unsigned bit = lane * width - (lane < 4 ? 0 : width / 2 * 8);
        ce_store32(unpacker->shuffle + 4 * lane, bit / 8 * 0x01010101U + 0x03020100U);
        unpacker->shifts[lane] = bit % 8;
    }
#endif
}

/* Numbers `first` to `first + count`. */
CE_INLINE void unpack(const ce_unpacker *unpacker, const uint8_t *packed, size_t first, size_t count, uint32_t *out) {
    const unsigned width = unpacker->width;
    size_t i = 0;
#ifdef __AVX2__
    if (width <= 25) { /* A wider number may straddle five bytes. */
        for (; i < count && (first + i) % 8; i++) out[i] = unpack_one(packed, width, first + i);
        const __m256i shuffle = _mm256_loadu_si256((const __m256i *)unpacker->shuffle);
        const __m256i shifts = _mm256_loadu_si256((const __m256i *)unpacker->shifts);
        const __m256i mask = _mm256_set1_epi32((int)low_bits(width));
#pragma GCC unroll 2
        for (const uint8_t *at = packed + (first + i) / 8 * width; i < count; i += 8, at += width) {
            const __m256i bytes = _mm256_loadu2_m128i((const __m128i *)(at + width / 2), (const __m128i *)at);
            const __m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
            _mm256_storeu_si256((__m256i *)(out + i), _mm256_and_si256(lanes, mask));
        }
    }
#endif
    for (; i < count; i++) out[i] = unpack_one(packed, width, first + i);
}

void ce_rle_open(ce_rle *rle, ce_reader bytes, unsigned width) {
    /* Zero bits can spell only zeros, and Spark then does not look at the runs. */
    *rle = (ce_rle){.bytes = bytes, .run_left = width == 0 ? SIZE_MAX : 0};
    init_unpacker(&rle->unpacker, width);
}

void ce_rle_open_bits(ce_rle *rle, ce_reader bytes) {
    *rle = (ce_rle){.run_left = bytes.bytes_left * 8, .packed = bytes.at};
    init_unpacker(&rle->unpacker, 1);
}

/* Makes sure that the current run has values left. */
CE_INLINE ce_status open_run(ce_rle *rle, ce_error *err) {
    const unsigned width = rle->unpacker.width;
    while (rle->run_left == 0) {
        uint64_t header;
        if (!ce_take_varint(&rle->bytes, &header)) return ce_corrupt(err, "a page has too few values");
        const size_t count = (uint32_t)header >> 1;
        if (header & 1) {
            /* Some writers leave out the padding of the last run. */
            const size_t size = CE_MIN(count * width, rle->bytes.bytes_left);
            CE_TRY(ce_take(&rle->bytes, size, 1, &rle->packed, err));
            rle->run_left = size == count * width ? count * 8 : size * 8 / width;
            rle->packed_done = 0;
        } else {
            const uint8_t *value = rle->bytes.at;
            CE_TRY(ce_take(&rle->bytes, (width + 7) / 8, 1, &value, err));
            rle->repeated = ce_load32(value) & low_bits(width);
            rle->run_left = count;
            rle->packed = NULL;
        }
    }
    return CE_OK;
}

CE_INLINE void advance(ce_rle *rle, size_t count) {
    rle->run_left -= count;
    rle->packed_done += count;
}

static ce_status read_all(ce_rle *rle, size_t count, uint32_t *out, ce_error *err) {
    for (size_t done = 0, step; done < count; done += step) {
        CE_TRY(open_run(rle, err));
        step = CE_MIN(rle->run_left, count - done);
        if (rle->packed) {
            unpack(&rle->unpacker, rle->packed, rle->packed_done, step, out + done);
        } else {
            const uint32_t value = rle->repeated;
            for (size_t i = 0; i < step; i += 8) {
                for (size_t lane = 0; lane < 8; lane++) out[done + i + lane] = value;
            }
        }
        advance(rle, step);
    }
    return CE_OK;
}

static ce_status read_sparse(ce_rle *rle, ce_pq_picks picks, uint32_t *out, ce_error *err) {
    const unsigned width = rle->unpacker.width;
    for (size_t done = 0, i = 0, step; done < picks.span; done += step) {
        CE_TRY(open_run(rle, err));
        step = CE_MIN(rle->run_left, picks.span - done);
        const uint8_t *packed = rle->packed;
        const size_t shift = rle->packed_done - done;
        const uint32_t repeated = rle->repeated;
        for (; i < picks.count && picks.positions[i] < done + step; i++) {
            out[i] = packed ? unpack_one(packed, width, picks.positions[i] + shift) : repeated;
        }
        advance(rle, step);
    }
    return CE_OK;
}

ce_status ce_rle_read(ce_rle *rle, ce_pq_picks picks, uint32_t *out, ce_error *err) {
    if (!picks.positions) return read_all(rle, picks.span, out, err);
    if (picks.count * SPARSE_RATIO < picks.span) return read_sparse(rle, picks, out, err);
    uint32_t all[CE_BATCH_ROWS + CE_SLACK_BYTES / sizeof(uint32_t)];
    CE_TRY(read_all(rle, picks.span, all, err));
    ce_pq_pick_into(all, sizeof *all, picks, out);
    return CE_OK;
}

ce_status ce_rle_read_bits(ce_rle *rle, size_t count, uint64_t *bits, size_t *ones, ce_error *err) {
    CE_TRY(open_run(rle, err));
    if (!rle->packed && rle->repeated && rle->run_left >= count) {
        advance(rle, count);
        *ones = count;
        return CE_OK;
    }
    uint64_t word = 0;
    *ones = 0;
    for (size_t done = 0, step; done < count; done += step) {
        CE_TRY(open_run(rle, err));
        step = CE_MIN(CE_MIN(rle->run_left, count - done), 32 - done % 32);
        const uint64_t run = rle->packed ? ce_bits_at(rle->packed, rle->packed_done) : -(uint64_t)rle->repeated;
        const uint64_t piece = run & low_bits(step);
        word = (done % 64 ? word : 0) | piece << done % 64;
        bits[done / 64] = word;
        *ones += __builtin_popcountll(piece);
        advance(rle, step);
    }
    return CE_OK;
}
