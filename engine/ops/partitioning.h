/* partitioning.h: how a shuffle chooses each row's reducer. */
#pragma once
#include "expr/expr.h"

typedef struct ce_partitioning ce_partitioning;
struct ce_partitioning {
    uint32_t count;
    /* The batch is dense. */
    ce_status (*assign)(ce_partitioning *self, const ce_batch *batch, ce_arena *arena, uint32_t *partitions,
                        ce_error *err);
};

/* Spark's own, so that the other side of a join may come from the JVM. With no keys, all rows go to one reducer. */
CE_CHECKED ce_status ce_hash_partitioning_open(ce_pool *pool, uint32_t count, ce_expr *const *keys, size_t key_count,
                                               ce_partitioning **out, ce_error *err);
/* Deals rows out in turn, from a reducer that depends on `task`. A retry repeats it only if the rows are sorted. */
CE_CHECKED ce_status ce_round_robin_open(ce_pool *pool, uint32_t count, uint64_t task, ce_partitioning **out,
                                         ce_error *err);
