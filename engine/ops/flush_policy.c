#include "ops/flush_policy.h"

enum {
    /* Enough to tell apart hit rates near 1%. */
    VERDICT_ROWS = 64 * 1024,
    /* A task seldom has the rows to repeat more distinct keys than this. */
    MOST_USEFUL_GROUPS = 4 * 1024 * 1024,
    /* Data can change along a task, so grouping gets another try after so many rows. */
    PASSED_ROWS = 32 * VERDICT_ROWS,
};

static bool reduces(size_t rows, size_t groups) { return groups <= rows - rows / 4; }

/* Random keys hit a young table seldom, even if they will reduce well in the end. With g of k keys in the table a row
 * hits with chance g / k, so the hit rate gives an estimate of k. */
static bool is_futile(const ce_flush_policy *policy, size_t group_count) {
    const size_t hits = policy->rows - policy->new_groups;
    const size_t mean_groups = group_count - CE_MIN(group_count, policy->new_groups / 2);
    return !reduces(policy->rows, policy->new_groups) && mean_groups * policy->rows > hits * MOST_USEFUL_GROUPS;
}

static bool flush(ce_flush_policy *policy, bool then_pass) {
    *policy = (ce_flush_policy){.rows_to_pass = then_pass ? PASSED_ROWS : 0};
    return true;
}

bool ce_flush_policy_note(ce_flush_policy *policy, size_t rows, ce_group_hits hits, size_t group_count, bool is_full) {
    policy->table_rows += rows;
    if (is_full) return flush(policy, !reduces(policy->table_rows, group_count));
    policy->rows += rows;
    policy->new_groups += hits.new_groups;
    policy->hit_old_group |= hits.oldest_group + (size_t)CE_BATCH_ROWS < group_count - hits.new_groups;
    if (policy->rows < VERDICT_ROWS) return false;
    if (is_futile(policy, group_count)) return flush(policy, true);
    /* Clustered keys never return, so a table that outgrows the cache gains nothing. */
    if (!policy->hit_old_group && group_count > 2 * CE_BATCH_ROWS) return flush(policy, false);
    *policy = (ce_flush_policy){.table_rows = policy->table_rows};
    return false;
}
