#include "ops/partitioning.h"

#include "vector/key_hash.h"

typedef struct {
    ce_partitioning partitioning;
    ce_expr *const *keys;
    size_t key_count;
} by_hash;

typedef struct {
    ce_partitioning partitioning;
    uint32_t next;
} in_turn;

static ce_status assign_by_hash(ce_partitioning *self, const ce_batch *batch, ce_arena *arena, uint32_t *partitions,
                                ce_error *err) {
    const by_hash *hash = (by_hash *)self;
    ce_batch keys;
    CE_TRY(ce_exprs_eval(hash->keys, hash->key_count, batch, arena, &keys, err));
    return ce_spark_partitions(&keys, self->count, arena, partitions, err);
}

ce_status ce_hash_partitioning_open(ce_pool *pool, uint32_t count, ce_expr *const *keys, size_t key_count,
                                    ce_partitioning **out, ce_error *err) {
    by_hash *hash;
    CE_ALLOC(hash, pool, 1, err);
    *hash = (by_hash){{count, assign_by_hash}, keys, key_count};
    *out = &hash->partitioning;
    return CE_OK;
}

static ce_status assign_in_turn(ce_partitioning *self, const ce_batch *batch, ce_arena *arena, uint32_t *partitions,
                                ce_error *err) {
    (void)arena, (void)err;
    in_turn *dealer = (in_turn *)self;
    for (size_t i = 0; i < batch->rows; i++) {
        partitions[i] = dealer->next++;
        if (dealer->next == self->count) dealer->next = 0;
    }
    return CE_OK;
}

ce_status ce_round_robin_open(ce_pool *pool, uint32_t count, uint64_t task, ce_partitioning **out, ce_error *err) {
    in_turn *dealer;
    CE_ALLOC(dealer, pool, 1, err);
    *dealer = (in_turn){{count, assign_in_turn}, (uint32_t)(ce_hash64(task) % count)};
    *out = &dealer->partitioning;
    return CE_OK;
}
