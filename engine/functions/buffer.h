/* buffer.h: bytes whose number is not known in advance, growing in an arena. After a failure, writes that do not fit
 * are dropped, so that the owner need check only once, at the end. */
#pragma once
#include "functions/text.h"

/* The piece being written runs from `start` to `at`, and moves when it grows. Pieces taken before it stay. */
typedef struct {
    ce_arena *arena;
    ce_error *err;
    uint8_t *start, *at, *end;
    ce_status status;
} ce_buffer;

CE_CHECKED ce_status ce_buffer_open(ce_buffer *buffer, ce_arena *arena, ce_error *err);
bool ce_buffer_grow(ce_buffer *buffer, size_t more_bytes);

CE_INLINE size_t ce_buffer_size(const ce_buffer *buffer) { return (size_t)(buffer->at - buffer->start); }
CE_INLINE bool ce_buffer_reserve(ce_buffer *buffer, size_t bytes) {
    return bytes <= (size_t)(buffer->end - buffer->at) || ce_buffer_grow(buffer, bytes);
}
CE_INLINE void ce_buffer_put(ce_buffer *buffer, const void *data, size_t bytes) {
    if (ce_buffer_reserve(buffer, bytes)) buffer->at = mempcpy(buffer->at, data, bytes);
}
CE_INLINE void ce_buffer_put_byte(ce_buffer *buffer, uint8_t byte) { ce_buffer_put(buffer, &byte, 1); }
CE_INLINE void ce_buffer_put_text(ce_buffer *buffer, ce_text text) {
    ce_buffer_put(buffer, text.at, ce_text_size(text));
}
CE_INLINE void ce_buffer_put_chars(ce_buffer *buffer, const char *chars) {
    ce_buffer_put(buffer, chars, strlen(chars));
}

/* Ends the piece, and starts the next. */
CE_INLINE ce_text ce_buffer_take(ce_buffer *buffer) {
    const ce_text piece = {buffer->start, buffer->at};
    buffer->start = buffer->at;
    return piece;
}

CE_INLINE ce_string ce_text_view(ce_text text) { return ce_string_of(text.at, (uint32_t)ce_text_size(text)); }
