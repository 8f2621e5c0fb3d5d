#include "functions/aggregate/subtotals.h"

/* `codes` is a constant NULL for a flat vector. */
CE_INLINE int64_t value_at(unsigned width, const void *values, const uint32_t *codes, size_t row) {
    return (int64_t)ce_integer_at(values, width, codes ? codes[row] : row);
}

CE_INLINE unsigned magnitude(unsigned width, const void *values, const uint32_t *codes, size_t rows) {
    uint64_t low = 0, high = 0;
    for (size_t row = 0; row < rows; row++) {
        const int64_t value = value_at(width, values, codes, row);
        const int64_t upper =
            width == 16 ? (int64_t)(ce_integer_at(values, 16, codes ? codes[row] : row) >> 64) : value;
        const int64_t sign = upper < 0 ? -1 : 0;
        low |= (uint64_t)(value ^ sign);
        if (width == 16) high |= (uint64_t)(upper ^ sign);
    }
    return high ? 64 + ce_bit_width(high) : ce_bit_width(low | 1);
}

unsigned ce_measure_magnitude(const ce_vector *vector, size_t rows) {
    if (vector->encoding == CE_FLAT) return CE_BY_WIDTH(vector->width, magnitude, vector->values, NULL, rows);
    return CE_BY_WIDTH(vector->width, magnitude, vector->values, vector->codes, rows);
}

CE_INLINE int64_t sum_all(unsigned width, const void *values, const uint32_t *codes, size_t rows) {
    int64_t sum = 0;
    for (size_t row = 0; row < rows; row++) sum += value_at(width, values, codes, row);
    return sum;
}

CE_INLINE void sum_in_lanes(unsigned width, const void *values, const uint32_t *codes, const ce_grouping *grouping,
                            int64_t *subtotals) {
    const uint32_t *groups = grouping->groups;
    const size_t rows = grouping->rows;
    if (grouping->group_count == 1) {
        *subtotals = sum_all(width, values, codes, rows);
        return;
    }
    int64_t lanes[CE_LANES][CE_LANE_STRIDE];
    for (size_t lane = 0; lane < CE_LANES; lane++) memset(lanes[lane], 0, grouping->group_count * sizeof(int64_t));
    size_t row = 0;
    for (; row + CE_LANES <= rows; row += CE_LANES) {
        for (size_t lane = 0; lane < CE_LANES; lane++) {
            lanes[lane][groups[row + lane]] += value_at(width, values, codes, row + lane);
        }
    }
    for (; row < rows; row++) lanes[0][groups[row]] += value_at(width, values, codes, row);
    for (size_t group = 0; group < grouping->group_count; group++) {
        subtotals[group] = 0;
        for (size_t lane = 0; lane < CE_LANES; lane++) subtotals[group] += lanes[lane][group];
    }
}

static bool is_small(const ce_vector *vector, size_t rows) {
    if (vector->width <= 4 || (vector->magnitude_bits && vector->magnitude_bits <= CE_SUBTOTAL_VALUE_BITS)) return true;
    return ce_measure_magnitude(vector, rows) <= CE_SUBTOTAL_VALUE_BITS;
}

bool ce_subtotals(const ce_grouping *grouping, const ce_vector *vector, int64_t subtotals[CE_FEW_GROUPS]) {
    if (!is_small(vector, grouping->rows)) return false;
    const uint32_t *codes = vector->encoding == CE_DICTIONARY ? vector->codes : NULL;
    if (codes) {
        CE_BY_WIDTH(vector->width, sum_in_lanes, vector->values, codes, grouping, subtotals);
    } else {
        CE_BY_WIDTH(vector->width, sum_in_lanes, vector->values, NULL, grouping, subtotals);
    }
    return true;
}
