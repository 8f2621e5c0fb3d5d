#include "expr/digits.h"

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
