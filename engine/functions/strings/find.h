/* find.h: ce_text_find gives the first place where a text holds a needle's bytes, or NULL. */
#pragma once
#include "functions/text.h"

#ifdef __AVX2__
#include <immintrin.h>

/* Which of 32 positions agree with the needle in its byte at `offset`. */
CE_INLINE __m256i ce_holds(const uint8_t *at, ce_text needle, size_t offset) {
    return _mm256_cmpeq_epi8(_mm256_set1_epi8((char)needle.at[offset]),
                             _mm256_loadu_si256((const void *)(at + offset)));
}

CE_INLINE uint64_t ce_likely_starts(const uint8_t *at, ce_text needle) {
    const size_t last = ce_text_size(needle) - 1;
    return (uint32_t)_mm256_movemask_epi8(ce_holds(at, needle, 0) & ce_holds(at, needle, last / 2) &
                                          ce_holds(at, needle, last));
}

/* Tests 64 positions at once for three of the needle's bytes, so that most strings take one step and no unpredictable
 * branch. They are too short to repay memmem's set-up. */
CE_INLINE const uint8_t *ce_text_find(ce_text text, ce_text needle) {
    const size_t size = ce_text_size(needle);
    if (size == 0) return text.at;
    const uint8_t *at = text.at;
    for (ptrdiff_t starts = text.end - at - (ptrdiff_t)size + 1; starts > 0; starts -= 64, at += 64) {
        uint64_t hits = ce_likely_starts(at, needle) | ce_likely_starts(at + 32, needle) << 32;
        for (hits = _bzhi_u64(hits, (unsigned)CE_MIN(starts, 64)); hits; hits &= hits - 1) {
            const uint8_t *found = at + __builtin_ctzll(hits);
            if (memcmp(found, needle.at, size) == 0) return found;
        }
    }
    return NULL;
}
#else
CE_INLINE const uint8_t *ce_text_find(ce_text text, ce_text needle) {
    return memmem(text.at, ce_text_size(text), needle.at, ce_text_size(needle));
}
#endif

/* How often a text holds a needle that is not empty, without overlaps. */
CE_INLINE size_t ce_text_count(ce_text text, ce_text needle) {
    size_t count = 0;
    for (const uint8_t *found; (found = ce_text_find(text, needle)); text.at = found + ce_text_size(needle)) count++;
    return count;
}

CE_INLINE bool ce_text_starts_with(ce_text text, ce_text part) {
    const size_t size = ce_text_size(part);
    if (size == 0) return true;
    return size <= ce_text_size(text) && text.at[0] == part.at[0] && memcmp(text.at, part.at, size) == 0;
}

CE_INLINE bool ce_text_ends_with(ce_text text, ce_text part) {
    return ce_text_size(part) <= ce_text_size(text) &&
           ce_text_starts_with((ce_text){text.end - ce_text_size(part), text.end}, part);
}
