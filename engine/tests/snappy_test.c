/* Random streams of tags, which reach forms that no compressor writes, and damaged ones against the library. */
#include "parquet/snappy.h"

#include <snappy-c.h>

#include "tests/support/support.h"

enum { MAX_RAW_BYTES = 200000 };

typedef struct {
    uint8_t stored[2 * MAX_RAW_BYTES], raw[MAX_RAW_BYTES + 1024];
    size_t stored_bytes, raw_bytes;
} stream;

static void put(stream *out, uint64_t value, size_t bytes) {
    memcpy(out->stored + out->stored_bytes, &value, bytes);
    out->stored_bytes += bytes;
}

static void add_literal(stream *out, size_t length, uint64_t *seed) {
    const size_t extra = length > 60 || test_below(seed, 300) == 0 ? 1 + (length > 256) + test_below(seed, 3) : 0;
    put(out, extra ? (59 + extra) << 2 | (length - 1) << 8 : (length - 1) << 2, 1 + extra);
    for (size_t i = 0; i < length; i++) put(out, out->raw[out->raw_bytes++] = (uint8_t)test_random(seed), 1);
}

static void add_copy(stream *out, size_t length, size_t offset, uint64_t *seed) {
    if (length >= 4 && length < 12 && offset < 2048 && test_below(seed, 4)) {
        put(out, 1 | (length - 4) << 2 | offset >> 8 << 5 | (offset & 255) << 8, 2);
    } else {
        const bool wide = offset > UINT16_MAX || test_below(seed, 500) == 0;
        put(out, (wide ? 3 : 2) | (length - 1) << 2 | offset << 8, wide ? 5 : 3);
    }
    for (size_t i = 0; i < length; i++, out->raw_bytes++) out->raw[out->raw_bytes] = out->raw[out->raw_bytes - offset];
}

static void generate(stream *out, uint64_t *seed) {
    static const size_t reaches[] = {8, 20, 70, 3000, UINT16_MAX, MAX_RAW_BYTES}, lengths[] = {8, 18, 64};
    const size_t goal = 1 + test_below(seed, test_below(seed, 20) ? 6000 : MAX_RAW_BYTES);
    const size_t reach = reaches[test_below(seed, CE_COUNT(reaches))], longest = lengths[test_below(seed, 3)];
    const size_t literal_percent = test_below(seed, 50);
    out->raw_bytes = 0;
    out->stored_bytes = 3;
    while (out->raw_bytes < goal) {
        const size_t length = 1 + test_below(seed, longest);
        if (out->raw_bytes == 0 || test_below(seed, 100) < literal_percent) {
            add_literal(out, test_below(seed, 200) ? length : 10 * length, seed);
        } else {
            add_copy(out, length, 1 + test_below(seed, CE_MIN(reach, out->raw_bytes)), seed);
        }
    }
    for (size_t i = 0; i < 3; i++) out->stored[i] = (out->raw_bytes >> 7 * i & 127) | (i < 2) << 7;
}

/* Both buffers are as small as the decoder may assume, so that the sanitizer sees any access beyond them. */
static void assert_decodes(test_task *task, const stream *input, bool valid) {
    uint8_t *stored = ce_pool_alloc(task->data, input->stored_bytes, &task->err);
    uint8_t *raw = ce_pool_alloc(task->data, input->raw_bytes + CE_SNAPPY_SPARE_BYTES, &task->err);
    const ce_reader bytes = {memcpy(stored, input->stored, input->stored_bytes), input->stored_bytes};
    assert_int_equal(ce_snappy_decompress(bytes, raw, input->raw_bytes), valid);
    assert_true(!valid || memcmp(raw, input->raw, input->raw_bytes) == 0);
    const uint8_t *verbatim = ce_snappy_verbatim(bytes, input->raw_bytes);
    assert_true(!verbatim || (valid && memcmp(verbatim, input->raw, input->raw_bytes) == 0));
    ce_pool_free(stored);
    ce_pool_free(raw);
}

static void decodes_as_the_library_does(void **state) {
    (void)state;
    static stream input;
    test_task task;
    test_task_open(&task, SIZE_MAX);
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        generate(&input, &seed);
        assert_decodes(&task, &input, true);
        for (int damage = 0; damage < 4 && input.stored_bytes > 4; damage++) {
            const size_t at = 3 + test_below(&seed, input.stored_bytes - 3);
            input.stored[at] = test_below(&seed, 3) ? (uint8_t)test_random(&seed) : 0;
            if (test_below(&seed, 8) == 0) input.stored_bytes--;
            size_t filled = input.raw_bytes;
            const snappy_status status =
                snappy_uncompress((const char *)input.stored, input.stored_bytes, (char *)input.raw, &filled);
            assert_decodes(&task, &input, status == SNAPPY_OK);
        }
    }
    test_task_close(&task);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(decodes_as_the_library_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
