#include "ops/scan_pruning.h"

#include <stdlib.h>

static ce_status skip(ce_pruner *pruner, int64_t start, int64_t end, ce_error *err) {
    const size_t bytes = pruner->skipped_count * sizeof *pruner->skipped;
    CE_TRY(ce_pool_grow(pruner->pool, &pruner->skipped, bytes, bytes + sizeof *pruner->skipped, err));
    pruner->skipped[pruner->skipped_count++] = (ce_row_range){start, end};
    return CE_OK;
}

static ce_status bound_columns(ce_pruner *pruner, const ce_window *window, ce_error *err) {
    CE_TRY(ce_pool_grow(pruner->pool, &pruner->bounds, 0, window->column_count * sizeof *pruner->bounds, err));
    for (size_t c = 0; c < window->column_count; c++) {
        const ce_pq_column *source = ce_window_source(window, c);
        if (!source) {
            pruner->bounds[c] = ce_bounds_of_constant(window->columns[c].constant);
            continue;
        }
        const ce_pq_chunk *chunk = source->pages.chunk;
        CE_TRY(ce_bounds_from_statistics(&source->conversion, &chunk->statistics,
                                         chunk->statistics.null_count == chunk->value_count, window->arena,
                                         &pruner->bounds[c], err));
    }
    return CE_OK;
}

/* The column whose dictionary and pages can be held against the step, if there is one. */
static ce_pq_column *sole_source(const ce_scan_step *step, const ce_window *window) {
    return step->active && step->column_count == 1 && !step->can_fail ? ce_window_source(window, step->columns[0])
                                                                      : NULL;
}

static ce_status test_dictionary(const ce_pruner *pruner, ce_scan_filter *filter, ce_scan_step *step,
                                 const ce_window *window, bool *admitted, ce_error *err) {
    ce_pq_column *source = sole_source(step, window);
    if (!source || !source->pages.chunk->all_dictionary) return CE_OK;
    CE_TRY(ce_pq_column_seek(source, 0, err));
    if (!ce_pq_uses_dictionary(source->pages.page.encoding)) return CE_OK;
    CE_TRY(ce_pq_column_load_dictionary(source, err));
    if (!source->dictionary.values) return CE_OK;
    const bool has_nulls = !pruner->bounds[step->columns[0]].no_nulls;
    return ce_scan_step_admits_entries(filter, step, &source->dictionary, has_nulls, admitted, err);
}

/* Overwrites the column's bounds with those of one page after another. */
static ce_status test_pages(ce_pruner *pruner, const ce_scan_step *step, const ce_window *window, ce_error *err) {
    ce_pq_reader *reader = window->reader;
    ce_pq_column *source = sole_source(step, window);
    if (!source || source->pages.chunk->column_index.size == 0) return CE_OK;
    ce_pq_pages *pages = &source->pages;
    CE_TRY(ce_pq_pages_locate(pages, &reader->index, reader->group.row_count, err));
    const size_t count = pages->location_count;
    if (count < 2) return CE_OK;
    ce_reader bytes;
    CE_TRY(ce_pq_source_read_index(&reader->source, &reader->index, pages->chunk->column_index, &bytes, err));
    CE_TRY(ce_pool_grow(pruner->pool, &pruner->summaries, 0, count * sizeof *pruner->summaries, err));
    CE_TRY(ce_pq_parse_column_index(bytes, count, pruner->summaries, err));
    for (size_t i = 0; i < count; i++) {
        const ce_pq_page_summary *summary = &pruner->summaries[i];
        const int64_t start = pages->locations[i].first_row;
        const int64_t end = i + 1 < count ? pages->locations[i + 1].first_row : reader->group.row_count;
        /* Writers with statistics turned off have called every page null, with a count that gives them away. */
        const int64_t nulls = summary->statistics.null_count;
        if (summary->all_null && nulls != end - start) continue;
        ce_arena_reset(window->arena);
        CE_TRY(ce_bounds_from_statistics(&source->conversion, &summary->statistics, summary->all_null, window->arena,
                                         &pruner->bounds[step->columns[0]], err));
        if (!ce_scan_step_admits(step, pruner->bounds)) CE_TRY(skip(pruner, start, end, err));
    }
    return CE_OK;
}

static int by_start(const void *a, const void *b) {
    const ce_row_range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

ce_status ce_pruner_enter_group(ce_pruner *pruner, ce_scan_filter *filter, const ce_window *window, ce_error *err) {
    const size_t step_count = filter->step_count;
    bool admitted = true;
    pruner->skipped_count = pruner->next_skipped = 0;
    if (step_count > 0) CE_TRY(bound_columns(pruner, window, err));
    for (size_t i = 0; i < step_count && admitted; i++)
        admitted = ce_scan_step_admits(&filter->steps[i], pruner->bounds);
    if (admitted) {
        CE_TRY(ce_pq_reader_check_group(window->reader, err));
        ce_scan_filter_enter_group(filter, pruner->bounds);
    }
    for (size_t i = 0; i < step_count && admitted; i++) {
        CE_TRY(test_dictionary(pruner, filter, &filter->steps[i], window, &admitted, err));
    }
    if (!admitted) return skip(pruner, 0, window->reader->group.row_count, err);
    for (size_t i = 0; i < step_count; i++) CE_TRY(test_pages(pruner, &filter->steps[i], window, err));
    if (pruner->skipped_count > 1) qsort(pruner->skipped, pruner->skipped_count, sizeof *pruner->skipped, by_start);
    return CE_OK;
}

ce_row_range ce_pruner_next(ce_pruner *pruner, int64_t row, int64_t row_count) {
    for (; pruner->next_skipped < pruner->skipped_count; pruner->next_skipped++) {
        const ce_row_range skipped = pruner->skipped[pruner->next_skipped];
        if (skipped.start > row) return (ce_row_range){row, skipped.start};
        row = CE_MAX(row, skipped.end);
    }
    return (ce_row_range){row, row_count};
}
