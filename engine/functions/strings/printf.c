/* printf.c: format_number and format_string, as Java's DecimalFormat and Formatter write for the United States. */
#include <math.h>

#include "expr/digits.h"
#include "functions/rounding.h"
#include "functions/strings/radix.h"
#include "functions/strings/row.h"

/* Up to 14 digits, and one that decides the rounding, every version of Java finds the same ones in a double. */
enum { MOST_DOUBLE_DIGITS = 14, MAX_NUMBER_BYTES = 128 };

typedef struct {
    bool negative; /* A value that rounds to zero keeps its sign. */
    ce_uint128 digits;
    unsigned scale; /* How many of them follow the point. */
} fixed_point;

/* Formatter rounds half up, from the shortest digits that read back as the value. DecimalFormat rounds the exact value
 * half to even. False if the result would depend on more than that. */
static bool round_double(double value, unsigned scale, ce_rounding rounding, fixed_point *out) {
    if (scale > MOST_DOUBLE_DIGITS) return false;
    const double size = fabs(value), unit = (double)(int64_t)ce_power_of_ten(scale), below = floor(size * unit);
    if (!(below < (double)(int64_t)ce_power_of_ten(MOST_DOUBLE_DIGITS))) return false;
    const double half = (below + 0.5) / unit;
    bool up = size >= half;
    if (size == half && rounding == CE_HALF_EVEN) {
        if (below == 0 && scale >= 3) return false; /* Java misreads the ".0" of "5.0E-4". */
        const double excess = fma(size, unit, -(below + 0.5));
        up = excess > 0 || (excess == 0 && (int64_t)below % 2);
    }
    *out = (fixed_point){signbit(value) != 0, (uint64_t)below + up, scale};
    return true;
}

static fixed_point round_decimal(ce_int128 value, unsigned scale, unsigned most_scale) {
    fixed_point number = {value < 0, ce_magnitude(value), CE_MIN(scale, most_scale)};
    if (scale <= most_scale) return number;
    const ce_uint128 unit = ce_power_of_ten(scale - most_scale), rest = number.digits % unit;
    number.digits /= unit;
    number.digits += rest > unit / 2 || (rest == unit / 2 && number.digits % 2);
    return number;
}

/* Writes all but the sign, with `decimals` digits after the point, which is no fewer than the number has. */
static uint8_t *put_fixed_point(uint8_t *at, fixed_point number, unsigned decimals, bool grouped) {
    char digits[CE_INTEGER_TEXT_BYTES];
    const size_t whole = ce_write_integer((ce_int128)number.digits, number.scale + 1, digits) - number.scale;
    for (size_t i = 0; i < whole; i++) {
        if (grouped && i > 0 && (whole - i) % 3 == 0) *at++ = ',';
        *at++ = (uint8_t)digits[i];
    }
    if (decimals > 0) *at++ = '.';
    for (size_t i = 0; i < decimals; i++) *at++ = i < number.scale ? (uint8_t)digits[whole + i] : '0';
    return at;
}

static bool round_arg(const ce_row *row, size_t arg, unsigned decimals, ce_rounding rounding, fixed_point *out) {
    const ce_vector *numbers = &row->call->args[arg];
    const size_t slot = ce_vector_slot(numbers, row->index);
    switch (numbers->type->kind) {
    case CE_DOUBLE: return round_double(((const double *)numbers->values)[slot], decimals, rounding, out);
    case CE_FLOAT: return round_double(((const float *)numbers->values)[slot], decimals, rounding, out);
    default: *out = round_decimal(ce_row_integer(row, arg), numbers->type->scale, decimals); return true;
    }
}

static ce_text format_number(ce_row *row) {
    const int32_t decimals = ce_row_int(row, 1);
    if (decimals < 0) return ce_row_null(row);
    fixed_point number;
    if (decimals > CE_MAX_DIGITS || !round_arg(row, 0, (unsigned)decimals, CE_HALF_EVEN, &number)) {
        return ce_row_decline(row);
    }
    uint8_t *at = ce_row_room(row, MAX_NUMBER_BYTES);
    if (!at) return ce_empty_text();
    *at = '-';
    return ce_row_written(row, put_fixed_point(at + number.negative, number, (unsigned)decimals, true));
}

static ce_status format_number_batch(ce_call *call) { return ce_map_to_text(format_number, call); }

/* The plugin takes a format apart. After its first text, the arguments come in groups of these. The style is the flags
 * and the letter of a conversion, as in "0,d". */
enum { VALUE, STYLE, WIDTH, DECIMALS, TEXT_AFTER, GROUP_ARGS };

typedef struct {
    uint8_t letter;
    bool left, zeros, plus, grouped;
    unsigned width, decimals;
} conversion;

static bool is_literal(const ce_expr *expr, ce_kind kind) {
    return expr->form == CE_EXPR_LITERAL && expr->type->kind == kind;
}

static bool read_conversion(ce_expr *const *group, conversion *out) {
    if (!is_literal(group[STYLE], CE_STRING) || !is_literal(group[WIDTH], CE_INT) ||
        !is_literal(group[DECIMALS], CE_INT) || !is_literal(group[TEXT_AFTER], CE_STRING)) {
        return false;
    }
    *out = (conversion){.width = ce_load32(group[WIDTH]->literal.values),
                        .decimals = ce_load32(group[DECIMALS]->literal.values)};
    for (ce_text style = ce_text_at(&group[STYLE]->literal, 0); style.at < style.end; style.at++) {
        out->letter = *style.at;
        out->left |= *style.at == '-';
        out->zeros |= *style.at == '0';
        out->plus |= *style.at == '+';
        out->grouped |= *style.at == ',';
    }
    const ce_kinds takes = out->letter == 's' ? CE_TEXTS : out->letter == 'f' ? CE_FLOATS : CE_INTEGRALS;
    return (takes & CE_KIND(group[VALUE]->type->kind)) && out->decimals <= CE_MAX_DIGITS;
}

static ce_status bind_format(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    conversion *conversions;
    const size_t count = expr->arg_count / GROUP_ARGS;
    CE_ALLOC(conversions, pool, count, err);
    bool good = expr->arg_count == 1 + count * GROUP_ARGS;
    for (size_t i = 0; good && i < count; i++) good = read_conversion(&expr->args[1 + i * GROUP_ARGS], &conversions[i]);
    *bound = conversions;
    return good ? CE_OK : ce_bad_plan(err, "the arguments of \"format_string\" are not texts and conversions");
}

/* Java measures a text in UTF-16. */
static size_t java_length(ce_text text) {
    size_t length = 0;
    for (; text.at < text.end; text.at++) length += ((*text.at & 0xC0) != 0x80) + (*text.at >= 0xF0);
    return length;
}

static uint8_t *put_copies(uint8_t *at, char byte, size_t count) { return (uint8_t *)memset(at, byte, count) + count; }

/* `sign` is 0 if there is none. */
static uint8_t *put_aligned(uint8_t *at, const conversion *how, bool zeros, char sign, ce_text text) {
    const size_t length = how->width ? java_length(text) + (sign != 0) : 0;
    const size_t padding = how->width > length ? how->width - length : 0;
    if (!how->left && !zeros) at = put_copies(at, ' ', padding);
    if (sign) *at++ = (uint8_t)sign;
    if (zeros) at = put_copies(at, '0', padding);
    at = mempcpy(at, text.at, ce_text_size(text));
    return how->left ? put_copies(at, ' ', padding) : at;
}

/* NULL for a value that is left to Spark. */
static uint8_t *put_value(uint8_t *at, const ce_row *row, size_t arg, const conversion *how) {
    const ce_vector *values = &row->call->args[arg];
    if (!ce_vector_valid(values, row->index)) {
        const uint8_t *word = (const uint8_t *)(how->letter == 'X' ? "NULL" : "null");
        return put_aligned(at, how, false, 0,
                           (ce_text){word, word + (how->letter == 'f' ? CE_MIN(how->decimals, 4U) : 4)});
    }
    if (how->letter == 's') {
        const ce_text text = ce_row_text(row, arg);
        return ce_text_is_valid(text) ? put_aligned(at, how, false, 0, text) : NULL;
    }
    uint8_t digits[MAX_NUMBER_BYTES];
    if (how->letter == 'x' || how->letter == 'X') {
        const uint64_t bits = (uint64_t)ce_row_integer(row, arg) & UINT64_MAX >> (64 - 8 * values->width);
        const uint8_t *end = ce_put_radix(digits, bits, 16, how->letter == 'x' ? 'a' : 'A');
        return put_aligned(at, how, how->zeros, 0, (ce_text){digits, end});
    }
    fixed_point number;
    if (!round_arg(row, arg, how->decimals, CE_HALF_UP, &number)) return NULL;
    const uint8_t *end = put_fixed_point(digits, number, how->decimals, how->grouped);
    return put_aligned(at, how, how->zeros, number.negative ? '-' : how->plus ? '+' : 0, (ce_text){digits, end});
}

static ce_text format_string(ce_row *row) {
    const ce_call *call = row->call;
    const conversion *conversions = call->bound, *end = conversions + call->arg_count / GROUP_ARGS;
    size_t size = ce_text_size(ce_row_text(row, 0)), arg = 1;
    for (const conversion *how = conversions; how < end; how++, arg += GROUP_ARGS) {
        size += how->letter == 's' ? ce_text_size(ce_row_text(row, arg)) + strlen("null") : MAX_NUMBER_BYTES;
        size += how->width + ce_text_size(ce_row_text(row, arg + TEXT_AFTER));
    }
    uint8_t *at = ce_row_room(row, size);
    if (!at) return ce_empty_text();
    at = ce_put_text(at, ce_row_text(row, 0));
    arg = 1;
    for (const conversion *how = conversions; how < end; how++, arg += GROUP_ARGS) {
        at = put_value(at, row, arg, how);
        if (!at) return ce_row_decline(row);
        at = ce_put_text(at, ce_row_text(row, arg + TEXT_AFTER));
    }
    return ce_row_written(row, at);
}

static ce_status format_string_batch(ce_call *call) { return ce_map_to_text(format_string, call); }

const ce_function ce_printf_functions[] = {
    {"format_number",
     {CE_INTEGRALS | CE_FLOATS | CE_KIND(CE_DECIMAL), CE_INT32S},
     CE_TEXTS,
     .run = format_number_batch},
    {"format_string",
     {CE_TEXTS, CE_ATOMS | CE_OR_NULL},
     CE_TEXTS,
     .variadic = true,
     .bind = bind_format,
     .run = format_string_batch},
    {0},
};
