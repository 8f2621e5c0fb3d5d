/* float_digits.c: exact arithmetic in 128 bits, which covers the magnitudes that data has without a table of powers.
 *
 * Since version 19, Java prints the shortest decimal that rounds to the value, and of those the nearest. Java 17 does
 * the same, except that it
 *   - prints more digits than it needs for many large whole numbers, and a wrong last digit for some;
 *   - looks only half as far above a power of two.
 * So for those two kinds the digits are certain only if they are the exact value. */
#include "functions/float_digits.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Up to these, a power of five leaves room for a significand in 128 bits, and fits 64 bits alone. */
enum { MOST_PLACES = 31, MOST_BINARY_EXPONENT = 100, MOST_LONG_FIVES = 27 };

static ce_uint128 power_of_five(unsigned exponent) { return ce_power_of_ten(exponent) >> exponent; }

/* A value on a ruler whose marks are a power of ten apart. That power is the largest within the gap to the next value,
 * so at least one mark rounds to the value, and at most one of every tenth mark does. */
typedef struct {
    uint64_t mark;    /* The last one that is not above the value. */
    ce_uint128 past;  /* How far the value lies past it, */
    ce_uint128 step;  /* the distance between marks, */
    ce_uint128 reach; /* and half the gap to the next value, all in one unit. */
} position;

static position locate(uint64_t significand, int exponent, int places) {
    if (exponent <= 0) {
        const unsigned step_bits = (unsigned)(1 - exponent - places);
        const ce_uint128 reach = power_of_five((unsigned)places), step = (ce_uint128)1 << step_bits;
        const ce_uint128 value = 2 * significand * reach;
        return (position){(uint64_t)(value >> step_bits), value & (step - 1), step, reach};
    }
    const ce_uint128 reach = (ce_uint128)1 << (exponent + places), step = 2 * power_of_five((unsigned)-places);
    const ce_uint128 value = 2 * significand * reach;
    return (position){(uint64_t)(value / step), value % step, step, reach};
}

CE_INLINE void drop_zeros(ce_float_digits *number, unsigned count) {
    const uint64_t power = (uint64_t)ce_power_of_ten(count);
    if (number->digits % power) return;
    number->digits /= power;
    number->exponent += (int)count;
}

bool ce_shortest_digits(double value, bool single, ce_float_digits *out) {
    const uint64_t bits = ce_load64(&value), leading_bit = UINT64_C(1) << (DBL_MANT_DIG - 1);
    const int unused_bits = single ? DBL_MANT_DIG - FLT_MANT_DIG : 0;
    const uint64_t fraction = bits & (leading_bit - 1);
    const int exponent = (int)(bits << 1 >> DBL_MANT_DIG) + DBL_MIN_EXP - DBL_MANT_DIG - 1 + unused_bits;
    const int places = -(exponent * 315653 >> 20); /* The factor is log10(2). */
    if (places > MOST_PLACES || exponent > MOST_BINARY_EXPONENT) return false;

    const position at = locate((leading_bit | fraction) >> unused_bits, exponent, places);
    const ce_uint128 down = at.mark % 10 * at.step + at.past, up = 10 * at.step - down;
    /* Versions differ too on a decimal that lies just halfway between two large whole numbers. */
    if (down == at.reach || up == at.reach) return false;
    const bool rounds_up = 2 * at.past + at.mark % 2 > at.step; /* The step is even, so halves go to even. */
    const uint64_t mark = down < at.reach ? at.mark / 10 * 10
                          : up < at.reach ? at.mark / 10 * 10 + 10
                                          : at.mark + rounds_up;
    const bool is_exact = mark == at.mark && at.past == 0;
    if (!is_exact && (fraction == 0 || exponent > 0)) return false;

    *out = (ce_float_digits){mark, -places};
    if (mark % 10) return true;
    drop_zeros(out, 1);
    for (unsigned count = 8; count > 0; count /= 2) drop_zeros(out, count);
    return true;
}

/* Writes `digits` with a point before the last `places` of them, and a zero after it if there are none. */
static char *write_with_point(uint64_t digits, unsigned places, char *at) {
    at += ce_write_integer(digits, places + 1, at);
    return places ? ce_insert_point(at, places) : mempcpy(at, ".0", 2);
}

char *ce_write_float(double value, bool single, char *at) {
    if (isnan(value)) return stpcpy(at, "NaN");
    if (signbit(value)) *at++ = '-';
    if (isinf(value) || value == 0) return stpcpy(at, value == 0 ? "0.0" : "Infinity");
    ce_float_digits number;
    if (!ce_shortest_digits(value, single, &number)) return NULL;
    if (fabs(value) >= 1e-3 && fabs(value) < 1e7) {
        const uint64_t zeros = (uint64_t)ce_power_of_ten((unsigned)CE_MAX(number.exponent, 0));
        return write_with_point(number.digits * zeros, (unsigned)CE_MAX(-number.exponent, 0), at);
    }
    unsigned places = 0;
    while (number.digits >= ce_power_of_ten(places + 1)) places++;
    at = write_with_point(number.digits, places, at);
    *at++ = 'E';
    return at + ce_write_integer(number.exponent + (int)places, 1, at);
}

/* The quotient has ten bits to spare, of which the last tells whether more follow. So converting it rounds correctly.
 */
static double divide_by_power_of_ten(uint64_t dividend, unsigned scale, bool single) {
    const uint64_t fives = (uint64_t)power_of_five(scale);
    const unsigned shift = 63 + ce_bit_width(fives) - ce_bit_width(dividend);
    const ce_uint128 shifted = (ce_uint128)dividend << shift;
    const uint64_t quotient = (uint64_t)(shifted / fives);
    const uint64_t sticky = quotient | ((ce_uint128)quotient * fives != shifted);
    return ldexp(single ? (float)sticky : (double)sticky, -(int)(shift + scale));
}

/* The text has no decimal point, so the locale plays no part. */
static double parse_decimal(ce_int128 unscaled, int scale, bool single) {
    char text[CE_INTEGER_TEXT_BYTES + sizeof "e-2147483647"];
    char *at = text + ce_write_integer(unscaled, 1, text);
    *at++ = 'e';
    at[ce_write_integer(-scale, 1, at)] = '\0';
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

double ce_decimal_to_double(ce_int128 unscaled, int scale, bool single) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const ce_uint128 magnitude = ce_magnitude(unscaled);
    /* While both of its operands are exact, a division or a product is correctly rounded too. */
    if (abs(scale) <= (single ? 10 : 22) && magnitude < UINT64_C(1) << (single ? FLT_MANT_DIG : DBL_MANT_DIG)) {
        return scale >= 0 ? (double)(int64_t)unscaled / powers[scale] : (double)(int64_t)unscaled * powers[-scale];
    }
    if (scale < 0 || scale > MOST_LONG_FIVES || magnitude > UINT64_MAX) return parse_decimal(unscaled, scale, single);
    const double quotient = divide_by_power_of_ten((uint64_t)magnitude, (unsigned)scale, single);
    return unscaled < 0 ? -quotient : quotient;
}
