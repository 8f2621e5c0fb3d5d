/* fold.c: reducing each row's array with a lambda. An element needs the total of those before it, so the vectors run
 * across rows: every row's first element, then every row's second. */
#include "expr/lambda.h"
#include "functions/collections/elements.h"

enum { ARRAY, ZERO, MERGE, FINISH }; /* The arguments. */

typedef struct {
    ce_call *call;
    size_t count;     /* Of the rows that are not yet through their elements. */
    uint32_t *rows;   /* Those rows, */
    ce_vector totals; /* and their totals so far, flat. */
    uint32_t *survivors, *positions;
    uint8_t *finals; /* A value for each of the call's rows, */
    uint64_t *valid; /* and whether it is not null. */
} folding;

static size_t list_rows(const ce_call *call, ce_rows wanted, uint32_t *out) {
    size_t count = 0;
    for (uint32_t row = 0; row < ce_call_good_rows(call); row++) {
        if (ce_valid(wanted, row)) out[count++] = row;
    }
    return count;
}

static ce_status retire(folding *fold, size_t i) {
    const ce_frame *frame = fold->call->frame;
    const unsigned width = fold->totals.width;
    if (!ce_valid(fold->totals.validity, i)) return CE_OK;
    void *final = fold->finals + (size_t)fold->rows[i] * width;
    memcpy(final, ce_key_at(&fold->totals, width, i), width);
    ce_bit_set(fold->valid, fold->rows[i]);
    return ce_is_bytes(fold->totals.type) ? ce_strings_own(final, NULL, 1, frame->arena, frame->err) : CE_OK;
}

/* Merges the elements at `index`. The new totals lie wholly in `arena`. */
static ce_status merge_next(folding *fold, uint32_t index, ce_arena *arena) {
    ce_call *call = fold->call;
    ce_error *err = call->frame->err;
    const size_t end = ce_call_good_rows(call);
    size_t kept = 0;
    for (uint32_t i = 0; i < fold->count && fold->rows[i] < end; i++) {
        const ce_span span = ce_span_at(&call->args[ARRAY], fold->rows[i]);
        if (span.count == index) {
            CE_TRY(retire(fold, i));
            continue;
        }
        fold->survivors[kept] = i;
        fold->positions[kept] = span.start + index;
        fold->rows[kept++] = fold->rows[i];
    }
    fold->count = kept;
    if (kept == 0) return CE_OK;
    ce_vector params[2], merged;
    CE_TRY(ce_vector_take(&fold->totals, fold->survivors, kept, arena, &params[0], err));
    CE_TRY(ce_vector_take(call->args[ARRAY].children, fold->positions, kept, arena, &params[1], err));
    CE_TRY(ce_lambda_apply(call, &(ce_application){MERGE, kept, fold->rows, params, arena}, &merged));
    return ce_vector_detach(&merged, kept, arena, &fold->totals, err);
}

static ce_status merge_all(folding *fold) {
    ce_call *call = fold->call;
    ce_frame *frame = call->frame;
    ce_vector zeros;
    CE_TRY(ce_vector_take(&call->args[ZERO], fold->rows, fold->count, frame->arena, &zeros, frame->err));
    CE_TRY(ce_vector_resize(&zeros, fold->count, ce_type_width(zeros.type), frame->arena, &fold->totals, frame->err));
    ce_arena arenas[] = {{.pool = frame->arena->pool}, {.pool = frame->arena->pool}};
    for (uint32_t index = 0; fold->count > 0; index++) {
        ce_arena_reset(&arenas[index % 2]);
        CE_TRY(merge_next(fold, index, &arenas[index % 2]));
    }
    for (size_t i = 0; i < CE_COUNT(arenas); i++) ce_arena_free(&arenas[i]);
    return CE_OK;
}

static ce_status finish(folding *fold, ce_rows wanted) {
    ce_call *call = fold->call;
    ce_frame *frame = call->frame;
    const ce_type *type = call->args[ZERO].type;
    const size_t count = list_rows(call, wanted, fold->rows);
    ce_vector totals = ce_flat(type, ce_type_width(type), fold->finals, fold->valid);
    ce_vector results = ce_nulls(call->expr->type);
    if (count > 0) {
        CE_TRY(ce_vector_take(&totals, fold->rows, count, frame->arena, &totals, frame->err));
        CE_TRY(ce_lambda_apply(call, &(ce_application){FINISH, count, fold->rows, &totals, frame->arena}, &results));
    }
    memset(fold->positions, 0xFF, call->rows * sizeof *fold->positions);
    for (uint32_t i = 0; i < count; i++) fold->positions[fold->rows[i]] = i;
    return ce_return_elements(call, &results, fold->positions);
}

static ce_status aggregate(ce_call *call) {
    ce_arena *arena = call->frame->arena;
    ce_error *err = call->frame->err;
    const size_t final_bytes = call->rows * ce_type_width(call->args[ZERO].type);
    folding fold = {.call = call};
    ce_rows wanted;
    CE_SCRATCH(fold.rows, arena, call->rows, err);
    CE_SCRATCH(fold.survivors, arena, call->rows, err);
    CE_SCRATCH(fold.positions, arena, call->rows, err);
    CE_SCRATCH(fold.finals, arena, final_bytes, err);
    CE_SCRATCH(fold.valid, arena, ce_words(call->rows), err);
    memset(fold.finals, 0, final_bytes);
    memset(fold.valid, 0, ce_words(call->rows) * sizeof *fold.valid);
    CE_TRY(ce_call_wanted_rows(call, &wanted));
    fold.count = list_rows(call, wanted, fold.rows);
    CE_TRY(merge_all(&fold));
    return finish(&fold, wanted);
}

static bool folds(const ce_call_site *site) {
    const ce_type params[] = {*ce_arg_type(site, ZERO), *ce_arg_type(site, ARRAY)->children};
    return ce_lambda_fits(site->args[MERGE], (ce_schema){2, params}, params) &&
           ce_lambda_fits(site->args[FINISH], (ce_schema){1, params}, site->type);
}

enum { TOTAL = CE_AN_ELEMENT | CE_OR_NULL };
const ce_function ce_fold_functions[] = {
    {"aggregate", {CE_AN_ARRAY, TOTAL, CE_LAMBDA, CE_LAMBDA}, CE_ANY, .opens = true, .fits = folds, .run = aggregate},
    {0},
};
