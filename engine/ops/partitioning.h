/* partitioning.h: how a shuffle chooses each row's reducer. */
#pragma once
#include "vector/vector.h"

typedef struct ce_partitioning ce_partitioning;
struct ce_partitioning {
    uint32_t count;
    /* The batch is dense. */
    ce_status (*assign)(ce_partitioning *self, const ce_batch *batch, ce_arena *arena, uint32_t *partitions,
                        ce_error *err);
};
