#include "tests/support/support.h"
#include "vector/key_hash.h"
#include "vector/murmur3.h"
#include "vector/unsafe_row.h"

static void bitmaps_agree_with_their_flags(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        uint8_t flags[1024] = {0};
        uint64_t bits[16], appended[32];
        uint16_t selection[1024];
        const size_t count = test_below(&seed, 900), percent = test_below(&seed, 101), at = test_below(&seed, 200);
        for (size_t i = 0; i < CE_COUNT(flags); i++) flags[i] = test_below(&seed, 100) < percent;
        ce_bits_from_flags(flags, count, bits);
        ce_bits_append(appended, 0, NULL, at);
        ce_bits_append(appended, at, bits, count);
        const size_t selected = ce_bits_to_selection(bits, count, selection);
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(ce_bit(appended, at + i), flags[i]);
            if (flags[i]) assert_int_equal(selection[found++], i);
        }
        assert_int_equal(selected, found);
        assert_int_equal(ce_bits_count(appended, at + count), at + found);
    }
}

static void every_encoding_reads_back_as_the_same_rows(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 20; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        const ce_table *table = test_mixed_table(&task, test_below(&seed, 6000), &seed);
        test_assert_same_rows(test_collect(&task, test_source(&task, table, round)), table, true);
        test_task_close(&task);
    }
}

static void unsafe_rows_round_trip(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 3; round < 20; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_error *err = &task.err;
        ce_arena arena = {.pool = task.data};
        const ce_table *table = test_mixed_table(&task, test_below(&seed, 6000), &seed);
        ce_op *source = test_source(&task, table, round);
        test_bytes records = {.seed = round};
        for (const ce_batch *batch = NULL;;) {
            CHECK_OK(ce_op_next_dense(source, &batch, err), err);
            if (!batch) break;
            ce_chunk chunk;
            CHECK_OK(ce_unsafe_rows_write(batch, &arena, &chunk, err), err);
            assert_int_equal(chunk.size_bytes, ce_unsafe_rows_bytes(batch) + 8 * batch->rows);
            test_bytes_append(&task, &records, &chunk);
        }
        ce_stream stream = {.pool = task.data, .read = test_bytes_read, .source = &records};
        ce_table *copy;
        CHECK_OK(ce_table_open(task.data, test_all_types(), &copy, err), err);
        for (ce_batch batch = {.rows = 1}; batch.rows > 0; ce_arena_reset(&arena)) {
            CHECK_OK(ce_unsafe_rows_read(&stream, test_all_types(), &arena, &batch, err), err);
            CHECK_OK(ce_table_append(copy, &batch, err), err);
        }
        test_assert_same_rows(copy, table, true);
        test_task_close(&task);
    }
}

static void hashes_ignore_encoding_and_width(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 4; round < 10; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_error *err = &task.err;
        ce_arena arena = {.pool = task.data};
        const ce_table *table = test_mixed_table(&task, CE_BATCH_ROWS, &seed);
        uint64_t expected_hashes[CE_BATCH_ROWS], hashes[CE_BATCH_ROWS];
        uint32_t expected_partitions[CE_BATCH_ROWS], partitions[CE_BATCH_ROWS];
        CHECK_OK(ce_hash_keys(ce_table_view(table), round, &arena, expected_hashes, err), err);
        CHECK_OK(ce_spark_partitions(ce_table_view(table), 200, &arena, expected_partitions, err), err);
        ce_op *source = test_source(&task, table, round);
        for (size_t row = 0; row < CE_BATCH_ROWS;) {
            const ce_batch *batch;
            CHECK_OK(ce_op_next_dense(source, &batch, err), err);
            CHECK_OK(ce_hash_keys(batch, round, &arena, hashes + row, err), err);
            CHECK_OK(ce_spark_partitions(batch, 200, &arena, partitions + row, err), err);
            row += batch->rows;
        }
        assert_memory_equal(hashes, expected_hashes, sizeof hashes);
        assert_memory_equal(partitions, expected_partitions, sizeof partitions);
        test_task_close(&task);
    }
}

static void partitions_are_the_hash_modulo_their_count(void **state) {
    (void)state;
    static const int32_t counts[] = {1, 2, 3, 49, 200, 4096, 999983, 1 << 24};
    test_task task;
    test_task_open(&task, SIZE_MAX);
    ce_arena arena = {.pool = task.data};
    uint64_t seed = 5;
    const ce_schema schema = {1, ce_type_of(CE_LONG)};
    const ce_batch *keys = ce_table_view(test_random_table(&task, schema, &(test_shape){0}, CE_BATCH_ROWS, &seed));
    for (size_t n = 0; n < CE_COUNT(counts); n++) {
        uint32_t partitions[CE_BATCH_ROWS];
        CHECK_OK(ce_spark_partitions(keys, (uint32_t)counts[n], &arena, partitions, &task.err), &task.err);
        for (size_t i = 0; i < keys->rows; i++) {
            const int32_t hash = (int32_t)ce_murmur3_long(((const uint64_t *)keys->columns[0].values)[i], 42);
            assert_int_equal(partitions[i], (hash % counts[n] + counts[n]) % counts[n]);
        }
    }
    test_task_close(&task);
}

static void a_key_filter_passes_its_keys_and_few_others(void **state) {
    (void)state;
    static const size_t ranges[] = {200000, (size_t)1 << 50};
    for (uint64_t round = 0, seed = 6; round < CE_COUNT(ranges); round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        const ce_schema schema = {1, ce_type_of(CE_LONG)};
        const test_shape shape = {.distinct = ranges[round]};
        const ce_vector *keys = ce_table_view(test_random_table(&task, schema, &shape, 2000, &seed))->columns;
        const ce_vector *others = ce_table_view(test_random_table(&task, schema, &shape, 2000, &seed))->columns;
        ce_key_filter filter;
        CHECK_OK(ce_key_filter_build(task.data, keys, 2000, true, &filter, &task.err), &task.err);
        assert_non_null(round == 0 ? filter.bitmap : filter.bloom);
        uint8_t passes[2000];
        ce_key_filter_test(&filter, keys->values, 8, 2000, passes);
        assert_null(memchr(passes, 0, sizeof passes));
        ce_key_filter_test(&filter, others->values, 8, 2000, passes);
        size_t passed = 0;
        for (size_t i = 0; i < CE_COUNT(passes); i++) passed += passes[i];
        assert_true(passed < 60);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bitmaps_agree_with_their_flags),
        cmocka_unit_test(every_encoding_reads_back_as_the_same_rows),
        cmocka_unit_test(unsafe_rows_round_trip),
        cmocka_unit_test(hashes_ignore_encoding_and_width),
        cmocka_unit_test(partitions_are_the_hash_modulo_their_count),
        cmocka_unit_test(a_key_filter_passes_its_keys_and_few_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
