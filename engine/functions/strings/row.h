/* row.h: string functions, written for one row at a time.
 *
 * Such a function never sees a null row. It returns a part of an argument, which is not copied, or what it has written
 * into the row's room, or one of the outcomes below. */
#pragma once
#include "functions/scalars.h"
#include "functions/strings/utf8.h"

typedef struct {
    ce_call *call;
    size_t index;
    uint8_t *room; /* What earlier rows have left of the last allocation. */
    size_t room_bytes;
    ce_status status;
} ce_row;

typedef ce_text ce_text_function(ce_row *row);
typedef int64_t ce_number_function(ce_row *row);

/* For signatures. */
enum {
    CE_TEXTS = CE_KIND(CE_STRING),
    CE_BLOBS = CE_KIND(CE_BINARY),
    CE_TEXTS_OR_BLOBS = CE_TEXTS | CE_BLOBS,
    CE_INT32S = CE_KIND(CE_INT),
};

CE_INLINE ce_text ce_row_text(const ce_row *row, size_t arg) { return ce_text_at(&row->call->args[arg], row->index); }
CE_INLINE bool ce_row_is_binary(const ce_row *row) { return row->call->args[0].type->kind == CE_BINARY; }
CE_INLINE int32_t ce_row_int(const ce_row *row, size_t arg) {
    const ce_vector *numbers = &row->call->args[arg];
    return ((const int32_t *)numbers->values)[numbers->encoding == CE_FLAT ? row->index : 0];
}
/* An integer of any width, or a boolean. */
CE_INLINE ce_int128 ce_row_integer(const ce_row *row, size_t arg) {
    const ce_vector *numbers = &row->call->args[arg];
    return ce_integer_at(numbers->values, numbers->width, ce_vector_slot(numbers, row->index));
}

ce_text ce_empty_text(void);
ce_text ce_row_null(ce_row *row);
ce_text ce_row_decline(ce_row *row);
/* For bad input: Spark raises its error in ANSI mode, and otherwise the row is null. */
ce_text ce_row_reject(ce_row *row);

uint8_t *ce_row_grow(ce_row *row, size_t bytes);
/* Room for up to `bytes`, and CE_SLACK_BYTES more. After NULL the row is settled, and should return an empty text. */
CE_INLINE uint8_t *ce_row_room(ce_row *row, size_t bytes) {
    return __builtin_expect(bytes < row->room_bytes, 1) ? row->room : ce_row_grow(row, bytes);
}
/* Keeps what has been written in the room. */
CE_INLINE ce_text ce_row_written(ce_row *row, uint8_t *end) {
    const ce_text text = {row->room, end};
    row->room = end;
    row->room_bytes -= ce_text_size(text);
    return text;
}
/* Copies into a room, and returns the end of the copy. */
CE_INLINE uint8_t *ce_put_text(uint8_t *at, ce_text text) {
    ce_copy_padded(at, text.at, ce_text_size(text));
    return at + ce_text_size(text);
}

CE_INLINE ce_status ce_map_to_text(ce_text_function *function, ce_call *call) {
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    const uint64_t *validity = call->result.validity;
    ce_row row = {.call = call};
    for (size_t i = 0, rows = call->rows; i < rows && row.status == CE_OK; i++) {
        out[i] = (ce_string){0};
        if (!ce_valid(validity, i)) continue;
        row.index = i;
        const ce_text text = function(&row);
        out[i] = ce_string_of(text.at, (uint32_t)ce_text_size(text));
    }
    return row.status;
}

CE_INLINE ce_status ce_map_to_number(ce_number_function *function, unsigned width, ce_call *call) {
    void *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    const uint64_t *validity = call->result.validity;
    ce_row row = {.call = call};
    for (size_t i = 0, rows = call->rows; i < rows && row.status == CE_OK; i++) {
        row.index = i;
        ce_integer_put(out, width, i, ce_valid(validity, i) ? function(&row) : 0);
    }
    return row.status;
}
