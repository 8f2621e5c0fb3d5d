/* sort_merger.h: merges sorted runs, each a partition of a store. Among equal rows, the earlier run's come first. */
#pragma once
#include "ops/ordering.h"
#include "store/store.h"

enum { CE_MAX_MERGED_RUNS = 128 };

typedef struct ce_merger ce_merger;

/* Takes at least one run, from `first_run` on. */
CE_CHECKED ce_status ce_merger_open(ce_pool *pool, ce_store *store, uint32_t first_run, size_t run_count,
                                    ce_ordering ordering, ce_merger **out, ce_error *err);
/* At most `most_rows` rows, wholly in `arena`. None at the end. */
CE_CHECKED ce_status ce_merger_next(ce_merger *merger, size_t most_rows, ce_arena *arena, ce_batch *out, ce_error *err);
/* Frees it early, which must be before its store. Accepts NULL. */
void ce_merger_close(ce_merger *merger);
