/* generate.c: a row for each element of a list. A projection below computes the lists, so their errors, bridged calls
 * and pruning need nothing here. */
#include "ops/streaming.h"
#include "vector/lists.h"

typedef struct {
    ce_op op;
    ce_op *input;
    bool numbered, outer;
    size_t carried_count;
    bool *used; /* Of the operator's own columns. */

    ce_arena held;     /* What follows, for one batch of the input. */
    ce_batch carried;  /* Dense and packed, so that repeating a row copies only views. */
    ce_vector list;    /* Open, or flat counts. */
    size_t *row_bytes; /* About how large each of a row's results is. */
    size_t row, done;  /* The next row, and how many of its results have been returned. */
    ce_vector *columns;
    ce_batch batch;
} generate_op;

/* For each result, its row of the input and its element. */
typedef struct {
    uint32_t *rows, *positions;
    size_t count;
} pairs;

static size_t first_child_column(const generate_op *generate) { return generate->carried_count + generate->numbered; }

static size_t bytes_at(const ce_vector *strings, size_t row) {
    return ce_vector_valid(strings, row) ? ((const ce_string *)strings->values)[ce_vector_slot(strings, row)].size : 0;
}

/* About what one value adds to a row, beyond its slot. */
static size_t mean_bytes(const ce_vector *vector, size_t rows) {
    if (!ce_is_bytes(vector->type) || rows == 0) return 0;
    size_t total = 0;
    if (!ce_is_open(vector)) {
        for (size_t row = 0; row < rows; row++) total += bytes_at(vector, row);
        return total / rows;
    }
    const bool is_struct = vector->type->kind == CE_STRUCT;
    size_t element_bytes = 0;
    for (size_t c = 0; c < vector->type->child_count; c++) {
        element_bytes += sizeof(uint64_t) + mean_bytes(&vector->children[c], is_struct ? rows : vector->entry_count);
    }
    if (is_struct) return element_bytes;
    for (size_t row = 0; row < rows; row++) total += ce_span_at(vector, row).count;
    return total * element_bytes / rows;
}

static ce_status measure_rows(generate_op *generate, ce_error *err) {
    const ce_vector *list = &generate->list;
    const ce_batch *carried = &generate->carried;
    size_t element_bytes = 1;
    for (size_t c = 0; c < list->type->child_count; c++) {
        if (!generate->used[first_child_column(generate) + c]) continue;
        element_bytes += mean_bytes(&list->children[c], list->entry_count);
    }
    CE_SCRATCH(generate->row_bytes, &generate->held, carried->rows, err);
    for (size_t row = 0; row < carried->rows; row++) generate->row_bytes[row] = element_bytes;
    for (const ce_vector *column = carried->columns; column < carried->columns + carried->column_count; column++) {
        if (!ce_is_bytes(column->type)) continue;
        for (size_t row = 0; row < carried->rows; row++) generate->row_bytes[row] += bytes_at(column, row);
    }
    return CE_OK;
}

static ce_status load(generate_op *generate, const ce_batch *batch, ce_error *err) {
    ce_arena *held = &generate->held;
    ce_batch *carried = &generate->carried;
    ce_vector *list = &generate->list;
    ce_arena_reset(held);
    CE_TRY(ce_batch_compact(batch, held, carried, err));
    *list = carried->columns[--carried->column_count];
    CE_TRY(ce_batch_pack(carried, held, carried, err));
    CE_TRY((ce_is_nested(list->type) ? ce_vector_unpack : ce_vector_flatten)(list, carried->rows, held, list, err));
    generate->row = generate->done = 0;
    return measure_rows(generate, err);
}

static size_t length_at(const ce_vector *list, size_t row) {
    if (!ce_valid(list->validity, row)) return 0;
    return ce_is_open(list) ? ce_span_at(list, row).count : (size_t)CE_MAX(((const int64_t *)list->values)[row], 0);
}

/* Goes on through the input's batch until the results are as many, or as large, as a batch should be. */
static void pair_up(generate_op *generate, pairs *out) {
    const ce_vector list = generate->list;
    uint32_t *restrict rows = out->rows, *restrict positions = out->positions;
    size_t row = generate->row, done = generate->done, count = 0, bytes = 0;
    while (row < generate->carried.rows && count < CE_BATCH_ROWS && bytes < CE_BATCH_BYTES) {
        const size_t length = length_at(&list, row), row_bytes = generate->row_bytes[row];
        const size_t results = CE_MAX(length, (size_t)generate->outer);
        size_t taken = CE_MIN(results - done, CE_BATCH_ROWS - count);
        if (bytes + taken * row_bytes > CE_BATCH_BYTES) taken = CE_MIN(taken, (CE_BATCH_BYTES - bytes) / row_bytes + 1);
        const size_t first = length == 0 ? CE_NO_ELEMENT : ce_is_open(&list) ? ce_span_at(&list, row).start + done : 0;
        for (size_t i = 0; i < taken; i++) {
            rows[count + i] = (uint32_t)row;
            positions[count + i] = (uint32_t)(first + i);
        }
        count += taken;
        bytes += taken * row_bytes;
        done += taken;
        if (done == results) row++, done = 0;
    }
    generate->row = row;
    generate->done = done;
    out->count = count;
}

static ce_status number(generate_op *generate, const pairs *results, ce_vector *out, ce_error *err) {
    uint32_t *numbers;
    uint64_t *valid = NULL;
    CE_SCRATCH(numbers, &generate->op.scratch, results->count, err);
    for (size_t i = 0; i < results->count; i++) {
        numbers[i] = results->positions[i] - ce_span_at(&generate->list, results->rows[i]).start;
    }
    if (generate->outer) {
        uint8_t *present;
        CE_SCRATCH(present, &generate->op.scratch, results->count, err);
        CE_SCRATCH(valid, &generate->op.scratch, ce_words(results->count), err);
        for (size_t i = 0; i < results->count; i++) present[i] = results->positions[i] != CE_NO_ELEMENT;
        ce_bits_from_flags(present, results->count, valid);
    }
    *out = ce_flat(ce_type_of(CE_INT), sizeof *numbers, numbers, valid);
    return CE_OK;
}

static ce_status make_column(generate_op *generate, size_t column, const pairs *results, ce_error *err) {
    ce_arena *scratch = &generate->op.scratch;
    ce_vector *out = &generate->columns[column];
    if (column < generate->carried_count) {
        return ce_vector_take(&generate->carried.columns[column], results->rows, results->count, scratch, out, err);
    }
    if (column < first_child_column(generate)) return number(generate, results, out, err);
    const ce_vector *child = &generate->list.children[column - first_child_column(generate)];
    return ce_vector_take(child, results->positions, results->count, scratch, out, err);
}

static ce_status generate_next(ce_op *op, const ce_batch **out, ce_error *err) {
    generate_op *generate = (generate_op *)op;
    pairs results = {0};
    CE_SCRATCH(results.rows, &op->scratch, CE_BATCH_ROWS, err);
    CE_SCRATCH(results.positions, &op->scratch, CE_BATCH_ROWS, err);
    for (pair_up(generate, &results); results.count == 0; pair_up(generate, &results)) {
        CE_TRY(ce_op_next_open(generate->input, out, err));
        if (!*out) {
            ce_arena_free(&generate->held);
            return CE_OK;
        }
        CE_TRY(load(generate, *out, err));
    }
    for (size_t c = 0; c < op->schema.count; c++) {
        if (generate->used[c]) CE_TRY(make_column(generate, c, &results, err));
    }
    generate->batch = (ce_batch){results.count, NULL, op->schema.count, generate->columns};
    *out = &generate->batch;
    return CE_OK;
}

static ce_status generate_prune(ce_op *op, const bool *used, ce_error *err) {
    generate_op *generate = (generate_op *)op;
    bool *needed;
    CE_ALLOC(needed, op->pool, generate->carried_count + 1, err);
    CE_ALLOC(generate->used, op->pool, op->schema.count, err);
    CE_ALLOC(generate->columns, op->pool, op->schema.count, err);
    for (size_t c = 0; c < op->schema.count; c++) {
        generate->used[c] = used[c];
        generate->columns[c] = ce_nulls(&op->schema.types[c]);
    }
    for (size_t c = 0; c <= generate->carried_count; c++) needed[c] = c == generate->carried_count || used[c];
    return ce_op_prune(generate->input, needed, err);
}

static ce_status generate_push(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    const generate_op *generate = (generate_op *)op;
    return column < generate->carried_count ? ce_op_push_filter(generate->input, column, filter, err) : CE_OK;
}

ce_status ce_generate_open(ce_op *input, bool numbered, bool outer, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = generate_next, .prune = generate_prune, .push_filter = generate_push};
    if (input->schema.count == 0) return ce_bad_plan(err, "a generate needs a column");
    const size_t carried_count = input->schema.count - 1;
    const ce_type *list = &input->schema.types[carried_count];
    if (list->kind != CE_ARRAY && list->kind != CE_MAP && (list->kind != CE_LONG || numbered)) {
        return ce_bad_plan(err, "a generate's last column must be an array, a map or, without positions, a long");
    }
    ce_type *types;
    size_t count = 0;
    CE_ALLOC(types, input->pipeline->pool, carried_count + numbered + list->child_count, err);
    for (size_t c = 0; c < carried_count; c++) types[count++] = input->schema.types[c];
    if (numbered) types[count++] = *ce_type_of(CE_INT);
    for (size_t c = 0; c < list->child_count; c++) types[count++] = list->children[c];
    generate_op *generate = ce_op_new(input->pipeline, &kind, sizeof *generate, (ce_schema){count, types}, err);
    if (!generate) return CE_FAILED;
    generate->input = input;
    generate->numbered = numbered;
    generate->outer = outer;
    generate->carried_count = carried_count;
    generate->held.pool = generate->op.pool;
    *out = &generate->op;
    return CE_OK;
}
