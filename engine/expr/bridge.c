#include "expr/bridge.h"

#include "vector/nested.h"
#include "vector/unsafe_row.h"

typedef struct {
    ce_bridge bridge;
    ce_type type; /* A struct of the results. */
} bound_bridge;

/* Some of a frame's rows, ascending. */
typedef struct {
    uint32_t *rows;
    size_t count;
} row_list;

static const ce_bridge *bridge_of(const ce_expr *call) { return &((const bound_bridge *)call->state->bound)->bridge; }

/* Nothing from a row that has failed on is evaluated: Spark would have stopped there. */
static ce_status list_rows(ce_frame *frame, ce_rows live, row_list *out) {
    const uint32_t end = (uint32_t)CE_MIN(frame->rows, frame->failed_row);
    uint32_t *rows;
    CE_SCRATCH(rows, frame->arena, end, frame->err);
    size_t count = 0;
    for (uint32_t row = 0; row < end; row++) {
        rows[count] = row;
        count += ce_valid(live, row);
    }
    *out = (row_list){rows, count};
    return CE_OK;
}

static bool has_many_repeats(const ce_batch *args, row_list list) {
    return args->column_count == 1 && args->columns->encoding == CE_DICTIONARY &&
           args->columns->entry_count < list.count / 2;
}

/* Keeps in the list only the first row of each dictionary entry, which is also where the entry would first fail.
 * *sources gives each of the frame's rows the one whose results it takes. */
static ce_status drop_repeats(ce_frame *frame, const ce_vector *arg, row_list *list, uint32_t **sources) {
    const size_t null_code = arg->entry_count;
    uint32_t *firsts;
    CE_SCRATCH(firsts, frame->arena, null_code + 1, frame->err);
    CE_SCRATCH(*sources, frame->arena, frame->rows, frame->err);
    memset(firsts, 0xFF, (null_code + 1) * sizeof *firsts);
    for (uint32_t row = 0; row < frame->rows; row++) (*sources)[row] = row;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const uint32_t row = list->rows[i];
        uint32_t *first = &firsts[ce_valid(arg->validity, row) ? arg->codes[row] : null_code];
        if (*first == UINT32_MAX) list->rows[kept++] = *first = row;
        (*sources)[row] = *first;
    }
    list->count = kept;
    return CE_OK;
}

static ce_status all_null(ce_frame *frame, ce_schema schema, ce_vector **out) {
    CE_SCRATCH(*out, frame->arena, schema.count, frame->err);
    for (size_t c = 0; c < schema.count; c++) {
        const unsigned width = ce_type_width(&schema.types[c]);
        uint8_t *values;
        ce_rows valid;
        CE_SCRATCH(values, frame->arena, frame->rows * width, frame->err);
        memset(values, 0, frame->rows * width);
        CE_TRY(ce_rows_none(frame, &valid));
        (*out)[c] = ce_flat(&schema.types[c], width, values, valid);
    }
    return CE_OK;
}

CE_INLINE void scatter(unsigned width, const ce_vector *from, const uint32_t *rows, size_t count, const ce_vector *to) {
    for (size_t i = 0; i < count; i++) {
        if (!ce_valid(from->validity, i)) continue;
        memcpy((uint8_t *)to->values + (size_t)rows[i] * width, (const uint8_t *)from->values + i * width, width);
        ce_bit_set((uint64_t *)to->validity, rows[i]);
    }
}

/* The stream of results lies whole in the frame's arena. */
static ce_status call_host(ce_frame *frame, const ce_bridge *bridge, const ce_batch *args, ce_stream *results) {
    const ce_host *host = bridge->host;
    ce_chunk records;
    CE_TRY(ce_unsafe_rows_write(args, frame->arena, &records, frame->err));
    *results = (ce_stream){.ended = true};
    if (host->evaluate(host->context, bridge->id, records.data, records.size_bytes, &results->bytes_left) != CE_OK) {
        return ce_host_failed(frame->err);
    }
    CE_SCRATCH(results->buffer, frame->arena, results->bytes_left, frame->err);
    if (host->take_results(host->context, bridge->id, results->buffer, results->bytes_left) != CE_OK) {
        return ce_host_failed(frame->err);
    }
    results->at = results->buffer;
    *bridge->crossed_bytes += records.size_bytes + results->bytes_left;
    return CE_OK;
}

/* Sets the listed rows of `columns`. The host answers for fewer only if the next one failed. */
static ce_status evaluate_piece(ce_frame *frame, const ce_bridge *bridge, const ce_batch *args, row_list list,
                                ce_vector *columns) {
    ce_batch piece = *args;
    ce_stream results;
    if (list.count < args->rows) CE_TRY(ce_batch_gather(args, list.rows, list.count, frame->arena, &piece, frame->err));
    CE_TRY(call_host(frame, bridge, &piece, &results));
    size_t done = 0;
    for (; results.bytes_left > 0; done += piece.rows) {
        CE_TRY(ce_unsafe_rows_read(&results, bridge->results, frame->arena, &piece, frame->err));
        if (piece.rows > list.count - done) return ce_corrupt(frame->err, "the host has more results than rows");
        for (size_t c = 0; c < piece.column_count; c++) {
            if (piece.rows == frame->rows) {
                columns[c] = piece.columns[c];
            } else {
                CE_BY_WIDTH(columns[c].width, scatter, &piece.columns[c], list.rows + done, piece.rows, &columns[c]);
            }
        }
    }
    if (done < list.count) ce_raise(frame, bridge->id, CE_ERROR_BRIDGE, list.rows[done], NULL, 0, 0);
    return CE_OK;
}

static ce_status evaluate_rows(ce_frame *frame, const ce_bridge *bridge, const ce_batch *args, row_list list,
                               ce_vector *columns) {
    for (size_t start = 0; start < list.count && list.rows[start] < frame->failed_row; start += CE_BATCH_ROWS) {
        const row_list some = {list.rows + start, CE_MIN(list.count - start, CE_BATCH_ROWS)};
        CE_TRY(evaluate_piece(frame, bridge, args, some, columns));
    }
    return CE_OK;
}

/* Copies `result` at its type's width, with nulls in `rows`, so that the host's answers can be written over them. */
static ce_status clear_rows(ce_frame *frame, ce_rows rows, ce_vector *result) {
    ce_rows valid;
    CE_TRY(ce_vectors_concat(result, &frame->rows, 1, frame->arena, result, frame->err));
    CE_TRY(ce_rows_except(frame, result->validity, rows, &valid));
    result->validity = valid;
    return CE_OK;
}

ce_status ce_decline_rows(ce_frame *frame, const ce_expr *expr, const ce_vector *args, ce_rows declined, ce_rows live,
                          ce_vector *result) {
    const ce_otherwise *otherwise = expr->state->otherwise;
    if (ce_rows_first(frame, declined) == frame->rows) return CE_OK;
    row_list list;
    frame->faulted |= expr->can_fail;
    result->type = expr->type;
    CE_TRY(clear_rows(frame, declined, result));
    CE_TRY(ce_rows_and(frame, declined, live, &declined));
    CE_TRY(list_rows(frame, declined, &list));
    if (list.count == 0) return CE_OK;
    if (!otherwise || !otherwise->bridge.host->evaluate) {
        return ce_bad_plan(frame->err, "\"%s\" has met a value that only Spark can evaluate", expr->name);
    }
    ce_batch operands = {frame->rows, NULL, expr->arg_count, args};
    CE_TRY(ce_batch_pick(&operands, otherwise->operands, otherwise->bridge.arg_count, frame->arena, &operands,
                         frame->err));
    return evaluate_rows(frame, &otherwise->bridge, &operands, list, result);
}

static ce_status call_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    const ce_bridge *bridge = bridge_of(expr);
    ce_vector *args, *columns;
    CE_SCRATCH(args, frame->arena, expr->arg_count, frame->err);
    for (size_t i = 0; i < expr->arg_count; i++) CE_TRY(ce_eval(frame, expr->args[i], live, &args[i]));
    const ce_batch batch = {frame->rows, NULL, expr->arg_count, args};
    row_list list;
    uint32_t *sources = NULL;
    CE_TRY(list_rows(frame, live, &list));
    if (bridge->pure && has_many_repeats(&batch, list)) CE_TRY(drop_repeats(frame, args, &list, &sources));
    CE_TRY(all_null(frame, bridge->results, &columns));
    CE_TRY(evaluate_rows(frame, bridge, &batch, list, columns));
    for (ce_vector *column = columns; column < columns + bridge->results.count; column++) {
        if (sources) CE_TRY(ce_vector_gather(column, sources, frame->rows, frame->arena, column, frame->err));
        if (ce_rows_count(frame, column->validity) == frame->rows) column->validity = NULL;
    }
    *out = ce_open_struct(expr->type, columns, NULL);
    return CE_OK;
}

static ce_status result_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector results;
    CE_TRY(ce_eval(frame, expr->args[0], live, &results));
    *out = results.children[expr->state->variant];
    return CE_OK;
}

static ce_status bind_call(ce_pool *pool, const ce_bridge *bridge, ce_expr **out, ce_error *err) {
    static const ce_function function = {.name = "bridge", .form = call_form};
    bound_bridge *bound;
    CE_ALLOC(bound, pool, 1, err);
    *bound = (bound_bridge){
        *bridge,
        {.kind = CE_STRUCT, .child_count = (uint16_t)bridge->results.count, .children = bridge->results.types}};
    const ce_call_site site = {.type = &bound->type,
                               .args = bridge->args,
                               .arg_count = bridge->arg_count,
                               .id = bridge->id,
                               .variant = (size_t)bridge->id};
    CE_TRY(ce_bind_call(pool, &function, &site, out, err));
    ce_expr *call = *out;
    call->can_fail = call->bridged = true;
    call->stateful |= bridge->stateful;
    call->state->bound = bound;
    /* Neither it nor a tree above it may run over a dictionary's entries, even if it has no arguments. */
    call->state->reads_columns = true;
    call->state->only_column = NULL;
    return CE_OK;
}

ce_status ce_bind_bridge(ce_pool *pool, const ce_bridge *bridge, size_t result, ce_expr **out, ce_error *err) {
    static const ce_function function = {.name = "bridge_result", .form = result_form};
    if (bridge->results.count > UINT16_MAX) return ce_bad_plan(err, "a bridged call has too many results");
    ce_call_site site = {.type = &bridge->results.types[result], .arg_count = 1, .variant = result};
    CE_ALLOC(site.args, pool, 1, err);
    CE_TRY(bind_call(pool, bridge, site.args, err));
    return ce_bind_call(pool, &function, &site, out, err);
}
