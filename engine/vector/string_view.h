/* string_view.h: 16-byte string views. Most comparisons end within the view, without touching the bytes. */
#pragma once
#include "base/hash.h"

enum { CE_INLINE_BYTES = 12 };

/* Up to 12 bytes lie in the view, padded with zeros. A longer string keeps its first 4 there, and a pointer to all. */
typedef union {
    struct {
        uint32_t size;
        uint8_t prefix[4];
        const uint8_t *pointer;
    };
    uint64_t words[2];
} ce_string;

CE_INLINE const uint8_t *ce_string_data(const ce_string *string) {
    return string->size <= CE_INLINE_BYTES ? (const uint8_t *)string + 4 : string->pointer;
}

/* Borrows `data`, and reads 12 bytes there whatever the size (see CE_SLACK_BYTES). */
CE_INLINE ce_string ce_string_of(const uint8_t *data, uint32_t size) {
    const unsigned head_bytes = CE_MIN(size, 4U);
    const unsigned tail_bytes = (size - head_bytes) & 15;
    const uint64_t head = ce_load32(data) & ((UINT64_C(1) << (8 * head_bytes)) - 1);
    const uint64_t tail = ce_load64(data + 4) & (((UINT64_C(1) << (4 * tail_bytes)) << (4 * tail_bytes)) - 1);
    return (ce_string){.words = {size | head << 32, size <= CE_INLINE_BYTES ? tail : (uint64_t)(uintptr_t)data}};
}

CE_INLINE bool ce_string_equal(const ce_string *a, const ce_string *b) {
    if (a->words[0] != b->words[0]) return false;
    if (a->words[1] == b->words[1]) return true;
    return a->size > CE_INLINE_BYTES && memcmp(a->pointer, b->pointer, a->size) == 0;
}

/* By unsigned bytes, as UTF8_BINARY orders. */
CE_INLINE int ce_string_compare(const ce_string *a, const ce_string *b) {
    const uint32_t a_prefix = __builtin_bswap32(ce_load32(a->prefix));
    const uint32_t b_prefix = __builtin_bswap32(ce_load32(b->prefix));
    if (a_prefix != b_prefix) return a_prefix < b_prefix ? -1 : 1;
    const int order = memcmp(ce_string_data(a), ce_string_data(b), CE_MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

CE_INLINE uint64_t ce_string_hash(const ce_string *string) {
    if (string->size <= CE_INLINE_BYTES) return ce_hash_combine(ce_hash64(string->words[0]), string->words[1]);
    uint64_t hash = string->size;
    for (size_t at = 0; at + 8 < string->size; at += 8) hash = ce_hash_combine(hash, ce_load64(string->pointer + at));
    return ce_hash_combine(hash, ce_load64(string->pointer + string->size - 8));
}
