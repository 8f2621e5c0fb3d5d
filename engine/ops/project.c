#include "ops/streaming.h"

typedef struct {
    ce_op op;
    ce_op *input;
    ce_expr *const *exprs;
    ce_expr **used_exprs; /* Those that the parent reads, and their positions. */
    size_t *used_columns;
    size_t used_count;
    bool computes; /* Merely picking columns keeps the selection, and so gathers nothing. */
    ce_batch rest; /* The rows of the input batch that are still to be computed. */
    uint16_t *every_row;
    ce_vector *columns;
    ce_batch batch;
} project_op;

/* A limit above may never ask for the row that fails, so the rows before it go first, found by halving. */
static ce_status compute(project_op *project, ce_batch *out, ce_error *err) {
    ce_op *op = &project->op;
    ce_batch *rest = &project->rest, head = *rest;
    while (ce_exprs_eval(project->used_exprs, project->used_count, &head, &op->scratch, out, err) != CE_OK) {
        if (head.rows == 1 || !ce_is_row_error(err)) return CE_FAILED;
        ce_error_reset(err);
        ce_arena_reset(&op->scratch);
        head.rows /= 2;
    }
    if (head.rows < rest->rows && !rest->selection) {
        if (!project->every_row) CE_ALLOC(project->every_row, op->pool, CE_BATCH_ROWS, err);
        for (size_t i = 0; i < rest->rows; i++) project->every_row[i] = (uint16_t)i;
        rest->selection = project->every_row;
    }
    rest->rows -= head.rows;
    if (rest->rows > 0) rest->selection += head.rows;
    return CE_OK;
}

static ce_status project_next(ce_op *op, const ce_batch **out, ce_error *err) {
    project_op *project = (project_op *)op;
    ce_batch source = project->rest;
    if (source.rows == 0) {
        CE_TRY(ce_op_next(project->input, out, err));
        if (!*out) return CE_OK;
        source = **out;
    }
    if (project->computes) {
        project->rest = source;
        CE_TRY(compute(project, &source, err));
    }
    for (size_t i = 0; i < project->used_count; i++) {
        project->columns[project->used_columns[i]] =
            source.columns[project->computes ? i : project->used_exprs[i]->column];
    }
    project->batch = (ce_batch){source.rows, source.selection, op->schema.count, project->columns};
    *out = &project->batch;
    return CE_OK;
}

static ce_status project_prune(ce_op *op, const bool *used, ce_error *err) {
    project_op *project = (project_op *)op;
    bool *needed;
    CE_ZALLOC(needed, op->pool, project->input->schema.count, err);
    CE_ALLOC(project->used_exprs, op->pool, op->schema.count, err);
    CE_ALLOC(project->used_columns, op->pool, op->schema.count, err);
    CE_ALLOC(project->columns, op->pool, op->schema.count, err);
    for (size_t c = 0; c < op->schema.count; c++) {
        project->columns[c] = ce_nulls(&op->schema.types[c]);
        if (!used[c]) continue;
        ce_expr_mark_columns(project->exprs[c], needed);
        project->computes |= project->exprs[c]->form != CE_EXPR_COLUMN;
        project->used_exprs[project->used_count] = project->exprs[c];
        project->used_columns[project->used_count++] = c;
    }
    return ce_op_prune(project->input, needed, err);
}

static ce_status project_push(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    const project_op *project = (project_op *)op;
    const ce_expr *expr = project->exprs[column];
    return expr->form == CE_EXPR_COLUMN ? ce_op_push_filter(project->input, expr->column, filter, err) : CE_OK;
}

ce_status ce_project_open(ce_op *input, ce_expr *const *exprs, size_t count, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = project_next, .prune = project_prune, .push_filter = project_push};
    ce_type *types;
    CE_ALLOC(types, input->pipeline->pool, count, err);
    for (size_t c = 0; c < count; c++) types[c] = *exprs[c]->type;
    project_op *project = ce_op_new(input->pipeline, &kind, sizeof *project, (ce_schema){count, types}, err);
    if (!project) return CE_FAILED;
    project->input = input;
    project->exprs = exprs;
    *out = &project->op;
    return CE_OK;
}
