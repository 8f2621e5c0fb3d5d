/* rounding.h: between doubles and decimal digits, as Java's BigDecimal goes. */
#pragma once
#include "functions/wide.h"

/* Which way a value goes that lies halfway. */
typedef enum { CE_HALF_UP, CE_HALF_EVEN } ce_tie;

/* The unscaled value of a finite double at a scale from 0 to CE_MAX_DIGITS. */
ce_wide ce_double_to_decimal(double value, unsigned scale, ce_tie tie);
/* The nearest double or, if `single`, a double that narrows to the nearest float. */
double ce_decimal_to_double(ce_int128 unscaled, unsigned scale, bool single);
