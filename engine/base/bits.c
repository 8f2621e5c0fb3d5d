#include "base/bits.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

static uint64_t low_bits(size_t count) { return (UINT64_C(1) << count) - 1; }

size_t ce_bits_count(const uint64_t *bits, size_t count) {
    size_t total = 0;
    for (size_t word = 0; word < count / 64; word++) total += (size_t)__builtin_popcountll(bits[word]);
    if (count % 64) total += (size_t)__builtin_popcountll(bits[count / 64] & low_bits(count % 64));
    return total;
}

void ce_bits_append(uint64_t *bits, size_t at, const uint64_t *source, size_t count) {
    if (count == 0) return;
    uint64_t *out = bits + at / 64;
    const unsigned shift = at % 64;
    uint64_t carry = shift ? *out & low_bits(shift) : 0;
    const size_t words = ce_words(count);
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = source ? source[i] : UINT64_MAX;
        out[i] = carry | word << shift;
        carry = shift ? word >> (64 - shift) : 0;
    }
    if (ce_words(shift + count) > words) out[words] = carry;
}

CE_INLINE uint64_t word_from_flags(const uint8_t *flags) {
#ifdef __AVX2__
    const __m256i low = _mm256_slli_epi16(_mm256_loadu_si256((const __m256i *)flags), 7);
    const __m256i high = _mm256_slli_epi16(_mm256_loadu_si256((const __m256i *)(flags + 32)), 7);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
#else
    uint64_t word = 0;
    for (size_t byte = 0; byte < 8; byte++) { /* The multiplication moves each byte's low bit into the top byte. */
        const uint64_t eight = ce_load64(flags + 8 * byte) & UINT64_C(0x0101010101010101);
        word |= (eight * UINT64_C(0x0102040810204080)) >> 56 << (8 * byte);
    }
    return word;
#endif
}

void ce_bits_from_flags(const uint8_t *flags, size_t count, uint64_t *bits) {
    for (size_t word = 0; word < ce_words(count); word++) bits[word] = word_from_flags(flags + 64 * word);
}

/* For each four bits, the positions of those that are set, in 16-bit lanes. */
static const uint64_t positions_in_nibble[16] = {
    0x0, 0x0,     0x1,     0x10000,     0x2,     0x20000,     0x20001,     0x200010000,
    0x3, 0x30000, 0x30001, 0x300010000, 0x30002, 0x300020000, 0x300020001, 0x3000200010000,
};

size_t ce_bits_to_selection(const uint64_t *bits, size_t count, uint16_t *selection) {
    const uint64_t each_lane = UINT64_C(0x0001000100010001);
    uint16_t *out = selection;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t word = bits[first / 64];
        if (count - first < 64) word &= low_bits(count - first);
        const int set = __builtin_popcountll(word);
        if (set <= 8) { /* Both loops have a fixed length, and so no branch to mispredict. */
            for (unsigned i = 0; i < 8; i++, word &= word - 1) {
                out[i] = (uint16_t)(first + (size_t)__builtin_ctzll(word | UINT64_C(1) << 63));
            }
            out += set;
            continue;
        }
        for (unsigned at = 0; at < 64; at += 4) {
            const unsigned nibble = (word >> at) & 15;
            ce_store64(out, positions_in_nibble[nibble] + (first + at) * each_lane);
            out += __builtin_popcount(nibble);
        }
    }
    return (size_t)(out - selection);
}
