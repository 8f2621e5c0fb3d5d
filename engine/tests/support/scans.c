#include "tests/support/scans.h"

#include "expr/bind.h"
#include "functions/scalars.h"

static ce_reader served;

static ce_status open_file(void *context, int node_id, int file_index, uint64_t *size_bytes) {
    (void)context, (void)node_id, (void)file_index;
    *size_bytes = served.bytes_left;
    return CE_OK;
}

static ce_status read_file(void *context, int node_id, int file_index, uint64_t offset, void *buffer, size_t size,
                           size_t *filled) {
    (void)context, (void)node_id, (void)file_index;
    assert_true(offset + size <= served.bytes_left);
    memcpy(buffer, served.at + offset, *filled = size);
    return CE_OK;
}

ce_op *test_scan(test_task *task, ce_reader file, ce_schema schema, ce_pq_options options, ce_expr *const *predicates,
                 size_t predicate_count) {
    static const ce_scan_file whole = {.split = {.name = "the file", .length = INT64_MAX}};
    const ce_scan_spec spec = {schema, options, &whole, 1, predicates, predicate_count};
    served = file;
    task->host.open_file = open_file;
    task->host.read_file = read_file;
    ce_op *scan;
    CHECK_OK(ce_scan_open(&task->pipeline, &spec, &scan, &task->err), &task->err);
    return scan;
}

ce_status test_drain(test_task *task, ce_op *scan, ce_table **out) {
    CHECK_OK(ce_table_open(task->data, scan->schema, out, &task->err), &task->err);
    for (const ce_batch *batch;;) {
        CE_TRY(ce_op_next_dense(scan, &batch, &task->err));
        if (!batch) return CE_OK;
        assert_in_range(batch->rows, 1, CE_BATCH_ROWS);
        CHECK_OK(ce_table_append(*out, batch, &task->err), &task->err);
    }
}

ce_expr *test_predicate(test_task *task, const char *name, ce_expr *first, ce_expr *second) {
    ce_expr **args = ce_pool_alloc(task->data, 2 * sizeof *args, &task->err), *result;
    args[0] = first;
    args[1] = second;
    const ce_call_site site = {.type = ce_type_of(CE_BOOLEAN), .args = args, .arg_count = second ? 2 : 1};
    const ce_function *function;
    CHECK_OK(ce_find_function(name, &site, &function, &task->err), &task->err);
    CHECK_OK(ce_bind_call(task->data, function, &site, &result, &task->err), &task->err);
    return result;
}

void test_damage_byte(uint8_t *bytes, size_t size, uint64_t *seed) {
    uint8_t *at = bytes + test_below(seed, size);
    const uint8_t choices[] = {0, 0x7F, 0xFF, *at + 1, *at ^ 1 << test_below(seed, 8), (uint8_t)test_random(seed)};
    *at = choices[test_below(seed, CE_COUNT(choices))];
}
