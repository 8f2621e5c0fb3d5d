/* text.h: the bytes of strings, for the functions on them. */
#pragma once
#include "expr/function.h"

/* CE_SLACK_BYTES past `end` may be read. */
typedef struct {
    const uint8_t *at, *end;
} ce_text;

CE_INLINE ce_text ce_text_at(const ce_vector *strings, size_t row) {
    const ce_string *string = (const ce_string *)strings->values + (strings->encoding == CE_FLAT ? row : 0);
    const uint8_t *data = ce_string_data(string);
    return (ce_text){data, data + string->size};
}
CE_INLINE size_t ce_text_size(ce_text text) { return (size_t)(text.end - text.at); }

/* The size of a character, going by its first byte alone. A byte that cannot start one counts as a character. */
CE_INLINE unsigned ce_char_bytes(uint8_t first) {
    return first < 0xC2 || first > 0xF4 ? 1 : 2 + (first >= 0xE0) + (first >= 0xF0);
}
