/* Decimal arithmetic against schoolbook arithmetic on digits, over random types and magnitudes. */
#include "expr/digits.h"
#include "tests/support/expressions.h"

enum { DIGITS = 120, ROWS = 6 };
typedef struct {
    int8_t digits[DIGITS]; /* Least significant first. */
    bool negative;
} number;

static number number_of(ce_int128 value, int shift) {
    number result = {.negative = value < 0};
    for (ce_uint128 rest = ce_magnitude(value); rest; rest /= 10) result.digits[shift++] = (int8_t)(rest % 10);
    return result;
}

static bool smaller(const number *a, const number *b) {
    int i = DIGITS - 1;
    while (i > 0 && a->digits[i] == b->digits[i]) i--;
    return a->digits[i] < b->digits[i];
}

/* Adds `factor` times b's magnitude, shifted, to a's, which must not go below zero. */
static void accumulate(number *a, const number *b, int factor, int shift) {
    for (int i = shift, carry = 0; i < DIGITS; i++) {
        const int sum = a->digits[i] + factor * b->digits[i - shift] + carry + 10;
        a->digits[i] = (int8_t)(sum % 10);
        carry = sum / 10 - 1;
    }
}

static number sum(number a, number b) {
    if (smaller(&a, &b)) return sum(b, a);
    accumulate(&a, &b, a.negative == b.negative ? 1 : -1, 0);
    return a;
}

static number product(number a, number b) {
    number result = {.negative = a.negative != b.negative};
    for (int i = 0; i <= CE_MAX_DIGITS; i++) accumulate(&result, &a, b.digits[i], i);
    return result;
}

static number quotient(number a, number b, number *rest) {
    number result = {.negative = a.negative != b.negative};
    *rest = (number){.negative = a.negative};
    for (int i = DIGITS - 1; i >= 0; i--) {
        memmove(rest->digits + 1, rest->digits, DIGITS - 1);
        rest->digits[0] = a.digits[i];
        for (; !smaller(rest, &b); result.digits[i]++) accumulate(rest, &b, -1, 0);
    }
    return result;
}

/* Rounds half up. False if the result has too many digits. */
static bool fit(number value, int scale, const ce_type *type, ce_int128 *out) {
    const int dropped = scale - type->scale;
    if (dropped > 0) accumulate(&value, &(number){.digits = {5}}, 1, dropped - 1);
    *out = 0;
    for (int i = DIGITS - 1; i >= dropped; i--) {
        const int digit = i < 0 ? 0 : value.digits[i];
        if (digit && i - dropped >= type->precision) return false;
        *out = *out * 10 + (value.negative ? -digit : digit);
    }
    return true;
}

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, CAST } operation;
static const char *const names[] = {"add", "subtract", "multiply", "divide", "remainder", "cast"};

static bool reference(operation op, ce_int128 a, ce_int128 b, const ce_type types[3], ce_int128 *out) {
    const int left = types[0].scale, right = types[1].scale, scale = CE_MAX(left, right);
    number rest;
    if ((op == DIVIDE || op == REMAINDER) && b == 0) return false;
    switch (op) {
    case CAST: return fit(number_of(a, 0), left, &types[2], out);
    case MULTIPLY: return fit(product(number_of(a, 0), number_of(b, 0)), left + right, &types[2], out);
    case DIVIDE: return fit(quotient(number_of(a, 39 + right), number_of(b, left), &rest), 39, &types[2], out);
    case REMAINDER:
        quotient(number_of(a, scale - left), number_of(b, scale - right), &rest);
        return fit(rest, scale, &types[2], out);
    default:
        return fit(sum(number_of(a, scale - left), number_of(op == ADD ? b : -b, scale - right)), scale, &types[2],
                   out);
    }
}

static ce_type draw_type(expr_fixture *fixture) {
    const uint8_t precision = (uint8_t)(test_random(&fixture->seed) % 3 ? 1 + test_random(&fixture->seed) % 38 : 38);
    const unsigned most = test_random(&fixture->seed) % 2 ? precision : CE_MIN(precision, 4);
    return (ce_type){
        .kind = CE_DECIMAL, .precision = precision, .scale = (uint8_t)(test_random(&fixture->seed) % (most + 1))};
}

/* Favours the edges: all nines, halves, and powers of two, where the lanes' bounds are decided. */
static ce_vector draw_vector(expr_fixture *fixture, const ce_type *type) {
    const unsigned digits = 1 + test_random(&fixture->seed) % type->precision;
    const unsigned width = CE_MAX(digits <= 9 ? 4U : digits <= 18 ? 8U : 16U, 4U << test_random(&fixture->seed) % 3);
    const ce_uint128 limit = ce_power_of_ten(digits);
    void *values = expr_scratch(fixture, ROWS * width);
    for (size_t i = 0; i < ROWS; i++) {
        const ce_uint128 any = ((ce_uint128)test_random(&fixture->seed) << 64 | test_random(&fixture->seed));
        const ce_uint128 choices[] = {any,    any, limit - 1, limit / 2, (ce_uint128)1 << (digits * 33 / 10 - any % 2),
                                      any % 3};
        const ce_int128 value = (ce_int128)(choices[test_random(&fixture->seed) % CE_COUNT(choices)] % limit);
        ce_integer_put(values, width, i, test_random(&fixture->seed) % 2 ? value : -value);
    }
    return ce_flat(type, width, values, NULL);
}

static ce_vector apply(expr_fixture *fixture, operation op, const ce_type types[3], const ce_vector columns[2]) {
    ce_expr *expr =
        expr_build(fixture, (ce_schema){2, types}, "{'call': '%s', 'type': 'decimal(%d,%d)', 'args': [%s]}", names[op],
                   types[2].precision, types[2].scale, op == CAST ? COLUMN(0) : COLUMN(0) "," COLUMN(1));
    assert_non_null(expr);
    ce_vector result;
    CHECK_OK(ce_expr_eval(expr, &(ce_batch){ROWS, NULL, 2, columns}, &fixture->arena, &result, &fixture->err),
             &fixture->err);
    return result;
}

static ce_int128 value_at(const ce_vector *vector, size_t row) {
    return ce_integer_at(vector->values, vector->width, row);
}

static void arithmetic_is_exact(void **state) {
    expr_fixture *fixture = *state;
    for (size_t round = 0; round < 12000; round++) {
        const operation op = (operation)(round % CE_COUNT(names));
        ce_type types[] = {draw_type(fixture), draw_type(fixture), draw_type(fixture)};
        const int natural = op == MULTIPLY ? types[0].scale + types[1].scale : CE_MAX(types[0].scale, types[1].scale);
        if (test_random(&fixture->seed) % 2) types[2].scale = (uint8_t)CE_MIN(natural, types[2].precision);
        ce_arena_reset(&fixture->arena);
        const ce_vector columns[] = {draw_vector(fixture, &types[0]), draw_vector(fixture, &types[1])};
        const ce_vector result = apply(fixture, op, types, columns);
        for (size_t i = 0; i < ROWS; i++) {
            ce_int128 expected;
            const bool fits = reference(op, value_at(&columns[0], i), value_at(&columns[1], i), types, &expected);
            if (fits != ce_vector_valid(&result, i) || (fits && expected != value_at(&result, i))) {
                fail_msg("%s differs in round %zu, row %zu", names[op], round, i);
            }
            if (fits) assert_true((expected < 0 ? ~expected : expected) >> result.magnitude_bits == 0);
        }
    }
}

static void small_values_of_wide_types_stay_in_64_bits(void **state) {
    expr_fixture *fixture = *state;
    const ce_type types[] = {{CE_DECIMAL, 32, 4, 0, NULL}, {CE_DECIMAL, 16, 2, 0, NULL}, {CE_DECIMAL, 38, 6, 0, NULL}};
    int64_t *values = expr_scratch(fixture, ROWS * sizeof *values);
    values[0] = -1000000;
    const ce_vector columns[] = {ce_flat(&types[0], 8, values, NULL), ce_flat(&types[1], 8, values, NULL)};
    const ce_vector result = apply(fixture, MULTIPLY, types, columns);
    assert_int_equal(result.width, 8);
    assert_int_equal(result.magnitude_bits, 20 + 20 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(arithmetic_is_exact),
                                       EXPR_TEST(small_values_of_wide_types_stay_in_64_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
