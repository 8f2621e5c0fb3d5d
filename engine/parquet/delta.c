#include "parquet/delta.h"

ce_status ce_delta_open(ce_delta *delta, ce_reader bytes, ce_error *err) {
    *delta = (ce_delta){.bytes = bytes};
    if (bytes.bytes_left == 0) return CE_OK; /* A page of nulls. */
    uint64_t block_values, first;
    if (!ce_take_varint(&delta->bytes, &block_values) || !ce_take_varint(&delta->bytes, &delta->block_miniblocks) ||
        !ce_take_varint(&delta->bytes, &delta->values_left) || !ce_take_varint(&delta->bytes, &first) ||
        block_values > INT32_MAX || delta->block_miniblocks == 0) {
        return ce_corrupt(err, "a delta header is damaged");
    }
    delta->miniblock_values = block_values / delta->block_miniblocks;
    if (delta->miniblock_values == 0 || delta->miniblock_values % 8)
        return ce_corrupt(err, "a delta block is misshapen");
    delta->last = ce_unzigzag(first);
    delta->first_pending = delta->values_left > 0;
    return CE_OK;
}

static ce_status open_miniblock(ce_delta *delta, uint64_t values_left, ce_error *err) {
    if (delta->miniblocks_left == 0) {
        uint64_t min_delta;
        if (!ce_take_varint(&delta->bytes, &min_delta)) return ce_corrupt(err, "a page has too few values");
        CE_TRY(ce_take(&delta->bytes, delta->block_miniblocks, 1, &delta->widths, err));
        delta->min_delta = ce_unzigzag(min_delta);
        delta->miniblocks_left = delta->block_miniblocks;
    }
    delta->miniblocks_left--;
    delta->width = *delta->widths++;
    if (delta->width > 64) return ce_corrupt(err, "a delta is wider than 64 bits");
    delta->packed_done = 0;
    delta->packed_left = CE_MIN(delta->miniblock_values, values_left);
    /* Some writers leave out the padding of the last miniblock. */
    const size_t needed = (delta->packed_left * delta->width + 7) / 8;
    const size_t padded = CE_MIN(delta->miniblock_values / 8 * delta->width, delta->bytes.bytes_left);
    return ce_take(&delta->bytes, CE_MAX(needed, padded), 1, &delta->packed, err);
}

ce_status ce_delta_rest(const ce_delta *delta, ce_reader *out, ce_error *err) {
    ce_delta walker = *delta;
    for (uint64_t left = delta->values_left - delta->first_pending; left > 0; left -= walker.packed_left) {
        CE_TRY(open_miniblock(&walker, left, err));
    }
    *out = walker.bytes;
    return CE_OK;
}

CE_INLINE void accumulate(unsigned value_bytes, ce_delta *delta, size_t count, void *out) {
    const unsigned width = delta->width;
    const uint64_t mask = width == 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1, min_delta = delta->min_delta;
    const uint8_t *packed = delta->packed;
    uint64_t value = delta->last;
    for (size_t i = 0, bit = delta->packed_done * width; i < count; i++, bit += width) {
        uint64_t bits = ce_bits_at(packed, bit);
        if (width > 56) bits = (uint32_t)bits | ce_bits_at(packed, bit + 32) << 32;
        value += min_delta + (bits & mask);
        ce_integer_put(out, value_bytes, i, (int64_t)value);
    }
    delta->last = value;
    delta->packed_done += count;
    delta->packed_left -= count;
}

ce_status ce_delta_read(ce_delta *delta, size_t count, unsigned value_bytes, void *out, ce_error *err) {
    if (count > delta->values_left) return ce_corrupt(err, "a page has too few values");
    size_t done = 0;
    if (count > 0 && delta->first_pending) {
        ce_integer_put(out, value_bytes, done++, (int64_t)delta->last);
        delta->first_pending = false;
    }
    for (size_t step; done < count; done += step) {
        if (delta->packed_left == 0) CE_TRY(open_miniblock(delta, delta->values_left - done, err));
        step = CE_MIN(delta->packed_left, count - done);
        void *at = (uint8_t *)out + done * value_bytes;
        value_bytes == 4 ? accumulate(4, delta, step, at) : accumulate(8, delta, step, at);
    }
    delta->values_left -= count;
    return CE_OK;
}
