#include "ops/scan_pruning.h"

#include <stdlib.h>

static ce_status skip(ce_pruner *pruner, int64_t start, int64_t end, ce_error *err) {
    const size_t bytes = pruner->skipped_count * sizeof *pruner->skipped;
    CE_TRY(ce_pool_grow(pruner->arena.pool, &pruner->skipped, bytes, bytes + sizeof *pruner->skipped, err));
    pruner->skipped[pruner->skipped_count++] = (ce_row_range){start, end};
    return CE_OK;
}

/* Nothing is known of what lies within a list. */
static ce_status bound_node(const ce_pq_reader *reader, const ce_pq_node *node, ce_arena *arena, ce_bounds *out,
                            ce_error *err) {
    *out = node->kind == CE_PQ_NODE_CONSTANT ? ce_bounds_of_constant(&node->constant) : (ce_bounds){0};
    if (node->kind == CE_PQ_NODE_LEAF) {
        const ce_pq_column *column = &reader->leaves[node->first_leaf].column;
        const ce_pq_chunk *chunk = column->pages.chunk;
        const bool only_nulls = chunk->statistics.null_count == chunk->value_count;
        return ce_bounds_from_statistics(&column->conversion, &chunk->statistics, only_nulls, arena, out, err);
    }
    if (node->kind != CE_PQ_NODE_STRUCT) return CE_OK;
    out->no_nulls = node->definition == 0;
    CE_SCRATCH(out->fields, arena, node->child_count, err);
    for (size_t c = 0; c < node->child_count; c++) {
        CE_TRY(bound_node(reader, &node->children[c], arena, &out->fields[c], err));
    }
    return CE_OK;
}

static ce_status bound_columns(ce_pruner *pruner, const ce_window *window, ce_error *err) {
    ce_arena_reset(&pruner->arena);
    CE_SCRATCH(pruner->bounds, &pruner->arena, window->column_count, err);
    for (size_t c = 0; c < window->column_count; c++) {
        const ce_pq_node *source = ce_window_source(window, c);
        if (source) {
            CE_TRY(bound_node(window->reader, source, &pruner->arena, &pruner->bounds[c], err));
        } else {
            pruner->bounds[c] = ce_bounds_of_constant(window->columns[c].constant);
        }
    }
    return CE_OK;
}

/* The column whose dictionary and pages can be held against the step, if there is one. */
static const ce_pq_node *sole_source(const ce_scan_step *step, const ce_window *window) {
    return step->active && step->column_count == 1 ? ce_window_source(window, step->columns[0]) : NULL;
}

static ce_status test_dictionary(const ce_pruner *pruner, ce_scan_filter *filter, ce_scan_step *step,
                                 const ce_window *window, bool *admitted, ce_error *err) {
    const ce_pq_node *node = sole_source(step, window);
    if (!node || node->kind != CE_PQ_NODE_LEAF) return CE_OK;
    ce_pq_column *source = &window->reader->leaves[node->first_leaf].column;
    if (!source->pages.chunk->all_dictionary) return CE_OK;
    CE_TRY(ce_pq_column_seek(source, 0, err));
    if (!ce_pq_uses_dictionary(source->pages.page.encoding)) return CE_OK;
    CE_TRY(ce_pq_column_load_dictionary(source, err));
    if (!source->dictionary.values) return CE_OK;
    const bool has_nulls = !pruner->bounds[step->columns[0]].no_nulls;
    return ce_scan_step_admits_entries(filter, step, &source->dictionary, has_nulls, admitted, err);
}

/* Overwrites the leaf's `bounds`, which are among the pruner's, with those of one page after another. */
static ce_status test_leaf_pages(ce_pruner *pruner, const ce_scan_step *step, const ce_window *window,
                                 ce_pq_column *source, ce_bounds *bounds, ce_error *err) {
    ce_pq_reader *reader = window->reader;
    if (source->pages.chunk->column_index.size == 0) return CE_OK;
    ce_pq_pages *pages = &source->pages;
    CE_TRY(ce_pq_pages_locate(pages, &reader->index, reader->group.row_count, err));
    const size_t count = pages->location_count;
    if (count < 2) return CE_OK;
    ce_reader bytes;
    CE_TRY(ce_pq_source_read_index(&reader->source, &reader->index, pages->chunk->column_index, &bytes, err));
    CE_TRY(ce_pool_grow(pruner->arena.pool, &pruner->summaries, 0, count * sizeof *pruner->summaries, err));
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
                                         bounds, err));
        if (!ce_scan_step_admits(step, pruner->bounds)) CE_TRY(skip(pruner, start, end, err));
    }
    return CE_OK;
}

static ce_status test_pages(ce_pruner *pruner, const ce_scan_step *step, const ce_window *window,
                            const ce_pq_node *node, ce_bounds *bounds, ce_error *err) {
    if (node->kind == CE_PQ_NODE_LEAF) {
        const ce_bounds of_group = *bounds;
        CE_TRY(test_leaf_pages(pruner, step, window, &window->reader->leaves[node->first_leaf].column, bounds, err));
        *bounds = of_group;
    }
    for (size_t c = 0; node->kind == CE_PQ_NODE_STRUCT && c < node->child_count; c++) {
        CE_TRY(test_pages(pruner, step, window, &node->children[c], &bounds->fields[c], err));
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
    for (const ce_scan_step *step = filter->steps; step < filter->steps + step_count; step++) {
        const ce_pq_node *source = sole_source(step, window);
        if (source) CE_TRY(test_pages(pruner, step, window, source, &pruner->bounds[step->columns[0]], err));
    }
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
