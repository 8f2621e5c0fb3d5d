/* The integer encodings at every width, written here bit by bit and read back in random pieces. */
#include "parquet/delta.h"
#include "tests/support/support.h"

enum { VALUE_COUNT = 20000 };

typedef struct {
    uint8_t bytes[16 * VALUE_COUNT];
    size_t bits;
} writer;

static void put_bits(writer *out, uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++, out->bits++) out->bytes[out->bits / 8] |= (value >> i & 1) << out->bits % 8;
}

static void put_varint(writer *out, uint64_t value) {
    for (; value >= 128; value >>= 7) put_bits(out, value | 128, 8);
    put_bits(out, value, 8);
}

static void put_zigzag(writer *out, uint64_t value) { put_varint(out, value << 1 ^ -(value >> 63)); }

static uint64_t random_bits(uint64_t *seed, unsigned width) { return width ? test_random(seed) >> (64 - width) : 0; }

static ce_reader write_runs(writer *out, unsigned width, uint32_t *values, uint64_t *seed) {
    *out = (writer){0};
    for (size_t done = 0; done < VALUE_COUNT;) {
        const bool packed = test_below(seed, 2);
        const size_t count = packed ? 8 * test_below(seed, 64) : test_below(seed, test_below(seed, 9) ? 30 : 5000);
        const uint32_t repeated = (uint32_t)random_bits(seed, width);
        put_varint(out, packed ? count / 4 + 1 : 2 * count);
        if (!packed) put_bits(out, repeated, ce_round_up(width, 8));
        for (size_t i = 0; i < count; i++, done++) {
            const uint32_t value = packed ? (uint32_t)random_bits(seed, width) : repeated;
            if (packed) put_bits(out, value, width);
            if (done < VALUE_COUNT) values[done] = value;
        }
    }
    return (ce_reader){out->bytes, out->bits / 8};
}

static size_t random_span(uint64_t *seed, size_t done) {
    const size_t span = 1 + test_below(seed, test_below(seed, 2) ? 20 : CE_BATCH_ROWS);
    return CE_MIN(span, VALUE_COUNT - done);
}

static void runs_yield_the_picked_values(void **state) {
    (void)state;
    static writer encoded;
    static uint32_t values[VALUE_COUNT], picked[CE_BATCH_ROWS + CE_SLACK_BYTES];
    ce_error err = {0};
    uint64_t seed = 1;
    for (unsigned width = 0; width <= 32; width++) {
        ce_rle rle;
        ce_rle_open(&rle, write_runs(&encoded, width, values, &seed), width);
        for (size_t done = 0; done < VALUE_COUNT;) {
            uint16_t positions[CE_BATCH_ROWS];
            const size_t one_in = 1 + test_below(&seed, 12);
            ce_pq_picks picks = {random_span(&seed, done), one_in > 1 ? positions : NULL, 0};
            for (size_t i = 0; i < picks.span; i++) {
                if (test_below(&seed, one_in) == 0) positions[picks.count++] = (uint16_t)i;
            }
            CHECK_OK(ce_rle_read(&rle, picks, picked, &err), &err);
            for (size_t i = 0; i < picks.count; i++) assert_int_equal(picked[i], values[done + positions[i]]);
            done += picks.span;
        }
    }
}

static void levels_become_a_bitmap(void **state) {
    (void)state;
    static writer encoded;
    static uint32_t values[VALUE_COUNT];
    ce_error err = {0};
    for (uint64_t round = 0, seed = 1; round < 30; round++) {
        ce_rle rle;
        ce_rle_open(&rle, write_runs(&encoded, 1, values, &seed), 1);
        for (size_t done = 0, span, ones; done < VALUE_COUNT; done += span) {
            uint64_t bits[CE_BATCH_ROWS / 64];
            span = random_span(&seed, done);
            CHECK_OK(ce_rle_read_bits(&rle, span, bits, &ones, &err), &err);
            for (size_t i = 0; i < span; i++) assert_int_equal(ones == span || ce_bit(bits, i), values[done + i]);
            assert_true(ones == span || ones == ce_bits_count(bits, span));
        }
    }
}

static ce_reader write_deltas(writer *out, uint64_t *values, uint64_t *seed) {
    enum { MINIBLOCKS = 4, MINIBLOCK_VALUES = 32 };
    *out = (writer){0};
    put_varint(out, MINIBLOCKS * MINIBLOCK_VALUES);
    put_varint(out, MINIBLOCKS);
    put_varint(out, VALUE_COUNT);
    put_zigzag(out, values[0] = test_random(seed));
    for (size_t done = 1; done < VALUE_COUNT;) {
        const uint64_t min_delta = test_random(seed);
        unsigned widths[MINIBLOCKS];
        put_zigzag(out, min_delta);
        for (size_t i = 0; i < MINIBLOCKS; i++) put_bits(out, widths[i] = (unsigned)test_below(seed, 65), 8);
        for (size_t i = 0; i < MINIBLOCKS && done < VALUE_COUNT; i++) {
            for (size_t k = 0; k < MINIBLOCK_VALUES; k++, done++) {
                const uint64_t delta = random_bits(seed, widths[i]);
                put_bits(out, delta, widths[i]);
                if (done < VALUE_COUNT) values[done] = values[done - 1] + min_delta + delta;
            }
        }
    }
    return (ce_reader){out->bytes, out->bits / 8 + 3};
}

static void deltas_wrap_and_end_where_they_should(void **state) {
    (void)state;
    static writer encoded;
    static uint64_t values[VALUE_COUNT], decoded[CE_BATCH_ROWS];
    ce_error err = {0};
    for (uint64_t round = 0, seed = 1; round < 10; round++) {
        const unsigned width = round % 2 ? 4 : 8;
        ce_delta delta;
        ce_reader rest;
        CHECK_OK(ce_delta_open(&delta, write_deltas(&encoded, values, &seed), &err), &err);
        CHECK_OK(ce_delta_rest(&delta, &rest, &err), &err);
        assert_int_equal(rest.bytes_left, 3);
        for (size_t done = 0, span; done < VALUE_COUNT; done += span) {
            span = random_span(&seed, done);
            CHECK_OK(ce_delta_read(&delta, span, width, decoded, &err), &err);
            for (size_t i = 0; i < span; i++)
                assert_memory_equal((uint8_t *)decoded + i * width, &values[done + i], width);
        }
        assert_int_equal(ce_delta_read(&delta, 1, width, decoded, &err), CE_FAILED);
        ce_error_reset(&err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_yield_the_picked_values),
                                       cmocka_unit_test(levels_become_a_bitmap),
                                       cmocka_unit_test(deltas_wrap_and_end_where_they_should)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
