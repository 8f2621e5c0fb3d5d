#include <libdeflate.h>

#include "store/block.h"
#include "store/splitter.h"
#include "tests/support/support.h"

static test_bytes encode(test_task *task, const ce_table *table, bool compress, uint64_t seed) {
    ce_block_writer writer = {.scratch = {.pool = task->data}, .compress = compress};
    ce_op *source = test_source(task, table, seed);
    test_bytes blocks = {.seed = seed};
    for (const ce_batch *batch = NULL;;) {
        CHECK_OK(ce_op_next_dense(source, &batch, &task->err), &task->err);
        if (!batch) return blocks;
        ce_chunk chunk;
        CHECK_OK(ce_block_write(&writer, batch, &chunk, &task->err), &task->err);
        test_bytes_append(task, &blocks, &chunk);
    }
}

static ce_status decode(test_task *task, test_bytes blocks, ce_table **out) {
    ce_block_reader reader = {.stream = {.pool = task->data, .read = test_bytes_read, .source = &blocks},
                              .schema = test_all_types(),
                              .scratch = {.pool = task->data}};
    CE_TRY(ce_table_open(task->data, test_all_types(), out, &task->err));
    for (const ce_batch *batch = NULL;;) {
        CE_TRY(ce_block_read(&reader, &batch, &task->err));
        if (!batch) return CE_OK;
        CE_TRY(ce_table_append(*out, batch, &task->err));
    }
}

static void blocks_round_trip(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 40; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_table *table = test_mixed_table(&task, test_below(&seed, 9000), &seed), *copy = NULL;
        CHECK_OK(decode(&task, encode(&task, table, round % 2, round), &copy), &task.err);
        test_assert_same_rows(copy, table, true);
        test_task_close(&task);
    }
}

static void damaged_blocks_are_refused(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 600; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_table *copy = NULL;
        test_bytes blocks = encode(&task, test_mixed_table(&task, 40, &seed), round % 2, round);
        ce_block_header header;
        memcpy(&header, blocks.bytes, sizeof header);
        const size_t size = sizeof header + header.stored_bytes;
        if (round % 3 == 0) {
            blocks.size = 1 + test_below(&seed, size - 1);
        } else {
            blocks.bytes[test_below(&seed, size)] ^= (uint8_t)(1 + test_below(&seed, 255));
        }
        const bool forged = round % 3 == 1; /* Past the checksum, any outcome but a crash will do. */
        if (forged) ce_store32(blocks.bytes, libdeflate_crc32(0, blocks.bytes + 4, size - 4));
        const ce_status status = decode(&task, blocks, &copy);
        assert_true(status == CE_FAILED || forged);
        if (status == CE_FAILED) assert_string_equal(task.err.condition, CE_ERROR_CORRUPT);
        assert_true(ce_pool_peak_bytes(task.data) < 16 * CE_MIB);
        test_task_close(&task);
    }
}

static uint32_t partition_of(size_t row, uint32_t count) { return (uint32_t)(ce_hash64(row) % count); }

static void check_partition(test_task *task, ce_store *store, const ce_table *table, uint32_t partition, uint32_t count,
                            bool spill_midway) {
    ce_error *err = &task->err;
    const ce_batch *all = ce_table_view(table);
    ce_store_reader *reader;
    CHECK_OK(ce_store_read(store, partition, &reader, err), err);
    size_t row = 0, seen = 0;
    for (const ce_batch *batch = NULL;;) {
        CHECK_OK(ce_store_next(reader, &batch, err), err);
        if (!batch) break;
        if (spill_midway) CHECK_OK(ce_store_spill(store, err), err);
        for (size_t i = 0; i < batch->rows; i++, row++, seen++) {
            while (partition_of(row, count) != partition) row++;
            assert_true(row < all->rows);
            for (size_t c = 0; c < all->column_count; c++) {
                assert_int_equal(test_compare_values(&batch->columns[c], i, &all->columns[c], row), 0);
            }
        }
    }
    for (; row < all->rows; row++) assert_int_not_equal(partition_of(row, count), partition);
    assert_int_equal(ce_store_rows(store, partition), seen);
    ce_store_reader_close(reader);
}

static size_t ciphered_bytes;

static ce_status toy_cipher(void *context, uint64_t file_number, uint64_t offset, void *bytes, size_t size) {
    (void)context;
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] ^= (uint8_t)ce_hash_combine(file_number, offset + i);
    ciphered_bytes += size;
    return CE_OK;
}

static void partitions_keep_their_rows_in_order_whenever_they_spill(void **state) {
    (void)state;
    static const uint32_t counts[] = {1, 7, 300};
    for (uint64_t round = 0, seed = 3; round < 9; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_error *err = &task.err;
        task.host.cipher = toy_cipher;
        ciphered_bytes = 0;
        const uint32_t count = counts[round % 3];
        const enum { NEVER, WHILE_WRITING, WHILE_READING } spill = round / 3;
        const ce_table *table = test_mixed_table(&task, 30000, &seed);
        int64_t spilled_bytes = 0;
        ce_store *store;
        ce_splitter *splitter;
        CHECK_OK(ce_store_open(task.pipeline.pool, &task.host, test_all_types(), &spilled_bytes, &store, err), err);
        CHECK_OK(ce_splitter_open(task.pipeline.pool, store, test_all_types(), count, &splitter, err), err);
        ce_op *source = test_source(&task, table, round);
        for (size_t row = 0; row < 30000;) {
            const ce_batch *batch;
            uint32_t partitions[CE_BATCH_ROWS];
            CHECK_OK(ce_op_next_dense(source, &batch, err), err);
            for (size_t i = 0; i < batch->rows; i++) partitions[i] = partition_of(row++, count);
            CHECK_OK(ce_splitter_add(splitter, batch, partitions, err), err);
            if (spill == WHILE_WRITING && row > 25000) CHECK_OK(ce_store_spill(store, err), err);
        }
        CHECK_OK(ce_splitter_finish(splitter, err), err);
        for (uint32_t p = 0; p < count; p++) check_partition(&task, store, table, p, count, spill == WHILE_READING);
        assert_int_equal(spilled_bytes > 0, spill != NEVER);
        assert_true(ciphered_bytes >= (size_t)spilled_bytes);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_round_trip),
        cmocka_unit_test(damaged_blocks_are_refused),
        cmocka_unit_test(partitions_keep_their_rows_in_order_whenever_they_spill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
