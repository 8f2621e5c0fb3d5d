/* Scans of lists within structs within lists, from files whose pages end anywhere, even within a row:
 *
 *   optional int32 mark;
 *   optional group a (LIST) { repeated group list { optional group element {
 *       optional binary text;
 *       optional group numbers (LIST) { repeated int32 number; } } } } */
#include "expr/bind.h"
#include "tests/support/scans.h"
#include "vector/nested.h"

enum { MAX_ROWS = 6000, MAX_ENTRIES = 1 << 18, MAX_FILE_BYTES = 8 << 20 };
enum { MARK, TEXT, NUMBER, LEAF_COUNT };

static const ce_type number_type = {.kind = CE_INT};
static const ce_type field_types[] = {{.kind = CE_STRING},
                                      {.kind = CE_ARRAY, .child_count = 1, .children = &number_type}};
static const ce_type element_type = {.kind = CE_STRUCT, .child_count = 2, .children = field_types};
static const ce_type column_types[] = {{.kind = CE_INT},
                                       {.kind = CE_ARRAY, .child_count = 1, .children = &element_type}};

typedef struct {
    uint8_t levels[2]; /* Repetition and definition. */
    uint8_t value;     /* A number, or the length and the letter of a text. */
} entry;

static struct {
    entry entries[MAX_ENTRIES];
    size_t count;
    size_t start, end, index_end; /* In the file. The offset index follows the pages. */
} leaves[LEAF_COUNT];
static const uint8_t max_definitions[LEAF_COUNT] = {1, 4, 5};

/* Each row is known by a digest of its nulls, lengths and values. */
static uint64_t digests[MAX_ROWS];
enum { NULL_TOKEN = 1 << 30 };
static void fold(uint64_t *digest, uint64_t token) { *digest = *digest * 1000003 + token + 1; }

static void add(size_t leaf, uint8_t repetition, uint8_t definition, uint8_t value) {
    assert_true(leaves[leaf].count < MAX_ENTRIES);
    leaves[leaf].entries[leaves[leaf].count++] = (entry){{repetition, definition}, value};
}

/* Returns a list's length, and the level of the entry that stands for it if that is 0. */
static size_t draw_list(size_t longest, uint8_t *definition, uint64_t *digest, uint64_t *seed) {
    const bool is_null = test_below(seed, 6) == 0;
    const size_t length = is_null ? 0 : test_below(seed, test_below(seed, 3000) == 0 ? longest : 4);
    fold(digest, is_null ? NULL_TOKEN : length);
    *definition -= is_null;
    return length;
}

static void draw_element(uint8_t repetition, size_t longest, uint64_t *digest, uint64_t *seed) {
    const size_t nulls = test_below(seed, 8);
    const uint8_t letter = (uint8_t)test_below(seed, 30);
    fold(digest, nulls <= 1 ? NULL_TOKEN + nulls : letter * 256U + letter);
    add(TEXT, repetition, (uint8_t)CE_MIN(2 + nulls, 4U), letter);
    uint8_t definition = nulls == 0 ? 2 : 4;
    const size_t length = nulls == 0 ? 0 : draw_list(longest, &definition, digest, seed);
    if (length == 0) add(NUMBER, repetition, definition, 0);
    for (size_t i = 0; i < length; i++) {
        const uint8_t number = (uint8_t)test_random(seed);
        fold(digest, number);
        add(NUMBER, i ? 2 : repetition, 5, number);
    }
}

static void draw_rows(size_t rows, size_t longest, size_t marked_one_in, uint64_t *seed) {
    for (size_t leaf = 0; leaf < LEAF_COUNT; leaf++) leaves[leaf].count = 0;
    for (size_t row = 0; row < rows; row++) {
        add(MARK, 0, test_below(seed, marked_one_in) == 0, 0);
        uint8_t definition = 1;
        digests[row] = 0;
        const size_t length = draw_list(longest, &definition, &digests[row], seed);
        for (size_t leaf = TEXT; length == 0 && leaf <= NUMBER; leaf++) add(leaf, 0, definition, 0);
        for (size_t i = 0; i < length; i++) draw_element(i > 0, longest, &digests[row], seed);
    }
}

static uint64_t digest_of(const ce_vector *vector, size_t row, uint64_t digest) {
    const size_t slot = ce_vector_slot(vector, row);
    if (!ce_vector_valid(vector, row)) {
        fold(&digest, NULL_TOKEN + (vector->type->kind == CE_STRING));
    } else if (vector->type->kind == CE_STRUCT) {
        digest = digest_of(&vector->children[1], row, digest_of(&vector->children[0], row, digest));
    } else if (vector->type->kind == CE_ARRAY) {
        const ce_span span = ((const ce_span *)vector->values)[row];
        fold(&digest, span.count);
        for (size_t i = 0; i < span.count; i++) digest = digest_of(vector->children, span.start + i, digest);
    } else if (vector->type->kind == CE_STRING) {
        const ce_string *text = (const ce_string *)vector->values + slot;
        fold(&digest, text->size * 256U + (text->size ? ce_string_data(text)[text->size - 1] : 0));
    } else {
        fold(&digest, ((const uint32_t *)vector->values)[slot]);
    }
    return digest;
}

typedef struct {
    uint8_t bytes[MAX_FILE_BYTES];
    size_t size;
} output;
static output file, page, locations;

static void put(output *out, const void *bytes, size_t size) {
    assert_true(out->size + size <= MAX_FILE_BYTES);
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}
static void put_byte(output *out, size_t byte) { put(out, &(uint8_t){(uint8_t)byte}, 1); }
static void put_int32(output *out, size_t value) { put(out, &(uint32_t){(uint32_t)value}, 4); }
static void put_varint(output *out, size_t value) {
    for (; value >= 128; value >>= 7) put_byte(out, value | 128);
    put_byte(out, value);
}

/* Thrift's compact protocol, with each field's id spelled in full. */
enum { STOP = 0, INTEGER = 6, BYTES = 8, LIST = 9, STRUCT = 12 };
static void put_field(output *out, size_t id, size_t type) {
    put_byte(out, type);
    put_varint(out, 2 * id);
}
static void put_number(output *out, size_t id, size_t value) {
    put_field(out, id, INTEGER);
    put_varint(out, 2 * value);
}
static void put_list(size_t id, size_t count) {
    put_field(&file, id, LIST);
    put_byte(&file, 0xF0 | STRUCT);
    put_varint(&file, count);
}

/* Returns their size. */
static size_t put_levels(const entry *entries, size_t count, size_t which, bool sized) {
    const size_t start = page.size;
    if (sized) put_int32(&page, 0);
    for (size_t i = 0, run; i < count; i += run) {
        for (run = 1; i + run < count && entries[i + run].levels[which] == entries[i].levels[which];) run++;
        put_varint(&page, 2 * run);
        put_byte(&page, entries[i].levels[which]);
    }
    if (sized) ce_store32(page.bytes + start, (uint32_t)(page.size - start - 4));
    return page.size - start;
}

static void put_page(size_t leaf, const entry *entries, size_t count, bool version_1) {
    page.size = 0;
    const size_t repetition_bytes = leaf == MARK ? 0 : put_levels(entries, count, 0, version_1);
    const size_t definition_bytes = put_levels(entries, count, 1, version_1);
    for (const entry *at = entries; at < entries + count; at++) {
        if (at->levels[1] < max_definitions[leaf]) continue;
        put_int32(&page, at->value);
        for (size_t i = 0; leaf == TEXT && i < at->value; i++) put_byte(&page, at->value);
    }
    put_number(&file, 1, version_1 ? CE_PQ_DATA_PAGE : CE_PQ_DATA_PAGE_V2);
    put_number(&file, 2, page.size);
    put_number(&file, 3, page.size);
    put_field(&file, version_1 ? 5 : 8, STRUCT);
    put_number(&file, 1, count);
    if (!version_1) put_number(&file, 5, definition_bytes);
    if (!version_1) put_number(&file, 6, repetition_bytes);
    put(&file, (uint8_t[]){STOP, STOP}, 2);
    put(&file, page.bytes, page.size);
}

/* With an offset index, pages must end where rows do. */
static void put_chunk(size_t leaf, size_t most_entries, bool indexed, uint64_t *seed) {
    const entry *entries = leaves[leaf].entries;
    const size_t count = leaves[leaf].count;
    size_t page_count = 0;
    leaves[leaf].start = file.size;
    locations.size = 0;
    for (size_t first = 0, end, row = 0; first < count; first = end, page_count++) {
        end = first + 1 + test_below(seed, CE_MIN(most_entries, count - first));
        while (indexed && end < count && entries[end].levels[0] > 0) end++;
        put_number(&locations, 1, file.size);
        put_number(&locations, 3, row);
        put_byte(&locations, STOP);
        put_page(leaf, entries + first, end - first, test_below(seed, 2));
        for (size_t i = first; i < end; i++) row += entries[i].levels[0] == 0;
    }
    leaves[leaf].end = file.size;
    if (indexed) {
        put_list(1, page_count);
        put(&file, locations.bytes, locations.size);
        put_byte(&file, STOP);
    }
    leaves[leaf].index_end = file.size;
}

static void put_schema(void) {
    static const struct {
        const char *name;
        ce_pq_repetition repetition;
        size_t children;
        ce_pq_physical physical;
        bool is_list;
    } fields[] = {{"root", CE_PQ_REQUIRED, .children = 2},
                  {"mark", CE_PQ_OPTIONAL, .physical = CE_PQ_INT32},
                  {"a", CE_PQ_OPTIONAL, .children = 1, .is_list = true},
                  {"list", CE_PQ_REPEATED, .children = 1},
                  {"element", CE_PQ_OPTIONAL, .children = 2},
                  {"text", CE_PQ_OPTIONAL, .physical = CE_PQ_BYTE_ARRAY},
                  {"numbers", CE_PQ_OPTIONAL, .children = 1, .is_list = true},
                  {"number", CE_PQ_REPEATED, .physical = CE_PQ_INT32}};
    put_list(2, CE_COUNT(fields));
    for (size_t i = 0; i < CE_COUNT(fields); i++) {
        put_number(&file, fields[i].children ? 5 : 1, fields[i].children ? fields[i].children : fields[i].physical);
        put_number(&file, 3, fields[i].repetition);
        put_field(&file, 4, BYTES);
        put_varint(&file, strlen(fields[i].name));
        put(&file, fields[i].name, strlen(fields[i].name));
        if (fields[i].is_list) put_number(&file, 6, 3);
        put_byte(&file, STOP);
    }
}

static void write_file(size_t most_entries, bool indexed, uint64_t *seed) {
    file.size = 0;
    put(&file, "PAR1", 4);
    for (size_t leaf = 0; leaf < LEAF_COUNT; leaf++) put_chunk(leaf, most_entries, indexed, seed);
    const size_t footer_start = file.size;
    put_schema();
    put_list(4, 1);
    put_number(&file, 3, leaves[MARK].count);
    put_list(1, LEAF_COUNT);
    for (size_t leaf = 0; leaf < LEAF_COUNT; leaf++) {
        put_number(&file, 4, leaves[leaf].end);
        put_number(&file, 5, leaves[leaf].index_end - leaves[leaf].end);
        put_field(&file, 3, STRUCT);
        put_number(&file, 5, leaves[leaf].count);
        put_number(&file, 7, leaves[leaf].end - leaves[leaf].start);
        put_number(&file, 9, leaves[leaf].start);
        put(&file, (uint8_t[]){STOP, STOP}, 2);
    }
    put(&file, (uint8_t[]){STOP, STOP}, 2);
    put_int32(&file, file.size - footer_start);
    put(&file, "PAR1", 4);
}

static ce_pq_wanted want(const char *name, const ce_type *type, const ce_pq_wanted *children) {
    return (ce_pq_wanted){.name = name, .type_name = "", .fallback = ce_nulls(type), .children = children};
}

static ce_op *open_scan(test_task *task, bool only_marked) {
    static ce_pq_wanted number, fields[2], element, columns[2];
    number = want(NULL, &number_type, NULL);
    fields[0] = want("text", &field_types[0], NULL);
    fields[1] = want("numbers", &field_types[1], &number);
    element = want(NULL, &element_type, fields);
    columns[0] = want("mark", &column_types[0], NULL);
    columns[1] = want("a", &column_types[1], &element);
    ce_expr *mark;
    test_task_open(task, 64 * CE_MIB);
    CHECK_OK(ce_bind_column(task->data, 0, &column_types[0], &mark, &task->err), &task->err);
    ce_expr *marked = test_predicate(task, "is_not_null", mark, NULL);
    return test_scan(task, (ce_reader){file.bytes, file.size}, (ce_schema){2, column_types},
                     (ce_pq_options){.columns = columns, .column_count = 2}, &marked, only_marked);
}

static size_t next_wanted(size_t row, bool only_marked) {
    while (only_marked && row < leaves[MARK].count && leaves[MARK].entries[row].levels[1] == 0) row++;
    return row;
}

static void check_rows(bool only_marked) {
    test_task task;
    ce_op *scan = open_scan(&task, only_marked);
    size_t row = next_wanted(0, only_marked);
    for (const ce_batch *batch;;) {
        CHECK_OK(ce_op_next_open(scan, &batch, &task.err), &task.err);
        if (!batch) break;
        for (size_t i = 0; i < batch->rows; i++, row = next_wanted(row + 1, only_marked)) {
            assert_true(row < leaves[MARK].count);
            assert_int_equal(digest_of(&batch->columns[1], i, 0), digests[row]);
        }
    }
    assert_int_equal(row, leaves[MARK].count);
    test_task_close(&task);
}

static void rows_come_back_wherever_pages_end(void **state) {
    (void)state;
    static const size_t page_entries[] = {3, 200, 6000, MAX_ENTRIES}, marked_one_in[] = {2, 20, 900};
    for (uint64_t round = 0; round < 24; round++) {
        uint64_t seed = round;
        draw_rows(round % 4 ? MAX_ROWS : 500, 10000, marked_one_in[round % 3], &seed);
        write_file(page_entries[round % 4], round >= 12, &seed);
        check_rows(false);
        check_rows(true);
    }
}

static void damaged_levels_give_rows_or_an_error(void **state) {
    (void)state;
    size_t level_errors = 0;
    for (uint64_t round = 0; round < 4000; round++) {
        uint64_t seed = round;
        draw_rows(30, 4, 2, &seed);
        write_file(60, round % 4 < 2, &seed);
        for (size_t left = 1 + test_below(&seed, 3); left > 0; left--) test_damage_byte(file.bytes, file.size, &seed);
        test_task task;
        ce_table *rows;
        if (test_drain(&task, open_scan(&task, round % 2), &rows) != CE_OK) {
            const bool is_corrupt = strcmp(task.err.condition, CE_ERROR_CORRUPT) == 0;
            assert_true(is_corrupt || strcmp(task.err.condition, CE_ERROR_TYPE_MISMATCH) == 0);
            level_errors += strstr(task.err.params[0].value, "level") != NULL;
        }
        assert_true(ce_pool_peak_bytes(task.pipeline.pool) < 4 * CE_MIB);
        test_task_close(&task);
    }
    assert_true(level_errors > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_come_back_wherever_pages_end),
                                       cmocka_unit_test(damaged_levels_give_rows_or_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
