#include "functions/aggregate/grouping.h"

static void count_in_lanes(ce_grouping *grouping) {
    uint32_t lanes[CE_LANES][CE_LANE_STRIDE];
    for (size_t lane = 0; lane < CE_LANES; lane++) memset(lanes[lane], 0, grouping->group_count * sizeof(uint32_t));
    const uint32_t *groups = grouping->groups;
    size_t row = 0;
    for (; row + CE_LANES <= grouping->rows; row += CE_LANES) {
        for (size_t lane = 0; lane < CE_LANES; lane++) lanes[lane][groups[row + lane]]++;
    }
    for (; row < grouping->rows; row++) lanes[0][groups[row]]++;
    for (size_t group = 0; group < grouping->group_count; group++) {
        grouping->sizes[group] = 0;
        for (size_t lane = 0; lane < CE_LANES; lane++) grouping->sizes[group] += lanes[lane][group];
    }
}

const uint32_t *ce_grouping_sizes(ce_grouping *grouping) {
    if (grouping->group_count == 1) {
        grouping->sizes[0] = (uint32_t)grouping->rows;
    } else if (!grouping->has_sizes) {
        count_in_lanes(grouping);
    }
    grouping->has_sizes = true;
    return grouping->sizes;
}

ce_status ce_grouping_keep(ce_grouping **grouping, const uint64_t *kept, ce_vector *values, size_t value_count,
                           ce_arena *arena, ce_error *err) {
    const ce_grouping *all = *grouping;
    if (ce_bits_count(kept, all->rows) == all->rows) return CE_OK;
    uint16_t *positions;
    uint32_t *groups;
    CE_SCRATCH(positions, arena, all->rows, err);
    const size_t rows = ce_bits_to_selection(kept, all->rows, positions);
    CE_SCRATCH(groups, arena, rows, err);
    for (size_t i = 0; i < rows; i++) groups[i] = all->groups[positions[i]];
    CE_SCRATCH(*grouping, arena, 1, err);
    **grouping = (ce_grouping){.rows = rows, .groups = groups, .group_count = all->group_count, .positions = positions};
    for (size_t v = 0; v < value_count; v++)
        CE_TRY(ce_vector_select(&values[v], positions, rows, arena, &values[v], err));
    return CE_OK;
}

static uint64_t validity_word(const ce_vector *vector, size_t word) {
    if (vector->encoding == CE_CONSTANT) return ce_vector_valid(vector, 0) ? UINT64_MAX : 0;
    return vector->validity ? vector->validity[word] : UINT64_MAX;
}

ce_status ce_grouping_where(ce_grouping **grouping, const ce_vector *flags, bool wanted, ce_vector *values,
                            ce_arena *arena, ce_error *err) {
    const size_t rows = (*grouping)->rows;
    uint64_t kept[CE_BATCH_ROWS / 64];
    ce_vector flat;
    CE_TRY(ce_vector_flatten(flags, rows, arena, &flat, err));
    ce_bits_from_flags(flat.values, rows, kept);
    for (size_t w = 0; w < ce_words(rows); w++) kept[w] = (wanted ? kept[w] : ~kept[w]) & validity_word(&flat, w);
    return ce_grouping_keep(grouping, kept, values, values != NULL, arena, err);
}

ce_status ce_grouping_where_null(ce_grouping **grouping, const ce_vector *tested, bool is_null, ce_vector *values,
                                 ce_arena *arena, ce_error *err) {
    if (!is_null && !tested->validity) return CE_OK;
    uint64_t kept[CE_BATCH_ROWS / 64];
    for (size_t w = 0; w < ce_words((*grouping)->rows); w++) {
        kept[w] = is_null ? ~validity_word(tested, w) : validity_word(tested, w);
    }
    return ce_grouping_keep(grouping, kept, values, values != NULL, arena, err);
}

ce_status ce_grouping_flat_values(ce_grouping **grouping, ce_vector *values, size_t value_count, size_t first_tested,
                                  ce_arena *arena, ce_error *err) {
    uint64_t kept[CE_BATCH_ROWS / 64];
    for (size_t w = 0; w < ce_words((*grouping)->rows); w++) {
        kept[w] = UINT64_MAX;
        for (size_t v = first_tested; v < value_count; v++) kept[w] &= validity_word(&values[v], w);
    }
    CE_TRY(ce_grouping_keep(grouping, kept, values, value_count, arena, err));
    for (size_t v = 0; v < value_count; v++) {
        CE_TRY(ce_vector_flatten(&values[v], (*grouping)->rows, arena, &values[v], err));
        if (v >= first_tested) values[v].validity = NULL;
    }
    return CE_OK;
}
