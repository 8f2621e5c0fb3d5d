/* grouping.h: the group of each row of a dense batch. Accumulators narrow it to the rows that concern them, so that
 * their loops meet neither nulls nor filters. */
#pragma once
#include "vector/vector.h"

/* Rows that update one of a few totals would each wait for the store before. So up to CE_FEW_GROUPS groups get CE_LANES
 * subtotals each, which consecutive rows use in turn. */
enum { CE_FEW_GROUPS = 64, CE_LANES = 8 };
/* Lanes are padded, since addresses that are equal in their low bits look like dependencies to a CPU. */
enum { CE_LANE_STRIDE = CE_FEW_GROUPS + 8 };

typedef struct {
    size_t rows;
    const uint32_t *groups;
    size_t group_count;        /* In the whole table. */
    size_t new_groups;         /* The table's last groups, which are new and each sure to have a row here. */
    const uint16_t *positions; /* Of these rows, in the grouping that they were narrowed from. */
    bool has_sizes;
    uint32_t sizes[CE_FEW_GROUPS];
} ce_grouping;

/* Whether lanes pay: adding them up must cost less than the rows do. */
CE_INLINE bool ce_grouping_is_few(const ce_grouping *grouping) {
    return grouping->group_count <= CE_FEW_GROUPS && grouping->rows >= 2 * CE_LANES * grouping->group_count;
}
/* For loops over the rows: starts to load the state that a later row will update, `width` bytes for each group. */
CE_INLINE void ce_prefetch_state(const void *states, size_t width, const uint32_t *groups, size_t row, size_t rows) {
    enum { DISTANCE = 48 };
    if (row + DISTANCE < rows) __builtin_prefetch((const uint8_t *)states + groups[row + DISTANCE] * width, 1);
}

/* The number of rows in each of a few groups, counted once for all who ask. */
const uint32_t *ce_grouping_sizes(ce_grouping *grouping);

/* These replace *grouping, unless they keep every row, and narrow `values` along with it, unless it is NULL. */

/* Keeps the rows whose bits are set, of `value_count` vectors. */
CE_CHECKED ce_status ce_grouping_keep(ce_grouping **grouping, const uint64_t *kept, ce_vector *values,
                                      size_t value_count, ce_arena *arena, ce_error *err);
/* Keeps the rows where the vectors from `first_tested` on all have a value, and makes every vector flat. */
CE_CHECKED ce_status ce_grouping_flat_values(ce_grouping **grouping, ce_vector *values, size_t value_count,
                                             size_t first_tested, ce_arena *arena, ce_error *err);
/* Keeps the rows where a boolean vector is `wanted`, and so not null. */
CE_CHECKED ce_status ce_grouping_where(ce_grouping **grouping, const ce_vector *flags, bool wanted, ce_vector *values,
                                       ce_arena *arena, ce_error *err);
/* Keeps the rows where `tested` is null, or else those where it is not. */
CE_CHECKED ce_status ce_grouping_where_null(ce_grouping **grouping, const ce_vector *tested, bool is_null,
                                            ce_vector *values, ce_arena *arena, ce_error *err);
