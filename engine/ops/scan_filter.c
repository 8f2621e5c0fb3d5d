#include "ops/scan_filter.h"

#include <math.h>

#include "ops/op.h"

/* Steps are ordered again after 1, 2, 4, ... windows, and then at this interval. */
enum { REVIEW_WINDOWS = 32 };
/* A join filter that passes more than this costs more than the probes that it saves. It rests until the next group. */
#define USEFUL_PASS_RATE 0.75
enum { MIN_SAMPLE_ROWS = 4 * CE_BATCH_ROWS };

static ce_status add_step(ce_scan_filter *filter, ce_scan_step step, ce_error *err) {
    const size_t bytes = filter->step_count * sizeof step;
    CE_TRY(ce_pool_grow(filter->pool, &filter->steps, bytes, bytes + sizeof step, err));
    filter->steps[filter->step_count++] = step;
    return CE_OK;
}

static ce_status list_columns(ce_scan_filter *filter, const ce_expr *predicate, ce_scan_step *step, ce_error *err) {
    bool *used;
    CE_ZALLOC(used, filter->pool, filter->schema.count, err);
    ce_expr_mark_columns(predicate, used);
    for (size_t c = 0; c < filter->schema.count; c++) {
        if (!used[c]) continue;
        const size_t bytes = step->column_count * sizeof c;
        CE_TRY(ce_pool_grow(filter->pool, &step->columns, bytes, bytes + sizeof c, err));
        step->columns[step->column_count++] = c;
    }
    ce_pool_free(used);
    return CE_OK;
}

static bool tests_one_column(const ce_scan_step *step) { return step->column_count == 1; }

static ce_status add_predicate(ce_pool *pool, ce_scan_step *step, ce_expr *predicate, ce_error *err) {
    const size_t bytes = step->predicate_count * sizeof predicate;
    CE_TRY(ce_pool_grow(pool, &step->predicates, bytes, bytes + sizeof predicate, err));
    step->predicates[step->predicate_count++] = predicate;
    step->pending = step->predicate_count;
    return CE_OK;
}

ce_status ce_scan_filter_add(ce_scan_filter *filter, ce_expr *predicate, ce_error *err) {
    ce_scan_step step = {0};
    CE_TRY(list_columns(filter, predicate, &step, err));
    for (size_t i = 0; tests_one_column(&step) && i < filter->step_count; i++) {
        ce_scan_step *other = &filter->steps[i];
        if (tests_one_column(other) && !other->keys && other->columns[0] == step.columns[0]) {
            return add_predicate(filter->pool, other, predicate, err);
        }
    }
    CE_TRY(add_predicate(filter->pool, &step, predicate, err));
    return add_step(filter, step, err);
}

ce_status ce_scan_filter_add_keys(ce_scan_filter *filter, size_t column, const ce_key_filter *keys, ce_error *err) {
    const ce_type *type = &filter->schema.types[column];
    if (!ce_is_integer(type) || ce_type_width(type) > 8) return CE_OK;
    ce_scan_step step = {.keys = keys, .column_count = 1};
    CE_ALLOC(step.columns, filter->pool, 1, err);
    step.columns[0] = column;
    return add_step(filter, step, err);
}

bool ce_scan_step_admits(const ce_scan_step *step, const ce_bounds *bounds) {
    if (step->keys) return ce_bounds_admit_keys(&bounds[step->columns[0]], step->keys);
    for (size_t i = 0; i < step->predicate_count; i++) {
        if (!ce_bounds_admit(bounds, step->predicates[i])) return false;
    }
    return true;
}

void ce_scan_filter_enter_group(ce_scan_filter *filter, const ce_bounds *bounds) {
    for (ce_scan_step *step = filter->steps; step < filter->steps + filter->step_count; step++) {
        step->pending = 0;
        for (size_t i = 0; i < step->predicate_count; i++) {
            ce_expr *predicate = step->predicates[i];
            if (ce_bounds_satisfy(bounds, predicate)) continue;
            step->predicates[i] = step->predicates[step->pending];
            step->predicates[step->pending++] = predicate;
        }
        if (!step->active) step->time_ns = step->rows_in = step->rows_out = 0;
        step->active = step->keys || step->pending > 0;
    }
}

void ce_scan_filter_count_readers(const ce_scan_filter *filter, unsigned *readers) {
    for (const ce_scan_step *step = filter->steps; step < filter->steps + filter->step_count; step++) {
        for (size_t i = 0; step->active && i < step->column_count; i++) readers[step->columns[i]]++;
    }
}

/* Narrows a dense batch to the rows whose flag is set. A null row's flag means nothing. */
static ce_status select_flagged(uint8_t *flags, const uint64_t *validity, bool null_passes, ce_arena *arena,
                                ce_batch *batch, ce_error *err) {
    uint64_t bits[CE_BATCH_ROWS / 64];
    memset(flags + batch->rows, 0, ce_round_up(batch->rows, 64) - batch->rows);
    ce_bits_from_flags(flags, batch->rows, bits);
    for (size_t i = 0; validity && i < ce_words(batch->rows); i++) {
        bits[i] = null_passes ? bits[i] | ~validity[i] : bits[i] & validity[i];
    }
    uint16_t *selection;
    CE_SCRATCH(selection, arena, batch->rows, err);
    batch->rows = ce_bits_to_selection(bits, batch->rows, selection);
    batch->selection = selection;
    return CE_OK;
}

/* Narrows a dense batch to the rows that pass. */
static ce_status test_rows(const ce_scan_step *step, ce_batch *batch, ce_arena *arena, ce_error *err) {
    for (size_t i = 0; i < step->pending && batch->rows > 0; i++) {
        CE_TRY(ce_expr_filter(step->predicates[i], batch, arena, batch, err));
    }
    if (!step->keys) return CE_OK;
    uint8_t flags[CE_BATCH_ROWS];
    ce_vector keys;
    CE_TRY(ce_vector_flatten(&batch->columns[step->columns[0]], batch->rows, arena, &keys, err));
    ce_key_filter_test(step->keys, keys.values, keys.width, batch->rows, flags);
    return select_flagged(flags, keys.validity, false, arena, batch, err);
}

/* Sets a verdict for each of `count` values of the step's column. */
static ce_status judge(const ce_scan_filter *filter, const ce_scan_step *step, const ce_vector *values, size_t count,
                       uint8_t *verdicts, ce_error *err) {
    ce_arena arena = {.pool = filter->pool};
    memset(verdicts, 0, count);
    for (size_t start = 0; start < count; start += CE_BATCH_ROWS) {
        ce_vector *columns;
        ce_arena_reset(&arena);
        CE_SCRATCH(columns, &arena, filter->schema.count, err);
        for (size_t c = 0; c < filter->schema.count; c++) columns[c] = ce_nulls(&filter->schema.types[c]);
        ce_batch batch = {CE_MIN(count - start, CE_BATCH_ROWS), NULL, filter->schema.count, columns};
        CE_TRY(ce_vector_slice(values, start, batch.rows, &arena, &columns[step->columns[0]], err));
        CE_TRY(test_rows(step, &batch, &arena, err));
        for (size_t i = 0; i < batch.rows; i++) verdicts[start + (batch.selection ? batch.selection[i] : i)] = 1;
    }
    ce_arena_free(&arena);
    return CE_OK;
}

static void meet_dictionary(ce_scan_step *step, const ce_vector *dictionary) {
    if (step->dictionary_id == dictionary->dictionary_id) return;
    step->dictionary_id = dictionary->dictionary_id;
    step->has_verdicts = false;
    step->rows_tested = 0;
}

static ce_status judge_dictionary(const ce_scan_filter *filter, ce_scan_step *step, const ce_vector *dictionary,
                                  ce_error *err) {
    if (step->has_verdicts) return CE_OK;
    const ce_vector entries = ce_vector_entries(dictionary), null = ce_nulls(dictionary->type);
    uint8_t null_verdict;
    CE_TRY(ce_pool_grow(filter->pool, &step->verdicts, 0, dictionary->entry_count, err));
    CE_TRY(judge(filter, step, &entries, dictionary->entry_count, step->verdicts, err));
    CE_TRY(judge(filter, step, &null, 1, &null_verdict, err));
    step->null_passes = null_verdict;
    step->has_verdicts = true;
    return CE_OK;
}

ce_status ce_scan_step_admits_entries(ce_scan_filter *filter, ce_scan_step *step, const ce_vector *dictionary,
                                      bool has_nulls, bool *out, ce_error *err) {
    meet_dictionary(step, dictionary);
    CE_TRY(judge_dictionary(filter, step, dictionary, err));
    *out = (has_nulls && step->null_passes) || memchr(step->verdicts, 1, dictionary->entry_count);
    return CE_OK;
}

static ce_status test_codes(const ce_scan_step *step, const ce_vector *vector, ce_batch *batch, ce_arena *arena,
                            ce_error *err) {
    uint8_t flags[CE_BATCH_ROWS];
    const uint8_t *verdicts = step->verdicts;
    const uint32_t *codes = vector->codes;
    const size_t rows = batch->rows;
#pragma GCC unroll 8
    for (size_t i = 0; i < rows; i++) flags[i] = verdicts[codes[i]];
    return select_flagged(flags, vector->validity, step->null_passes, arena, batch, err);
}

/* Judging a dictionary pays once the step has met a good part as many rows as it has entries. */
static bool should_judge(ce_scan_step *step, const ce_vector *vector, size_t rows) {
    if (!tests_one_column(step) || vector->encoding != CE_DICTIONARY) return false;
    meet_dictionary(step, vector);
    step->rows_tested += rows;
    return step->has_verdicts || 4 * step->rows_tested >= vector->entry_count;
}

static ce_status run_step(ce_scan_filter *filter, ce_scan_step *step, ce_window *window, ce_error *err) {
    ce_batch batch = ce_window_batch(window);
    for (size_t i = 0; i < step->column_count; i++) CE_TRY(ce_window_decode(window, step->columns[i], err));
    ce_vector *vector = step->column_count ? &window->vectors[step->columns[0]] : NULL;
    if (should_judge(step, vector, batch.rows)) {
        CE_TRY(judge_dictionary(filter, step, vector, err));
        CE_TRY(test_codes(step, vector, &batch, window->arena, err));
    } else {
        for (size_t i = 0; i < step->column_count; i++) CE_TRY(ce_window_materialize(window, step->columns[i], err));
        CE_TRY(test_rows(step, &batch, window->arena, err));
    }
    for (size_t i = 0; i < step->column_count; i++) window->columns[step->columns[i]].readers--;
    return ce_window_narrow(window, batch.selection, batch.rows, err);
}

/* A page is decompressed whole for any one row, so that cost hardly depends on the order of steps, and is left out. */
static ce_status time_step(ce_scan_filter *filter, ce_scan_step *step, ce_window *window, ce_error *err) {
    for (size_t i = 0; i < step->column_count; i++) CE_TRY(ce_window_load(window, step->columns[i], err));
    const int64_t start_ns = ce_now_ns();
    step->rows_in += (double)window->rows.count;
    CE_TRY(run_step(filter, step, window, err));
    step->rows_out += (double)window->rows.count;
    step->time_ns += (double)(ce_now_ns() - start_ns);
    return CE_OK;
}

/* The time that it takes to drop a row. Steps that no row has reached come last. */
static double rank(const ce_scan_step *step) {
    return step->rows_in > 0 ? step->time_ns / (step->rows_in - step->rows_out + 0.01) : INFINITY;
}

static void review(ce_scan_filter *filter) {
    for (size_t i = 0; i < filter->step_count; i++) {
        ce_scan_step step = filter->steps[i];
        if (step.keys && step.rows_in >= MIN_SAMPLE_ROWS && step.rows_out > USEFUL_PASS_RATE * step.rows_in) {
            step.active = false;
        }
        if (step.rows_in >= MIN_SAMPLE_ROWS) {
            step.time_ns /= 2;
            step.rows_in /= 2;
            step.rows_out /= 2;
        }
        size_t at = i;
        for (; at > 0 && rank(&step) < rank(&filter->steps[at - 1]); at--) filter->steps[at] = filter->steps[at - 1];
        filter->steps[at] = step;
    }
}

ce_status ce_scan_filter_apply(ce_scan_filter *filter, ce_window *window, ce_error *err) {
    for (size_t i = 0; i < filter->step_count && window->rows.count > 0; i++) {
        if (filter->steps[i].active) CE_TRY(time_step(filter, &filter->steps[i], window, err));
    }
    const size_t windows = ++filter->windows;
    if (windows % REVIEW_WINDOWS == 0 || (windows & (windows - 1)) == 0) review(filter);
    return CE_OK;
}
