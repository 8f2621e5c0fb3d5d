#include "expr/digits.h"

ce_uint128 ce_power_of_ten(unsigned exponent) {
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

size_t ce_write_integer(ce_int128 value, unsigned min_digits, char *text) {
    char digits[CE_INTEGER_TEXT_BYTES];
    char *const end = digits + sizeof digits;
    char *at = end;
    ce_uint128 wide = ce_magnitude(value);
    for (; wide > UINT64_MAX; wide /= 10) *--at = (char)('0' + wide % 10);
    for (uint64_t rest = (uint64_t)wide; rest > 0 || end - at < min_digits; rest /= 10) *--at = (char)('0' + rest % 10);
    if (value < 0) *--at = '-';
    memcpy(text, at, (size_t)(end - at));
    return (size_t)(end - at);
}
