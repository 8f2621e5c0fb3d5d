/* join_probe.h: joins probe batches with one sealed table, then returns the table's own leftover rows.
 * Results keep the order of the probe rows. */
#pragma once
#include "ops/join_columns.h"

typedef struct ce_prober ce_prober;

CE_CHECKED ce_status ce_prober_open(ce_pool *pool, const ce_join_layout *layout, const ce_join_table *table,
                                    ce_prober **out, ce_error *err);
/* Accepts NULL. */
void ce_prober_close(ce_prober *prober);

/* Takes a batch of carried columns, which must outlive the calls of ce_prober_next that it causes.
 * When the build side comes in several tables, `matched` has a flag for each live row, which gathers their verdicts,
 * and rows are kept on their own only against the last. Otherwise it is NULL. */
CE_CHECKED ce_status ce_prober_start(ce_prober *prober, const ce_batch *batch, uint8_t *matched, bool last_table,
                                     ce_error *err);
/* Whether the batch may give more results. */
bool ce_prober_busy(const ce_prober *prober);
/* Does a bounded amount of work. The result, in `arena`, may have no rows. */
CE_CHECKED ce_status ce_prober_next(ce_prober *prober, ce_arena *arena, ce_batch *out, ce_error *err);

/* After the last probe batch: whether build rows remain to be returned on their own, and the next of them, if any. */
bool ce_prober_has_leftovers(const ce_prober *prober);
CE_CHECKED ce_status ce_prober_next_leftovers(ce_prober *prober, ce_arena *arena, ce_batch *out, ce_error *err);
