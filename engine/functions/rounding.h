/* rounding.h: doubles rounded to decimal places, as Java's BigDecimal does it. */
#pragma once
#include "functions/wide.h"

typedef enum { CE_HALF_UP, CE_HALF_EVEN, CE_CEILING, CE_FLOOR } ce_rounding;

/* The unscaled value of a finite double at a scale within CE_MAX_DIGITS of zero, rounded half up or half even.
 * False if that turns on digits which ce_shortest_digits does not give. */
bool ce_double_to_decimal(double value, int scale, ce_rounding rounding, ce_wide *out);
