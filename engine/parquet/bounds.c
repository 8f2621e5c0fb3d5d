#include "parquet/bounds.h"

#include <math.h>

#include "parquet/values.h"

static ce_bound bound_of(const ce_vector *vector) {
    ce_bound bound;
    if (ce_is_bytes(vector->type)) {
        bound.bytes = *(const ce_string *)vector->values;
    } else if (ce_is_floating(vector->type)) {
        bound.real = vector->width == 4 ? *(const float *)vector->values : *(const double *)vector->values;
    } else {
        bound.integer = ce_integer_at(vector->values, vector->width, 0);
    }
    return bound;
}

/* In Spark's order, where NaN is the greatest number and the two zeros are equal. */
static int compare(const ce_type *type, const ce_bound *a, const ce_bound *b) {
    if (ce_is_bytes(type)) return ce_string_compare(&a->bytes, &b->bytes);
    if (!ce_is_floating(type)) return (a->integer > b->integer) - (a->integer < b->integer);
    if (isnan(a->real) || isnan(b->real)) return !!isnan(a->real) - !!isnan(b->real);
    return (a->real > b->real) - (a->real < b->real);
}

/* Whether the writer ordered the values as the type that they are read as does. */
static bool order_holds(const ce_pq_conversion *conversion, const ce_pq_statistics *statistics) {
    const ce_pq_field *field = conversion->field;
    if (field->unknown_order || field->physical == CE_PQ_INT96) return false;
    if (statistics->signed_order && (field->physical >= CE_PQ_BYTE_ARRAY || field->annotation == CE_PQ_UNSIGNED)) {
        return false;
    }
    return !ce_is_bytes(conversion->type) || field->annotation == CE_PQ_BARE || field->annotation == CE_PQ_TEXT;
}

/* Whether conversion keeps the order of all values between two that this is true of. */
static bool converts_in_order(const ce_pq_conversion *conversion, const uint8_t *physical) {
    const ce_pq_field *field = conversion->field;
    if (field->physical != CE_PQ_INT32 && field->physical != CE_PQ_INT64) return true;
    const bool is_int32 = field->physical == CE_PQ_INT32;
    const int64_t value = is_int32 ? (int32_t)ce_load32(physical) : (int64_t)ce_load64(physical);
    const unsigned width = ce_type_width(conversion->type);
    if (width < 8 && ce_bit_width(value < 0 ? ~value : value) >= 8 * width) return false;
    if (field->annotation == CE_PQ_UNSIGNED && value < 0) return false;
    const int64_t micros_per_unit = field->annotation == CE_PQ_MILLIS ? 1000 : 1;
    const int64_t first_agreed = is_int32 ? CE_FIRST_GREGORIAN_DAY : CE_FIRST_AGREED_MICROS / micros_per_unit;
    return conversion->rebase.mode != CE_REBASE_LEGACY || value >= first_agreed;
}

/* Clears *usable unless the statistic gives a bound. */
static ce_status read_bound(const ce_pq_conversion *conversion, ce_reader statistic, ce_arena *arena, ce_bound *out,
                            bool *usable, ce_error *err) {
    const ce_pq_field *field = conversion->field;
    const size_t size = statistic.bytes_left;
    const uint8_t *physical = statistic.at;
    ce_string string;
    uint32_t boolean;
    if (!physical) {
        *usable = false;
    } else if (field->physical == CE_PQ_BYTE_ARRAY) {
        string = ce_string_of(physical, (uint32_t)size);
        physical = (const uint8_t *)&string;
        *usable &= ce_is_bytes(conversion->type);
    } else if (field->physical == CE_PQ_BOOLEAN) {
        boolean = *physical & 1;
        physical = (const uint8_t *)&boolean;
        *usable &= size == 1;
    } else {
        *usable &= size == ce_pq_value_bytes(field) && converts_in_order(conversion, physical);
    }
    if (!*usable) return CE_OK;
    /* Refusing an ancient value is for the rows that are read. */
    ce_pq_conversion lenient = *conversion;
    lenient.rebase.mode = CE_REBASE_CORRECTED;
    ce_vector vector;
    CE_TRY(ce_pq_try_convert(&lenient, physical, 1, arena, &vector, err));
    *usable = vector.values;
    if (*usable) *out = bound_of(&vector);
    return CE_OK;
}

ce_status ce_bounds_from_statistics(const ce_pq_conversion *conversion, const ce_pq_statistics *statistics,
                                    bool only_nulls, ce_arena *arena, ce_bounds *out, ce_error *err) {
    *out = (ce_bounds){0};
    if (!conversion->run || conversion->inexact) return CE_OK;
    const bool required = conversion->field->max_definition == 0;
    out->only_nulls = only_nulls && !required;
    /* Some writers have counted only a leaf's own nulls, and not those of the structs above it. */
    const bool nulls_are_own = conversion->field->max_definition == (conversion->field->repetition == CE_PQ_OPTIONAL);
    out->no_nulls = required || (statistics->null_count == 0 && !only_nulls && nulls_are_own);
    out->has_range = !only_nulls && order_holds(conversion, statistics);
    CE_TRY(read_bound(conversion, statistics->min, arena, &out->min, &out->has_range, err));
    CE_TRY(read_bound(conversion, statistics->max, arena, &out->max, &out->has_range, err));
    /* A writer that met a NaN may have lost track of the other values. */
    const bool met_nan = ce_is_floating(conversion->type) && isnan(out->max.real);
    out->has_range = out->has_range && !met_nan && compare(conversion->type, &out->min, &out->max) <= 0;
    return CE_OK;
}

ce_bounds ce_bounds_of_constant(const ce_vector *constant) {
    if (!ce_vector_valid(constant, 0)) return (ce_bounds){.only_nulls = true};
    if (ce_is_nested(constant->type)) return (ce_bounds){.no_nulls = true};
    return (ce_bounds){.no_nulls = true, .has_range = true, .min = bound_of(constant), .max = bound_of(constant)};
}

/* Sets of outcomes: of comparing a column with a literal, and of a predicate. Null is neither true nor false. */
enum { BELOW = 1, EQUAL = 2, ABOVE = 4, ANY_ORDER = 7 };
enum { MAY_BE_TRUE = 1, MAY_BE_FALSE = 2, MAY_BE_EITHER = 3 };

static bool is_call(const ce_expr *expr, const char *name) {
    return expr->form == CE_EXPR_CALL && strcmp(expr->name, name) == 0;
}

static unsigned outcomes_of(bool may_be_true, bool may_be_false) {
    return (may_be_true ? MAY_BE_TRUE : 0) | (may_be_false ? MAY_BE_FALSE : 0);
}

/* Those of a column or of a field within it. NULL for any other expression. */
static const ce_bounds *bounds_of(const ce_bounds *columns, const ce_expr *expr) {
    if (expr->form == CE_EXPR_COLUMN) return &columns[expr->column];
    const ce_bounds *parent = is_call(expr, "field") ? bounds_of(columns, expr->args[0]) : NULL;
    return parent && parent->fields ? &parent->fields[*(const uint32_t *)expr->args[1]->literal.values] : NULL;
}

static unsigned possible_orders(const ce_bounds *columns, const ce_expr *column, const ce_expr *literal) {
    const ce_bounds *bounds = bounds_of(columns, column);
    if (!bounds || literal->form != CE_EXPR_LITERAL || !ce_types_match(column->type, literal->type)) return ANY_ORDER;
    if (bounds->only_nulls || !ce_vector_valid(&literal->literal, 0)) return 0;
    if (!bounds->has_range) return ANY_ORDER;
    const ce_bound value = bound_of(&literal->literal);
    const int low = compare(column->type, &bounds->min, &value), high = compare(column->type, &bounds->max, &value);
    const unsigned of_nan = !ce_is_floating(column->type) ? 0 : isnan(value.real) ? EQUAL : ABOVE;
    return (low < 0 ? BELOW : 0) | (low <= 0 && high >= 0 ? EQUAL : 0) | (high > 0 ? ABOVE : 0) | of_nan;
}

static unsigned comparison_outcomes(const ce_bounds *columns, const ce_expr *call, unsigned accepted) {
    const ce_expr *left = call->args[0], *right = call->args[1];
    unsigned orders = possible_orders(columns, left, right);
    if (left->form == CE_EXPR_LITERAL) {
        const unsigned mirrored = possible_orders(columns, right, left);
        orders = (mirrored & EQUAL) | (mirrored & BELOW ? ABOVE : 0) | (mirrored & ABOVE ? BELOW : 0);
    }
    return outcomes_of(orders & accepted, orders & ~accepted);
}

static bool may_be_in(const ce_bounds *columns, const ce_expr *call) {
    for (size_t i = 1; i < call->arg_count; i++) {
        if (possible_orders(columns, call->args[0], call->args[i]) & EQUAL) return true;
    }
    return false;
}

static bool may_start_with(const ce_bounds *columns, const ce_expr *column, const ce_expr *literal) {
    const unsigned orders = possible_orders(columns, column, literal);
    if (orders != ABOVE) return orders & EQUAL;
    const ce_string *min = &bounds_of(columns, column)->min.bytes, *prefix = literal->literal.values;
    return min->size >= prefix->size && memcmp(ce_string_data(min), ce_string_data(prefix), prefix->size) == 0;
}

static unsigned negate(unsigned outcomes) { return outcomes_of(outcomes & MAY_BE_FALSE, outcomes & MAY_BE_TRUE); }

static unsigned null_outcomes(const ce_bounds *columns, const ce_expr *operand) {
    if (operand->form == CE_EXPR_LITERAL) return ce_vector_valid(&operand->literal, 0) ? MAY_BE_FALSE : MAY_BE_TRUE;
    const ce_bounds *bounds = bounds_of(columns, operand);
    return bounds ? outcomes_of(!bounds->no_nulls, !bounds->only_nulls) : MAY_BE_EITHER;
}

static unsigned outcomes(const ce_bounds *columns, const ce_expr *expr);

/* OR is AND with its operands and its result negated. */
static unsigned connective_outcomes(const ce_bounds *columns, const ce_expr *call, bool is_or) {
    unsigned all = MAY_BE_EITHER, any = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        const unsigned operand = outcomes(columns, call->args[i]);
        all &= is_or ? negate(operand) : operand;
        any |= is_or ? negate(operand) : operand;
    }
    const unsigned conjunction = (all & MAY_BE_TRUE) | (any & MAY_BE_FALSE);
    return is_or ? negate(conjunction) : conjunction;
}

static unsigned outcomes(const ce_bounds *columns, const ce_expr *expr) {
    static const struct {
        const char *name;
        unsigned accepted;
    } comparisons[] = {{"equal", EQUAL},
                       {"less", BELOW},
                       {"less_equal", BELOW | EQUAL},
                       {"greater", ABOVE},
                       {"greater_equal", ABOVE | EQUAL}};
    const ce_bounds *bounds = bounds_of(columns, expr);
    if (bounds) {
        if (bounds->only_nulls) return 0;
        return bounds->has_range ? outcomes_of(bounds->max.integer, !bounds->min.integer) : MAY_BE_EITHER;
    }
    for (size_t i = 0; i < CE_COUNT(comparisons); i++) {
        if (is_call(expr, comparisons[i].name)) return comparison_outcomes(columns, expr, comparisons[i].accepted);
    }
    if (is_call(expr, "and") || is_call(expr, "or")) return connective_outcomes(columns, expr, is_call(expr, "or"));
    if (is_call(expr, "not")) return negate(outcomes(columns, expr->args[0]));
    if (is_call(expr, "is_null")) return null_outcomes(columns, expr->args[0]);
    if (is_call(expr, "is_not_null")) return negate(null_outcomes(columns, expr->args[0]));
    if (is_call(expr, "in")) return outcomes_of(may_be_in(columns, expr), true);
    if (is_call(expr, "starts_with")) return outcomes_of(may_start_with(columns, expr->args[0], expr->args[1]), true);
    if (is_call(expr, "null_safe_equal")) {
        const unsigned both_null = null_outcomes(columns, expr->args[0]) & null_outcomes(columns, expr->args[1]);
        return comparison_outcomes(columns, expr, EQUAL) | both_null | MAY_BE_FALSE;
    }
    return MAY_BE_EITHER;
}

bool ce_bounds_admit(const ce_bounds *columns, const ce_expr *predicate) {
    return outcomes(columns, predicate) & MAY_BE_TRUE;
}

bool ce_bounds_satisfy(const ce_bounds *columns, const ce_expr *predicate) {
    return is_call(predicate, "is_not_null") && null_outcomes(columns, predicate->args[0]) == MAY_BE_FALSE;
}

bool ce_bounds_admit_keys(const ce_bounds *bounds, const ce_key_filter *filter) {
    if (!bounds->has_range) return !bounds->only_nulls;
    const ce_int128 low = CE_MAX(bounds->min.integer, filter->min), high = CE_MIN(bounds->max.integer, filter->max);
    if (low > high || !filter->bitmap) return low <= high;
    const size_t first = (size_t)(low - filter->min), last = (size_t)(high - filter->min);
    for (size_t word = first / 64; word <= last / 64; word++) {
        if (filter->bitmap[word]) return true;
    }
    return false;
}
