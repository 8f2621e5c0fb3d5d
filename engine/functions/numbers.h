/* numbers.h: integers and floats of a width that is known only at run time. */
#pragma once
#include <math.h>

#include "base/bits.h"

CE_INLINE int64_t ce_max_of_width(unsigned width) { return INT64_MAX >> (64 - 8 * width); }

CE_INLINE double ce_floating_at(const void *values, bool single, size_t i) {
    return single ? ((const float *)values)[i] : ((const double *)values)[i];
}
CE_INLINE void ce_floating_put(void *values, bool single, size_t i, double value) {
    if (single) {
        ((float *)values)[i] = (float)value;
    } else {
        ((double *)values)[i] = value;
    }
}

/* Java's conversion: towards zero and saturating, with zero for NaN. Bytes and shorts are cut from the int. */
CE_INLINE int64_t ce_truncate_double(double value, unsigned width) {
    const int64_t max = width == 8 ? INT64_MAX : INT32_MAX;
    if (isnan(value)) return 0;
    return value >= (double)max ? max : value <= (double)(-max - 1) ? -max - 1 : (int64_t)value;
}
