/* digits.h: integers in base ten. */
#pragma once
#include "base/bits.h"

enum { CE_MAX_DIGITS = 38, CE_MAX_LONG_DIGITS = 18, CE_INTEGER_TEXT_BYTES = 40 };

CE_INLINE ce_uint128 ce_magnitude(ce_int128 value) { return value < 0 ? -(ce_uint128)value : (ce_uint128)value; }

/* For exponents up to CE_MAX_DIGITS. */
CE_INLINE ce_uint128 ce_power_of_ten(unsigned exponent) {
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      10000000000000000000U};
    const unsigned low = CE_MIN(exponent, CE_COUNT(powers) - 1);
    return (ce_uint128)powers[low] * powers[exponent - low];
}

/* Writes any sign, then at least `min_digits` digits, which is at most 39. Returns the size; there is no terminator. */
size_t ce_write_integer(ce_int128 value, unsigned min_digits, char *text);

/* Puts a point before the last `places` digits that end at `end`, if there are any. Returns the new end. */
CE_INLINE char *ce_insert_point(char *end, unsigned places) {
    if (places == 0) return end;
    char *point = end - places;
    memmove(point + 1, point, places);
    *point = '.';
    return end + 1;
}
