/* higher_order.c: functions that apply a lambda to each element of a list. Its parameters are an array's element and
 * index, or a map's key and value.
 *
 * Elements go through in pieces, each with scratch of its own. So memory stays small even where every element captures
 * its whole array, or every row shares one long constant. */
#include "expr/lambda.h"
#include "functions/collections/elements.h"

/* Goes through the elements of the first argument's wanted rows, up to any row that fails. */
typedef struct {
    ce_call *call;
    ce_rows wanted;
    size_t row, done;           /* The next row, and how many of its elements are behind. */
    uint32_t *rows, *positions; /* Of each element in the current piece. */
    size_t count;
    ce_arena scratch; /* For the current piece. */
} walk;

static ce_status open_walk(ce_call *call, size_t longest_piece, walk *out) {
    *out = (walk){.call = call, .scratch.pool = call->frame->arena->pool};
    CE_SCRATCH(out->rows, call->frame->arena, longest_piece, call->frame->err);
    CE_SCRATCH(out->positions, call->frame->arena, longest_piece, call->frame->err);
    return ce_call_wanted_rows(call, &out->wanted);
}

/* Moves to a piece of at most `most` elements. Returns false, and frees the scratch, if there are no more. */
static bool advance(walk *over, size_t most) {
    uint32_t *restrict rows = over->rows, *restrict positions = over->positions;
    const ce_span *spans = over->call->args->values;
    size_t row = over->row, done = over->done, count = 0;
    for (const size_t end = ce_call_good_rows(over->call); row < end; row++, done = 0) {
        if (!ce_valid(over->wanted, row)) continue;
        const ce_span span = spans[row];
        const size_t taken = CE_MIN(span.count - done, most - count);
        for (size_t i = 0; i < taken; i++) {
            rows[count + i] = (uint32_t)row;
            positions[count + i] = (uint32_t)(span.start + done + i);
        }
        count += taken;
        done += taken;
        if (done < span.count) break;
    }
    over->row = row;
    over->done = done;
    over->count = count;
    (count ? ce_arena_reset : ce_arena_free)(&over->scratch);
    return count > 0;
}

static void skip_past(walk *over, size_t row) {
    over->row = row + 1;
    over->done = 0;
}

/* The application of the lambda at `arg` to the current piece. */
static ce_status prepare(const walk *over, size_t arg, ce_arena *arena, ce_application *out) {
    const ce_vector *list = over->call->args;
    const size_t param_count = ce_lambda_param_count(over->call->expr->args[arg]);
    ce_error *err = over->call->frame->err;
    ce_vector *params;
    CE_SCRATCH(params, arena, param_count, err);
    for (size_t c = 0; c < CE_MIN(param_count, list->type->child_count); c++) {
        CE_TRY(ce_vector_take(&list->children[c], over->positions, over->count, arena, &params[c], err));
    }
    if (param_count > list->type->child_count) {
        uint32_t *indexes;
        CE_SCRATCH(indexes, arena, over->count, err);
        for (size_t i = 0; i < over->count; i++)
            indexes[i] = over->positions[i] - ce_span_at(list, over->rows[i]).start;
        params[1] = ce_flat(ce_type_of(CE_INT), sizeof *indexes, indexes, NULL);
    }
    *out = (ce_application){arg, over->count, over->rows, params, arena};
    return CE_OK;
}

/* Whether the work on one element may take far more memory than its result does. */
static bool may_swell(const ce_expr *expr) {
    bool found = expr->grows || (expr->form == CE_EXPR_LITERAL && ce_is_nested(expr->type));
    for (size_t i = 0; !found && i < expr->arg_count; i++) {
        found = (expr->state->body && ce_is_nested(expr->args[i]->type)) || may_swell(expr->args[i]);
    }
    return found || (expr->state->body && may_swell(expr->state->body));
}

/* The values of the lambda at `arg` for all `total` elements; nulls for those after a row that fails. */
static ce_status map_elements(ce_call *call, size_t arg, size_t total, ce_vector *out) {
    ce_arena *arena = call->frame->arena;
    ce_error *err = call->frame->err;
    /* One piece needs no copy, and so may stay open or a dictionary. */
    const bool whole = total <= CE_BATCH_ROWS || !may_swell(call->expr->args[arg]);
    const size_t most = whole ? total : CE_BATCH_ROWS, most_parts = whole ? 2 : total / most + 2;
    walk over;
    ce_vector *parts;
    size_t *sizes, count = 0;
    CE_TRY(open_walk(call, most, &over));
    CE_SCRATCH(parts, arena, most_parts, err);
    CE_SCRATCH(sizes, arena, most_parts, err);
    for (; advance(&over, most); count++) {
        ce_application application;
        CE_TRY(prepare(&over, arg, whole ? arena : &over.scratch, &application));
        CE_TRY(ce_lambda_apply(call, &application, &parts[count]));
        if (!whole) CE_TRY(ce_vector_detach(&parts[count], over.count, arena, &parts[count], err));
        total -= sizes[count] = over.count;
    }
    if (total > 0 || count == 0) {
        parts[count] = ce_nulls(&call->expr->type->children[arg - 1]);
        sizes[count++] = total;
    }
    *out = parts[0];
    return count > 1 ? ce_vectors_concat(parts, sizes, count, arena, out, err) : CE_OK;
}

/* There is a lambda for each child of the result. A map's new keys are not checked. */
static ce_status transform(ce_call *call) {
    ce_rows wanted;
    ce_span *spans;
    size_t total = 0;
    CE_TRY(ce_call_wanted_rows(call, &wanted));
    CE_SCRATCH(spans, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; total += spans[row++].count) {
        spans[row] = (ce_span){(uint32_t)total, ce_valid(wanted, row) ? ce_span_at(call->args, row).count : 0};
    }
    ce_vector children[2];
    CE_TRY(ce_check_batch_bytes(total, call->frame->err));
    for (size_t arg = 1; arg < call->arg_count; arg++) CE_TRY(map_elements(call, arg, total, &children[arg - 1]));
    return ce_return_list(call, spans, (ce_elements){children, total});
}

static ce_status filter(ce_call *call) {
    walk over;
    ce_picks picks;
    CE_TRY(open_walk(call, CE_BATCH_ROWS, &over));
    CE_TRY(ce_picks_open(call, &picks));
    while (advance(&over, CE_BATCH_ROWS)) {
        ce_application application;
        ce_vector tests;
        uint32_t *out;
        CE_TRY(prepare(&over, 1, &over.scratch, &application));
        CE_TRY(ce_lambda_apply(call, &application, &tests));
        CE_TRY(ce_vector_flatten(&tests, over.count, &over.scratch, &tests, call->frame->err));
        CE_TRY(ce_picks_room(&picks, over.count, &out));
        for (size_t i = 0; i < over.count; i++) {
            const bool passes = ((const uint8_t *)tests.values)[i] & ce_valid(tests.validity, i);
            *out = over.positions[i];
            out += passes;
            ce_picks_keep(&picks, over.rows[i], passes);
        }
    }
    return ce_picks_return(&picks, call->args->children);
}

/* What a row's tests have given so far. */
enum { SAW_NULL = 1, DECIDED = 2 };

/* Spark stops at a row's first `decisive` element, so a failure after one does not count. The walk then resumes with
 * the next row. Returns through *most a length of piece at which that wastes no more work than is useful. */
static ce_status test_piece(walk *over, bool decisive, uint8_t *seen, size_t *most) {
    ce_call *call = over->call;
    ce_application application;
    ce_lambda_failure failure;
    ce_vector tests;
    CE_TRY(prepare(over, 1, &over->scratch, &application));
    CE_TRY(ce_lambda_try(call, &application, &tests, &failure));
    const size_t good = CE_MIN(over->count, failure.position);
    const ce_status status = ce_vector_flatten(&tests, over->count, &over->scratch, &tests, call->frame->err);
    for (size_t i = 0; status == CE_OK && i < good; i++) {
        const bool decides = ((const uint8_t *)tests.values)[i] == decisive;
        seen[over->rows[i]] |= ce_valid(tests.validity, i) ? DECIDED * decides : SAW_NULL;
    }
    const size_t last_row = over->rows[CE_MIN(good, over->count - 1)];
    if (seen[last_row] & DECIDED) {
        skip_past(over, last_row);
    } else if (status == CE_OK && good < over->count) {
        ce_lambda_raise(call, last_row, &failure);
    }
    ce_error_reset(&failure.error);
    *most = CE_MIN(2 * good + 1, CE_BATCH_ROWS);
    return status;
}

static ce_status quantify(bool decisive, ce_call *call) {
    walk over;
    uint8_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    memset(out, 0, call->rows);
    CE_TRY(open_walk(call, CE_BATCH_ROWS, &over));
    for (size_t most = CE_BATCH_ROWS; advance(&over, most);) CE_TRY(test_piece(&over, decisive, out, &most));
    for (size_t row = 0; row < call->rows; row++) {
        if (out[row] == SAW_NULL) CE_TRY(ce_call_set_null(call, row));
        out[row] = out[row] & DECIDED ? decisive : !decisive;
    }
    return CE_OK;
}

static ce_status exists(ce_call *call) { return quantify(true, call); }
static ce_status forall(ce_call *call) { return quantify(false, call); }

static bool lambda_gives(const ce_call_site *site, size_t arg, const ce_type *result) {
    const ce_type *list = ce_arg_type(site, 0);
    const ce_type params[] = {list->children[0], list->kind == CE_MAP ? list->children[1] : *ce_type_of(CE_INT)};
    return ce_lambda_fits(site->args[arg], (ce_schema){CE_COUNT(params), params}, result);
}

static bool transforms(const ce_call_site *site) {
    bool fits = site->arg_count == 1U + site->type->child_count;
    for (size_t arg = 1; fits && arg < site->arg_count; arg++) {
        fits = lambda_gives(site, arg, &site->type->children[arg - 1]);
    }
    return fits;
}

static bool has_test(const ce_call_site *site) { return lambda_gives(site, 1, ce_type_of(CE_BOOLEAN)); }
static bool filters(const ce_call_site *site) { return has_test(site) && ce_lists_keep_type(site); }

enum { LIST = CE_A_LIST, BOOLEAN = CE_KIND(CE_BOOLEAN) };
const ce_function ce_higher_order_functions[] = {
    {"transform", {LIST, CE_LAMBDA}, LIST, .variadic = true, .opens = true, .fits = transforms, .run = transform},
    {"filter", {LIST, CE_LAMBDA}, LIST, .opens = true, .fits = filters, .run = filter},
    {"exists", {LIST, CE_LAMBDA}, BOOLEAN, .opens = true, .fits = has_test, .run = exists},
    {"forall", {LIST, CE_LAMBDA}, BOOLEAN, .opens = true, .fits = has_test, .run = forall},
    {0},
};
