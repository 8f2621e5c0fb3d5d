/* float_digits.h: between floats and their decimal digits, as Java goes. */
#pragma once
#include "expr/digits.h"

/* The magnitude `digits` * 10^`exponent`. The last digit is not zero. */
typedef struct {
    uint64_t digits;
    int exponent;
} ce_float_digits;

/* The digits that Double.toString prints for a finite value other than zero, or Float.toString if `single`.
 * False for those whose digits may depend on the Java version, and for the very small.
 * It is true for every double from 1e-15 to 2^53, except powers of two below 2^-21. */
bool ce_shortest_digits(double value, bool single, ce_float_digits *out);

/* Writes what Double.toString or Float.toString would, and returns its end. NULL where ce_shortest_digits fails. */
char *ce_write_float(double value, bool single, char *at);

/* The nearest double or, if `single`, a double that narrows to the nearest float. */
double ce_decimal_to_double(ce_int128 unscaled, int scale, bool single);
