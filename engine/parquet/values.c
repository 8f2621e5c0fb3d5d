#include "parquet/values.h"

size_t ce_pq_value_bytes(const ce_pq_field *field) {
    switch (field->physical) {
    case CE_PQ_INT64:
    case CE_PQ_DOUBLE: return 8;
    case CE_PQ_INT96: return 12;
    case CE_PQ_BYTE_ARRAY: return sizeof(ce_string);
    case CE_PQ_FIXED_BYTES: return field->fixed_bytes;
    default: return 4;
    }
}

static bool encoding_suits(ce_pq_encoding encoding, ce_pq_physical physical) {
    switch (encoding) {
    case CE_PQ_PLAIN: return true;
    case CE_PQ_PLAIN_DICTIONARY:
    case CE_PQ_RLE_DICTIONARY: return physical != CE_PQ_BOOLEAN;
    case CE_PQ_RLE: return physical == CE_PQ_BOOLEAN;
    case CE_PQ_DELTA_BINARY_PACKED: return physical == CE_PQ_INT32 || physical == CE_PQ_INT64;
    case CE_PQ_DELTA_LENGTH_BYTE_ARRAY: return physical == CE_PQ_BYTE_ARRAY;
    case CE_PQ_DELTA_BYTE_ARRAY: return physical == CE_PQ_BYTE_ARRAY || physical == CE_PQ_FIXED_BYTES;
    case CE_PQ_BYTE_STREAM_SPLIT:
        return physical != CE_PQ_BOOLEAN && physical != CE_PQ_INT96 && physical != CE_PQ_BYTE_ARRAY;
    default: return false;
    }
}

/* Runs follow a header: a byte of bit width for codes, or four of length for booleans. A page of nulls may lack it. */
static ce_status open_runs(ce_pq_values *values, bool are_codes, ce_error *err) {
    const uint8_t *header = NULL;
    if (values->bytes.bytes_left > 0) CE_TRY(ce_take(&values->bytes, are_codes ? 1 : 4, 1, &header, err));
    const unsigned width = are_codes && header ? *header : 1;
    if (width > 32) return ce_corrupt(err, "dictionary codes are wider than 32 bits");
    ce_rle_open(&values->rle, values->bytes, width);
    return CE_OK;
}

static ce_status open_lengths(ce_delta *lengths, ce_reader *bytes, ce_error *err) {
    CE_TRY(ce_delta_open(lengths, *bytes, err));
    return ce_delta_rest(lengths, bytes, err);
}

ce_status ce_pq_values_open(ce_pq_values *values, const ce_pq_field *field, ce_pq_encoding encoding, ce_reader bytes,
                            ce_error *err) {
    if (!encoding_suits(encoding, field->physical)) {
        return ce_corrupt(err, "encoding %u is not supported for column %.*s", encoding, (int)field->name.bytes_left,
                          field->name.at);
    }
    values->field = field;
    values->encoding = encoding;
    values->bytes = bytes;
    values->previous_bytes = 0;
    switch (encoding) {
    case CE_PQ_PLAIN:
        if (field->physical == CE_PQ_BOOLEAN) ce_rle_open_bits(&values->rle, bytes);
        return CE_OK;
    case CE_PQ_BYTE_STREAM_SPLIT:
        values->stream_bytes = values->bytes.bytes_left = bytes.bytes_left / ce_pq_value_bytes(field);
        return CE_OK;
    case CE_PQ_DELTA_BINARY_PACKED: return ce_delta_open(&values->numbers, bytes, err);
    case CE_PQ_DELTA_BYTE_ARRAY:
        CE_TRY(open_lengths(&values->prefixes, &values->bytes, err));
        return open_lengths(&values->numbers, &values->bytes, err);
    case CE_PQ_DELTA_LENGTH_BYTE_ARRAY: return open_lengths(&values->numbers, &values->bytes, err);
    default: return open_runs(values, encoding != CE_PQ_RLE, err);
    }
}

static ce_status read_runs(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out, ce_error *err) {
    uint32_t *numbers;
    CE_SCRATCH(numbers, arena, picks.count, err);
    *out = numbers;
    return ce_rle_read(&values->rle, picks, numbers, err);
}

/* Each string follows its length. A length is loaded before it is known to lie in the page, which slack allows. */
static ce_status read_plain_strings(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out,
                                    ce_error *err) {
    const uint8_t *page = values->bytes.at;
    const size_t page_bytes = values->bytes.bytes_left;
    if (picks.span > page_bytes / 4) return ce_corrupt(err, "a page has too few values");
    ce_string *strings;
    CE_SCRATCH(strings, arena, picks.count, err);
    uint32_t starts[CE_BATCH_ROWS];
    size_t at = 0;
    for (size_t i = 0; i < picks.span; i++) {
        const size_t start = at + 4;
        const uint32_t size = ce_load32(page + at);
        at = start + size;
        if (at > page_bytes) return ce_corrupt(err, "a string runs past its page");
        if (picks.positions) {
            starts[i] = (uint32_t)start;
        } else {
            strings[i] = ce_string_of(page + start, size);
        }
    }
    for (size_t i = 0; picks.positions && i < picks.count; i++) {
        const uint8_t *data = page + starts[picks.positions[i]];
        strings[i] = ce_string_of(data, ce_load32(data - 4));
    }
    values->bytes = (ce_reader){page + at, page_bytes - at};
    *out = strings;
    return CE_OK;
}

/* Reads the next lengths, and takes the bytes that they add up to. */
static ce_status take_lengths(ce_pq_values *values, size_t count, uint32_t *lengths, const uint8_t **data,
                              ce_error *err) {
    CE_TRY(ce_delta_read(&values->numbers, count, sizeof *lengths, lengths, err));
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += lengths[i];
    return ce_take(&values->bytes, total, 1, data, err);
}

static ce_status read_delta_length_strings(ce_pq_values *values, size_t count, ce_arena *arena, const void **out,
                                           ce_error *err) {
    uint32_t lengths[CE_BATCH_ROWS];
    const uint8_t *data;
    ce_string *strings;
    CE_TRY(take_lengths(values, count, lengths, &data, err));
    CE_SCRATCH(strings, arena, count, err);
    for (size_t i = 0; i < count; data += lengths[i++]) strings[i] = ce_string_of(data, lengths[i]);
    *out = strings;
    return CE_OK;
}

/* Each value is built over the one before it, and copied out if it is picked. Copies lie back to back, which is the
 * physical form of fixed-length values; other strings share a copy when a pick repeats. */
static ce_status read_delta_strings(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out,
                                    ce_error *err) {
    const bool fixed = values->field->physical == CE_PQ_FIXED_BYTES;
    uint32_t prefixes[CE_BATCH_ROWS], suffixes[CE_BATCH_ROWS];
    const uint8_t *suffix;
    CE_TRY(ce_delta_read(&values->prefixes, picks.span, sizeof *prefixes, prefixes, err));
    CE_TRY(take_lengths(values, picks.span, suffixes, &suffix, err));
    size_t size = values->previous_bytes, longest = size, total = 0;
    for (size_t i = 0; i < picks.span; i++) {
        if (prefixes[i] > size) return ce_corrupt(err, "a prefix is longer than the value before it");
        size = (size_t)prefixes[i] + suffixes[i];
        if (fixed && size != values->field->fixed_bytes) return ce_corrupt(err, "a value has the wrong length");
        longest = CE_MAX(longest, size);
    }
    for (size_t k = 0; k < picks.count; k++) {
        const size_t i = ce_pq_position(picks, k);
        if (fixed || k == 0 || i != ce_pq_position(picks, k - 1)) total += prefixes[i] + suffixes[i];
    }
    CE_TRY(ce_pool_grow(values->pool, &values->previous, values->previous_bytes, longest + 1, err));
    values->previous_bytes = size;
    uint8_t *copy, *previous = values->previous;
    ce_string *strings;
    CE_SCRATCH(copy, arena, total, err);
    CE_SCRATCH(strings, arena, picks.count, err);
    *out = fixed ? (void *)copy : strings;
    for (size_t i = 0, k = 0; i < picks.span; suffix += suffixes[i++]) {
        ce_copy_padded(previous + prefixes[i], suffix, suffixes[i]);
        size = prefixes[i] + suffixes[i];
        for (const size_t first = k; k < picks.count && ce_pq_position(picks, k) == i; k++) {
            if (fixed || k == first) {
                ce_copy_padded(copy, previous, size);
                copy += size;
            }
            strings[k] = ce_string_of(copy - size, (uint32_t)size);
        }
    }
    return CE_OK;
}

/* Stream i holds byte i of every value. `bytes` moves through the first. */
static ce_status read_streams(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out,
                              ce_error *err) {
    const size_t value_bytes = ce_pq_value_bytes(values->field);
    const uint8_t *stream;
    uint8_t *joined;
    CE_TRY(ce_take(&values->bytes, picks.span, 1, &stream, err));
    CE_SCRATCH(joined, arena, picks.count * value_bytes, err);
    for (size_t i = 0; i < picks.count; i++) {
        const uint8_t *first = stream + ce_pq_position(picks, i);
        for (size_t byte = 0; byte < value_bytes; byte++)
            joined[i * value_bytes + byte] = first[byte * values->stream_bytes];
    }
    *out = joined;
    return CE_OK;
}

ce_status ce_pq_values_shared_bytes(const ce_pq_values *values, size_t count, uint64_t *out, ce_error *err) {
    ce_delta prefixes = values->prefixes;
    uint32_t lengths[CE_BATCH_ROWS];
    *out = 0;
    for (size_t left = CE_MIN(count, prefixes.values_left), step; left > 0; left -= step) {
        step = CE_MIN(left, CE_COUNT(lengths));
        CE_TRY(ce_delta_read(&prefixes, step, sizeof *lengths, lengths, err));
        for (size_t i = 0; i < step; i++) *out += lengths[i];
    }
    return CE_OK;
}

ce_status ce_pq_values_read(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out, ce_error *err) {
    const size_t value_bytes = ce_pq_value_bytes(values->field);
    switch (values->encoding) {
    case CE_PQ_PLAIN:
        if (values->field->physical == CE_PQ_BOOLEAN) return read_runs(values, picks, arena, out, err);
        if (values->field->physical == CE_PQ_BYTE_ARRAY) return read_plain_strings(values, picks, arena, out, err);
        CE_TRY(ce_take(&values->bytes, picks.span, value_bytes, (const uint8_t **)out, err));
        break;
    case CE_PQ_DELTA_BINARY_PACKED: {
        uint8_t *all;
        CE_SCRATCH(all, arena, picks.span * value_bytes, err);
        CE_TRY(ce_delta_read(&values->numbers, picks.span, value_bytes, all, err));
        *out = all;
        break;
    }
    case CE_PQ_DELTA_LENGTH_BYTE_ARRAY: CE_TRY(read_delta_length_strings(values, picks.span, arena, out, err)); break;
    case CE_PQ_DELTA_BYTE_ARRAY: return read_delta_strings(values, picks, arena, out, err);
    case CE_PQ_BYTE_STREAM_SPLIT: return read_streams(values, picks, arena, out, err);
    default: return read_runs(values, picks, arena, out, err);
    }
    return ce_pq_pick(*out, value_bytes, picks, arena, out, err);
}
