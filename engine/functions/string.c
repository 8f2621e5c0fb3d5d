/* string.c: measuring, cutting and joining strings. Characters are counted as Spark's UTF8String counts them. */
#include "functions/scalars.h"
#include "functions/text.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

/* Moves past up to `limit` characters, and returns how many. The last may be cut short. */
CE_INLINE int64_t skip_chars(ce_text *text, int64_t limit) {
    int64_t count = 0;
    while (count < limit && text->at < text->end) {
        const size_t size = ce_text_size(*text);
        const bool ascii = !(ce_load64(text->at) & HIGH_BITS);
        const size_t chars = ascii ? CE_MIN(CE_MIN(size, 8U), (size_t)(limit - count)) : 1;
        text->at += ascii ? chars : CE_MIN(ce_char_bytes(*text->at), size);
        count += (int64_t)chars;
    }
    return count;
}

CE_INLINE int64_t count_chars(ce_text text) { return skip_chars(&text, INT64_MAX); }

static ce_status length(ce_call *call) {
    int32_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    const bool binary = call->args[0].type->kind == CE_BINARY;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_text text = ce_text_at(&call->args[0], i);
        out[i] = binary ? (int32_t)ce_text_size(text) : (int32_t)count_chars(text);
    }
    return CE_OK;
}

/* Positions count from 1, or back from the end. One before the string's start still uses up length. */
CE_SCALAR ce_string substring(ce_text text, int64_t position, int64_t chars) {
    const bool ascii_head = !(ce_load64(text.at) & HIGH_BITS);
    if (ascii_head && position > 0 && chars >= 0 && position + chars <= (int64_t)CE_MIN(ce_text_size(text), 8U) + 1) {
        return ce_string_of(text.at + position - 1, (uint32_t)chars);
    }
    const int64_t start = position < 0 ? count_chars(text) + position : CE_MAX(position - 1, 0);
    skip_chars(&text, start);
    const uint8_t *first = text.at;
    skip_chars(&text, chars + CE_MIN(start, 0));
    return ce_string_of(first, (uint32_t)(text.at - first));
}

static ce_status substring_batch(ce_call *call) {
    const ce_vector *positions = &call->args[1], *lengths = &call->args[2];
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        out[i] =
            substring(ce_text_at(&call->args[0], i), ((const int32_t *)positions->values)[ce_vector_slot(positions, i)],
                      ((const int32_t *)lengths->values)[ce_vector_slot(lengths, i)]);
    }
    return CE_OK;
}

static size_t concat_size(const ce_call *call, size_t row) {
    if (!ce_valid(call->result.validity, row)) return 0;
    size_t size = 0;
    for (size_t arg = 0; arg < call->arg_count; arg++) size += ce_text_size(ce_text_at(&call->args[arg], row));
    return size;
}

static ce_status concat(ce_call *call) {
    size_t total_bytes = 0;
    for (size_t i = 0; i < call->rows; i++) {
        const size_t size = concat_size(call, i);
        if (size > INT32_MAX) {
            ce_error_format(call->frame->err, CE_ERROR_OUT_OF_MEMORY, "concat would make a string of %zu bytes", size);
            return CE_FAILED;
        }
        total_bytes += size;
    }
    uint8_t *at;
    CE_SCRATCH(at, call->frame->arena, total_bytes, call->frame->err);
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const uint8_t *start = at;
        for (size_t arg = 0; arg < call->arg_count && ce_valid(call->result.validity, i); arg++) {
            const ce_text part = ce_text_at(&call->args[arg], i);
            at = mempcpy(at, part.at, ce_text_size(part));
        }
        out[i] = ce_string_of(start, (uint32_t)(at - start));
    }
    return CE_OK;
}

enum { STRING = CE_KIND(CE_STRING), BYTES = STRING | CE_KIND(CE_BINARY), INT = CE_KIND(CE_INT) };
const ce_function ce_string_functions[] = {
    {"length", {BYTES}, INT, .run = length},
    {"substring", {STRING, INT, INT}, STRING, .run = substring_batch},
    {"concat", {BYTES, CE_AS_FIRST}, CE_AS_FIRST, .variadic = true, .run = concat},
    {0},
};
