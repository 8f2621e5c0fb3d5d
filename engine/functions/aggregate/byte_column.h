/* byte_column.h: writes a column of strings or binary values, one after another, whose total size is known. */
#pragma once
#include "vector/vector.h"

typedef struct {
    ce_string *next_view;
    uint8_t *start, *at; /* Of the value that is being written. */
} ce_byte_column;

/* Makes `out` a vector of `count` values, which are then to be written. */
CE_CHECKED CE_INLINE ce_status ce_byte_column_open(const ce_type *type, size_t count, size_t total_bytes,
                                                   ce_arena *arena, ce_byte_column *column, ce_vector *out,
                                                   ce_error *err) {
    CE_TRY(ce_check_batch_bytes(total_bytes, err));
    CE_SCRATCH(column->next_view, arena, count, err);
    CE_SCRATCH(column->start, arena, total_bytes, err);
    column->at = column->start;
    *out = ce_flat(type, sizeof(ce_string), column->next_view, NULL);
    return CE_OK;
}

CE_INLINE void ce_put_bytes(ce_byte_column *column, const void *bytes, size_t size) {
    memcpy(column->at, bytes, size);
    column->at += size;
}
CE_INLINE void ce_put_zeros(ce_byte_column *column, size_t size) {
    memset(column->at, 0, size);
    column->at += size;
}
/* Big-endian, as Java's streams and buffers write them. */
CE_INLINE void ce_put_java_int(ce_byte_column *column, uint32_t value) {
    ce_put_bytes(column, &(uint32_t){__builtin_bswap32(value)}, sizeof value);
}
CE_INLINE void ce_put_java_long(ce_byte_column *column, uint64_t value) {
    ce_put_bytes(column, &(uint64_t){__builtin_bswap64(value)}, sizeof value);
}

CE_INLINE void ce_end_value(ce_byte_column *column) {
    *column->next_view++ = ce_string_of(column->start, (uint32_t)(column->at - column->start));
    column->start = column->at;
}
