/* slice.c: measuring strings and binary values, and cutting them by position. */
#include "functions/strings/row.h"

CE_SCALAR int64_t length_of(ce_text text, bool binary) {
    return binary ? (int64_t)ce_text_size(text) : ce_count_chars(text);
}

CE_SCALAR int64_t length(ce_row *row) { return length_of(ce_row_text(row, 0), ce_row_is_binary(row)); }
CE_SCALAR int64_t octet_length(ce_row *row) { return (int64_t)ce_text_size(ce_row_text(row, 0)); }
CE_SCALAR int64_t bit_length(ce_row *row) { return 8 * octet_length(row); }

/* Positions count from 1, or back from the end. One before the string's start still uses up length. */
CE_SCALAR ce_text slice_chars(ce_text text, int64_t position, int64_t chars) {
    const bool ascii_head = !(ce_load64(text.at) & CE_HIGH_BITS);
    if (ascii_head && position > 0 && chars >= 0 && position + chars <= (int64_t)CE_MIN(ce_text_size(text), 8U) + 1) {
        return (ce_text){text.at + position - 1, text.at + position - 1 + chars};
    }
    const int64_t start = position < 0 ? ce_count_chars(text) + position : CE_MAX(position - 1, 0);
    const int64_t wanted = chars + CE_MIN(start, 0);
    ce_skip_chars(&text, start);
    if (wanted >= (int64_t)ce_text_size(text)) return text;
    const uint8_t *first = text.at;
    ce_skip_chars(&text, wanted);
    return (ce_text){first, text.at};
}

/* The same, but at the least position Spark's arithmetic wraps, and takes everything. */
CE_SCALAR ce_text slice_bytes(ce_text text, int64_t position, int64_t bytes) {
    if (position == INT32_MIN) return text;
    const int64_t size = (int64_t)ce_text_size(text);
    const int64_t start = position < 0 ? size + position : CE_MAX(position - 1, 0);
    const int64_t first = CE_MIN(CE_MAX(start, 0), size), end = CE_MIN(start + bytes, size);
    return (ce_text){text.at + first, text.at + CE_MAX(first, end)};
}

CE_SCALAR ce_text substring(ce_row *row) {
    return slice_chars(ce_row_text(row, 0), ce_row_int(row, 1), ce_row_int(row, 2));
}

CE_SCALAR ce_text binary_substring(ce_row *row) {
    const ce_text text = ce_row_text(row, 0);
    const int64_t position = ce_row_int(row, 1), bytes = ce_row_int(row, 2);
    const bool end_wraps = position > INT32_MIN && (int64_t)ce_text_size(text) + position + bytes < INT32_MIN;
    return end_wraps ? ce_row_decline(row) : slice_bytes(text, position, bytes);
}

static ce_text overlay(ce_row *row) {
    const ce_text text = ce_row_text(row, 0), patch = ce_row_text(row, 1);
    const bool binary = ce_row_is_binary(row);
    const int64_t position = ce_row_int(row, 2);
    const int64_t covered = ce_row_int(row, 3) >= 0 ? ce_row_int(row, 3) : length_of(patch, binary);
    const int32_t kept = (int32_t)(position - 1), resumed = (int32_t)(position + covered); /* Both wrap in Spark. */
    const ce_text head = binary ? slice_bytes(text, 1, kept) : slice_chars(text, 1, kept);
    const ce_text tail = binary ? slice_bytes(text, resumed, INT32_MAX) : slice_chars(text, resumed, INT32_MAX);
    uint8_t *at = ce_row_room(row, ce_text_size(head) + ce_text_size(patch) + ce_text_size(tail));
    return at ? ce_row_written(row, ce_put_text(ce_put_text(ce_put_text(at, head), patch), tail)) : ce_empty_text();
}

CE_SCALAR ce_text empty_to_null(ce_row *row) {
    const ce_text text = ce_row_text(row, 0);
    return text.at == text.end ? ce_row_null(row) : text;
}

static ce_status length_batch(ce_call *call) { return ce_map_to_number(length, sizeof(int32_t), call); }
static ce_status octet_length_batch(ce_call *call) { return ce_map_to_number(octet_length, sizeof(int32_t), call); }
static ce_status bit_length_batch(ce_call *call) { return ce_map_to_number(bit_length, sizeof(int32_t), call); }
static ce_status substring_batch(ce_call *call) { return ce_map_to_text(substring, call); }
static ce_status binary_substring_batch(ce_call *call) { return ce_map_to_text(binary_substring, call); }
static ce_status overlay_batch(ce_call *call) { return ce_map_to_text(overlay, call); }
static ce_status empty_to_null_batch(ce_call *call) { return ce_map_to_text(empty_to_null, call); }

const ce_function ce_string_slice_functions[] = {
    {"length", {CE_TEXTS_OR_BLOBS}, CE_INT32S, .run = length_batch},
    {"octet_length", {CE_TEXTS_OR_BLOBS}, CE_INT32S, .run = octet_length_batch},
    {"bit_length", {CE_TEXTS_OR_BLOBS}, CE_INT32S, .run = bit_length_batch},
    {"substring", {CE_TEXTS, CE_INT32S, CE_INT32S}, CE_TEXTS, .run = substring_batch},
    {"substring", {CE_BLOBS, CE_INT32S, CE_INT32S}, CE_BLOBS, .run = binary_substring_batch},
    {"overlay", {CE_TEXTS_OR_BLOBS, CE_AS_FIRST, CE_INT32S, CE_INT32S}, CE_AS_FIRST, .run = overlay_batch},
    {"empty_to_null", {CE_TEXTS}, CE_TEXTS, .run = empty_to_null_batch},
    {0},
};
