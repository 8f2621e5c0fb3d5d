/* A Snappy stream is a series of tags, each of which appends a literal or a copy of earlier output. Columns make short
 * ones, about two for each number, and a tag's place depends on the one before it. A decoder that goes tag by tag
 * spends its time waiting on that chain. This one works in rounds of three passes, of which only the last is scalar:
 *
 *   1. find_tags takes every byte for a tag, and doubles the resulting jumps to find the real ones, 32 bytes at a time;
 *   2. plan_moves turns 16 tags at a time into a source and a target, and checks them;
 *   3. run_moves is left with one load and one store for each tag.
 *
 * The library serves other instruction sets, and streams that are mostly long literals, where it is faster. */
#include "parquet/snappy.h"

#include <snappy-c.h>

#include "parquet/thrift.h"

/* A tag's low two bits. The rest hold its length, unless that of a literal is above SHORT_LITERAL_BYTES. */
enum { LITERAL, COPY_1, COPY_2, COPY_4 };
enum { SHORT_LITERAL_BYTES = 60, MAX_COPY_BYTES = 64 };

static bool take_size(ce_reader *input, size_t raw_bytes) {
    uint64_t declared_bytes;
    return ce_take_varint(input, &declared_bytes) && declared_bytes == raw_bytes;
}

typedef struct {
    size_t header_bytes, length;
    size_t offset; /* Of a copy. */
    bool is_literal;
} single_tag;

static single_tag parse_tag(const uint8_t *at) {
    const unsigned kind = *at & 3, upper = *at >> 2;
    const size_t extra =
        kind == LITERAL ? CE_MAX(upper + 1, SHORT_LITERAL_BYTES) - SHORT_LITERAL_BYTES : 1U << (kind - 1);
    const size_t operand = ce_load32(at + 1) & ((UINT64_C(1) << 8 * extra) - 1);
    if (kind == LITERAL) return (single_tag){1 + extra, 1 + (extra ? operand : upper), 0, true};
    if (kind == COPY_1) return (single_tag){1 + extra, 4 + (upper & 7), (size_t)(upper >> 3) << 8 | operand, false};
    return (single_tag){1 + extra, 1 + upper, operand, false};
}

const uint8_t *ce_snappy_verbatim(ce_reader input, size_t raw_bytes) {
    if (!take_size(&input, raw_bytes)) return NULL;
    const single_tag tag = parse_tag(input.at);
    const bool whole = tag.is_literal && tag.length == raw_bytes && tag.header_bytes + raw_bytes == input.bytes_left;
    return whole ? input.at + tag.header_bytes : NULL;
}

static bool decompress_with_library(ce_reader input, uint8_t *raw, size_t raw_bytes) {
    size_t filled = raw_bytes;
    return snappy_uncompress((const char *)input.at, input.bytes_left, (char *)raw, &filled) == SNAPPY_OK &&
           filled == raw_bytes;
}

#ifndef __AVX2__
bool ce_snappy_decompress(ce_reader input, uint8_t *raw, size_t raw_bytes) {
    return decompress_with_library(input, raw, raw_bytes);
}
#else
#include <immintrin.h>
#include <stdalign.h>

/* A round's output is at most 64 bytes for each 3 of its input, which leaves the top bit of a 16-bit target free. */
enum { ROUND_BYTES = 1024, BLOCK_BYTES = 32, MAX_TAGS = ROUND_BYTES / 2 + 32 };
enum { MOVE_BYTES = 16, IRREGULAR = 0x8000 };

/* The spare bytes: room for the last move to overrun, zeros, then a copy of the round's input. With literals in the
 * same buffer as the output, every source is a 32-bit distance from the round's start. */
enum { ZEROS_AT = MAX_COPY_BYTES, INPUT_AT = ZEROS_AT + MOVE_BYTES };
_Static_assert(INPUT_AT + ROUND_BYTES + 2 * MAX_COPY_BYTES <= CE_SNAPPY_SPARE_BYTES, "the spare bytes hold a round");

typedef struct {
    size_t count;
    alignas(32) uint8_t tags[MAX_TAGS];
    alignas(32) uint16_t operands[MAX_TAGS]; /* The two bytes after a copy's tag, or the place of a literal's. */
    alignas(32) uint16_t targets[MAX_TAGS];  /* IRREGULAR if one move will not do. One more marks the end. */
    alignas(32) int32_t sources[MAX_TAGS];
} tag_round;

CE_INLINE __m128i load16(const void *at) { return _mm_loadu_si128(at); }
CE_INLINE __m256i load32(const void *at) { return _mm256_loadu_si256(at); }
CE_INLINE __m256i each_byte(int value) { return _mm256_set1_epi8((char)value); }
CE_INLINE __m256i each_word(int value) { return _mm256_set1_epi16((short)value); }

/* Places within 16 bytes carry this bias, so that one past their end has its top bit set, and shuffles to zero. */
enum { BIAS = 128 - 16 };

/* A place that is already outside stays where it is. */
CE_INLINE __m256i follow(__m256i jumps, __m256i places) {
    return _mm256_max_epu8(places, _mm256_shuffle_epi8(jumps, places));
}

/* Where the next 16 bytes are entered. A tag takes two bytes at least, so eight jumps always leave. */
CE_INLINE __m128i next_entry(__m128i eight_jumps, __m128i entry) {
    return _mm_sub_epi8(_mm_max_epu8(entry, _mm_shuffle_epi8(eight_jumps, entry)), _mm_set1_epi8(16));
}

/* The places of the tags in each half of a block, in the first 8 bytes of that half. Moves *entry to the next block. */
CE_INLINE __m256i trace_block(__m256i one_jump, __m128i *entry) {
    const __m256i two_jumps = follow(one_jump, one_jump), four_jumps = follow(two_jumps, two_jumps);
    const __m256i eight_jumps = follow(four_jumps, four_jumps);
    const __m128i middle = next_entry(_mm256_castsi256_si128(eight_jumps), *entry);
    __m256i places = _mm256_set_m128i(middle, *entry);
    *entry = next_entry(_mm256_extracti128_si256(eight_jumps, 1), middle);
    places = _mm256_unpacklo_epi8(places, follow(four_jumps, places));
    places = _mm256_unpacklo_epi8(places, follow(two_jumps, places));
    return _mm256_unpacklo_epi8(places, follow(one_jump, places));
}

/* Lists the tags that start in whole blocks of `size` bytes, and returns where the next one does. It stops early at a
 * rare one: a long literal or a copy with a four-byte offset. */
static size_t find_tags(const uint8_t *input, size_t size, tag_round *round, bool *stopped) {
    enum { RARE_SIZE = SHORT_LITERAL_BYTES + 2 };
    const __m256i least_sizes =
        _mm256_set1_epi32(2 << 8 * LITERAL | 2 << 8 * COPY_1 | 3 << 8 * COPY_2 | RARE_SIZE << 8 * COPY_4);
    __m256i here = _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918);
    const __m256i biased = _mm256_or_si256(_mm256_and_si256(here, each_byte(15)), each_byte(BIAS));
    __m128i entry = _mm_set1_epi8(BIAS);
    size_t count = 0;
    for (size_t at = 0; at < size; at += BLOCK_BYTES, here = _mm256_add_epi8(here, each_byte(BLOCK_BYTES))) {
        const __m256i bytes = load32(input + at), kinds = _mm256_and_si256(bytes, each_byte(3));
        const __m256i is_literal = _mm256_cmpeq_epi8(kinds, each_byte(LITERAL));
        const __m256i upper = _mm256_and_si256(_mm256_srli_epi16(bytes, 2), each_byte(63));
        const __m256i sizes =
            _mm256_add_epi8(_mm256_and_si256(upper, is_literal), _mm256_shuffle_epi8(least_sizes, kinds));
        const __m256i places = trace_block(_mm256_add_epi8(sizes, biased), &entry);

        const __m256i low = _mm256_blendv_epi8(load32(input + at + 1), here, is_literal);
        const __m256i high = _mm256_blendv_epi8(load32(input + at + 2), each_byte((int)(at >> 8)), is_literal);
        const __m256i operands =
            _mm256_unpacklo_epi8(_mm256_shuffle_epi8(low, places), _mm256_shuffle_epi8(high, places));
        const __m256i tags = _mm256_shuffle_epi8(bytes, places);
        const uint32_t found = ~(uint32_t)_mm256_movemask_epi8(places) & 0x00FF00FF;
        const size_t second = count + __builtin_popcount(found & 0xFF);
        _mm_storeu_si64(round->tags + count, _mm256_castsi256_si128(tags));
        _mm_storeu_si64(round->tags + second, _mm256_extracti128_si256(tags, 1));
        _mm256_storeu2_m128i((__m128i *)(round->operands + second), (__m128i *)(round->operands + count), operands);

        const __m256i is_rare = _mm256_cmpgt_epi8(_mm256_shuffle_epi8(sizes, places), each_byte(RARE_SIZE - 1));
        const uint32_t rare = found & _mm256_movemask_epi8(is_rare);
        if (__builtin_expect(rare, 0)) {
            const unsigned lane = __builtin_ctz(rare);
            uint8_t lanes[BLOCK_BYTES];
            _mm256_storeu_si256((__m256i *)lanes, places);
            round->count = count + __builtin_popcount(found & ((1U << lane) - 1));
            *stopped = true;
            return at + (lane & 16) + lanes[lane] - BIAS;
        }
        count += __builtin_popcount(found);
    }
    round->count = count;
    *stopped = false;
    return size + (uint8_t)_mm_cvtsi128_si32(entry) - BIAS;
}

/* For each of 16 lengths, *total and those before it. Adds them all to *total, which is the same in every lane. */
CE_INLINE __m256i running_sums(__m256i lengths, __m256i *total) {
    __m256i ends = _mm256_add_epi16(lengths, _mm256_slli_si256(lengths, 2));
    ends = _mm256_add_epi16(ends, _mm256_slli_si256(ends, 4));
    ends = _mm256_add_epi16(ends, _mm256_slli_si256(ends, 8));
    const __m256i halves = _mm256_shuffle_epi8(ends, each_word(0x0F0E));
    ends = _mm256_add_epi16(_mm256_add_epi16(ends, *total), _mm256_permute2x128_si256(halves, halves, 0x08));
    *total = _mm256_add_epi16(*total, _mm256_add_epi16(halves, _mm256_permute2x128_si256(halves, halves, 0x01)));
    return _mm256_sub_epi16(ends, lengths);
}

/* False if a copy reaches before the `done` bytes of output, or has no offset. `literals` is the source of a literal
 * whose tag starts the round. */
static bool plan_moves(tag_round *round, size_t done, int32_t literals) {
    memset(round->tags + round->count, LITERAL, 16);
    const __m256i reach = each_word((int)CE_MIN(done, UINT16_MAX)), zero = _mm256_setzero_si256();
    __m256i total = zero, excess = zero, least = each_word(MOVE_BYTES);
    for (size_t i = 0, count = round->count; i <= count; i += 16) {
        const __m256i tags = _mm256_cvtepu8_epi16(load16(round->tags + i)), operands = load32(round->operands + i);
        const __m256i kinds = _mm256_and_si256(tags, each_word(3)), upper = _mm256_srli_epi16(tags, 2);
        const __m256i is_literal = _mm256_cmpeq_epi16(kinds, zero),
                      is_brief = _mm256_cmpeq_epi16(kinds, each_word(COPY_1));
        /* A brief copy's tag holds three bits of length, less 4, and the top three bits of its offset. */
        const __m256i brief_lengths = _mm256_add_epi16(_mm256_and_si256(upper, each_word(7)), each_word(4));
        const __m256i lengths = _mm256_blendv_epi8(_mm256_add_epi16(upper, each_word(1)), brief_lengths, is_brief);
        const __m256i offsets = _mm256_andnot_si256(
            is_literal, _mm256_blendv_epi8(operands, _mm256_slli_epi16(tags, 3), _mm256_slli_epi16(is_brief, 8)));
        const __m256i targets = running_sums(lengths, &total);
        const __m256i movable = _mm256_min_epu16(_mm256_or_si256(offsets, is_literal), each_word(MOVE_BYTES));
        const __m256i irregular = _mm256_slli_epi16(_mm256_cmpgt_epi16(lengths, movable), 15);
        _mm256_store_si256((__m256i *)(round->targets + i), _mm256_or_si256(targets, irregular));
        excess = _mm256_or_si256(excess, _mm256_subs_epu16(offsets, _mm256_adds_epu16(targets, reach)));
        least = _mm256_min_epu16(least, movable);

        /* As two 16-bit halves: a copy's is its target less its offset, and a literal's is its place plus `literals`.
         */
        const __m256i from = _mm256_blendv_epi8(_mm256_sub_epi16(targets, offsets), operands, is_literal);
        const __m256i sign = _mm256_cmpeq_epi16(_mm256_cmpeq_epi16(_mm256_subs_epu16(offsets, targets), zero), zero);
        const __m256i base = _mm256_set1_epi32(literals);
        const __m256i first = _mm256_add_epi32(_mm256_unpacklo_epi16(from, sign),
                                               _mm256_and_si256(base, _mm256_unpacklo_epi16(is_literal, is_literal)));
        const __m256i second = _mm256_add_epi32(_mm256_unpackhi_epi16(from, sign),
                                                _mm256_and_si256(base, _mm256_unpackhi_epi16(is_literal, is_literal)));
        _mm256_storeu2_m128i((__m128i *)(round->sources + i + 8), (__m128i *)(round->sources + i), first);
        _mm256_storeu2_m128i((__m128i *)(round->sources + i + 12), (__m128i *)(round->sources + i + 4), second);
    }
    const __m256i bad = _mm256_or_si256(excess, _mm256_cmpeq_epi16(least, zero));
    return _mm256_testz_si256(bad, bad);
}

/* Shuffles of the last 16 bytes of output. Row p is those bytes, followed by what a copy at offset p appends. Row 0
 * appends zeros. */
#define FOUR(f, p, i) f(p, i), f(p, i + 1), f(p, i + 2), f(p, i + 3)
#define SIXTEEN(f, p, i) FOUR(f, p, i), FOUR(f, p, i + 4), FOUR(f, p, i + 8), FOUR(f, p, i + 12)
#define SAME(p, i) (i)
#define NONE(p, i) 128
#define REPEAT(p, i) (16 - (p) + (i) % (p))
#define ROW(f, p) {SIXTEEN(SAME, p, 0), SIXTEEN(f, p, 0), SIXTEEN(f, p, 16), SIXTEEN(f, p, 32), SIXTEEN(f, p, 48)}
enum { ROW_BYTES = 128 };
alignas(64) static const uint8_t continuations[MOVE_BYTES + 1][ROW_BYTES] = {
    ROW(NONE, 0),    ROW(REPEAT, 1),  ROW(REPEAT, 2),  ROW(REPEAT, 3),  ROW(REPEAT, 4),  ROW(REPEAT, 5),
    ROW(REPEAT, 6),  ROW(REPEAT, 7),  ROW(REPEAT, 8),  ROW(REPEAT, 9),  ROW(REPEAT, 10), ROW(REPEAT, 11),
    ROW(REPEAT, 12), ROW(REPEAT, 13), ROW(REPEAT, 14), ROW(REPEAT, 15), ROW(REPEAT, 16)};
/* From byte n on: moves a vector's first n bytes to its end. */
alignas(32) static const uint8_t to_the_end[] = {SIXTEEN(NONE, 0, 0), SIXTEEN(SAME, 0, 0)};

/* These two write MAX_COPY_BYTES. */
CE_INLINE void repeat_long(uint8_t *to, __m128i history, const uint8_t *row) {
    const __m256i twice = _mm256_broadcastsi128_si256(history);
    _mm256_storeu_si256((__m256i *)to, _mm256_shuffle_epi8(twice, load32(row + 16)));
    _mm256_storeu_si256((__m256i *)(to + 32), _mm256_shuffle_epi8(twice, load32(row + 48)));
}

CE_INLINE void move_long(uint8_t *to, const uint8_t *from) {
    for (size_t i = 0; i < MAX_COPY_BYTES; i += MOVE_BYTES) _mm_storeu_si128((__m128i *)(to + i), load16(from + i));
}

static void run_moves(const tag_round *round, uint8_t *out) {
#pragma GCC unroll 4
    for (size_t i = 0, count = round->count; i < count; i++) {
        const ptrdiff_t target = (int16_t)round->targets[i];
        const uint8_t *from = out + round->sources[i];
        if (__builtin_expect(target >= 0, 1)) {
            _mm_storeu_si128((__m128i *)(out + target), load16(from));
            continue;
        }
        uint8_t *to = out + (target + IRREGULAR);
        const size_t offset = (size_t)(to - from);
        if (offset <= MOVE_BYTES) {
            repeat_long(to, load16(to - MOVE_BYTES), continuations[offset]);
        } else {
            move_long(to, from);
        }
    }
}

CE_INLINE int32_t target_of(const tag_round *round, size_t i) { return round->targets[i] & (IRREGULAR - 1); }
CE_INLINE uint32_t offset_of(const tag_round *round, size_t i) {
    return (uint32_t)(target_of(round, i) - round->sources[i]);
}

/* Sorted numbers copy from the value just before, and a load of bytes that several stores have just written stalls. */
static bool copies_from_nearby(const tag_round *round) {
    enum { SAMPLE = 32 };
    if (round->count < SAMPLE) return false;
    unsigned near = 0;
    for (size_t i = 0; i < SAMPLE; i++) near += offset_of(round, i) <= MOVE_BYTES;
    return near >= SAMPLE / 5;
}

/* Keeps the last 16 bytes of output in a register. A short move combines a shuffle of those with a load, one of the two
 * being zeros, so that nearby copies need no branch of their own. */
static void run_moves_with_history(tag_round *round, uint8_t *out, int32_t zeros) {
    const size_t count = round->count;
    uint16_t rows[MAX_TAGS];
    for (size_t i = 0; i < count; i++) {
        const bool near = offset_of(round, i) <= MOVE_BYTES;
        rows[i] = (uint16_t)(near ? offset_of(round, i) * ROW_BYTES : 0);
        round->sources[i] = near ? zeros : round->sources[i];
    }
    __m128i history = load16(out - MOVE_BYTES);
    for (size_t i = 0, target = 0, length; i < count; i++, target += length) {
        const uint8_t *from = out + round->sources[i], *row = (const uint8_t *)continuations + rows[i];
        uint8_t *to = out + target;
        length = (size_t)target_of(round, i + 1) - target;
        const __m128i shifted = _mm_shuffle_epi8(history, load16(row + length));
        if (__builtin_expect(length <= MOVE_BYTES, 1)) {
            const __m128i moved = load16(from);
            _mm_storeu_si128((__m128i *)to, _mm_or_si128(moved, _mm_shuffle_epi8(history, load16(row + MOVE_BYTES))));
            history = _mm_or_si128(shifted, _mm_shuffle_epi8(moved, load16(to_the_end + length)));
        } else if (rows[i]) {
            repeat_long(to, history, row);
            history = shifted;
        } else {
            move_long(to, from);
            history = load16(to + length - MOVE_BYTES);
        }
    }
}

typedef struct {
    ce_reader input;
    uint8_t *raw;
    size_t raw_bytes, done;
} decoder;

static void advance(decoder *state, size_t input_bytes, size_t output_bytes) {
    state->input = (ce_reader){state->input.at + input_bytes, state->input.bytes_left - input_bytes};
    state->done += output_bytes;
}

static bool run_round(decoder *state, bool *stopped) {
    tag_round round;
    uint8_t *out = state->raw + state->done;
    const int32_t room = (int32_t)(state->raw_bytes - state->done);
    const size_t size = CE_MIN(state->input.bytes_left, ROUND_BYTES) / BLOCK_BYTES * BLOCK_BYTES;
    const size_t used = find_tags(state->input.at, size, &round, stopped);
    if (used > state->input.bytes_left || !plan_moves(&round, state->done, room + INPUT_AT + 1)) return false;
    const int32_t length = target_of(&round, round.count);
    if (length > room) return false;
    memcpy(out + room + INPUT_AT, state->input.at, used);
    copies_from_nearby(&round) ? run_moves_with_history(&round, out, room + ZEROS_AT) : run_moves(&round, out);
    advance(state, used, length);
    return true;
}

static bool run_one_tag(decoder *state) {
    const single_tag tag = parse_tag(state->input.at);
    const size_t size = tag.header_bytes + (tag.is_literal ? tag.length : 0);
    if (size > state->input.bytes_left || tag.length > state->raw_bytes - state->done) return false;
    uint8_t *to = state->raw + state->done;
    if (tag.is_literal) {
        memcpy(to, state->input.at + tag.header_bytes, tag.length);
    } else {
        if (tag.offset == 0 || tag.offset > state->done) return false;
        for (size_t i = 0; i < tag.length; i++) to[i] = (to - tag.offset)[i];
    }
    advance(state, size, tag.length);
    return true;
}

bool ce_snappy_decompress(ce_reader input, uint8_t *raw, size_t raw_bytes) {
    if (input.bytes_left > raw_bytes - raw_bytes / 8 || raw_bytes > INT32_MAX / 2) {
        return decompress_with_library(input, raw, raw_bytes);
    }
    decoder state = {input, raw, raw_bytes, 0};
    if (!take_size(&state.input, raw_bytes)) return false;
    memset(raw + raw_bytes + ZEROS_AT, 0, MOVE_BYTES);
    while (state.input.bytes_left > 0) {
        bool single = state.input.bytes_left < BLOCK_BYTES || state.done < MOVE_BYTES;
        if (!single && !run_round(&state, &single)) return false;
        if (single && !run_one_tag(&state)) return false;
    }
    return state.done == raw_bytes;
}
#endif
