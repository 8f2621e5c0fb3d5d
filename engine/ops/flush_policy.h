/* flush_policy.h: when a partial aggregate should let its groups go, and when it should stop grouping. */
#pragma once
#include "ops/group_table.h"

/* Start from {0}. */
typedef struct {
    size_t rows_to_pass; /* While positive, rows should pass through ungrouped. The caller counts it down. */
    size_t table_rows;   /* Since the last flush. */
    /* Since the last verdict. */
    size_t rows, new_groups;
    bool hit_old_group;
} ce_flush_policy;

/* Notes a batch that left the table with `group_count` groups, and perhaps with no memory for more. True if they should
 * be flushed now. */
bool ce_flush_policy_note(ce_flush_policy *policy, size_t rows, ce_group_hits hits, size_t group_count, bool is_full);
