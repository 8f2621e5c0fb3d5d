#include "plan/plan.h"

typedef struct shared_entry {
    struct shared_entry *next;
    const ce_json *node;
    ce_shared_join_table table;
} shared_entry;

struct ce_plan {
    ce_pool *pool; /* Only bookkeeping, which is too small to charge. */
    const ce_json *json;
    const ce_memory_host *memory;
    pthread_mutex_t lock; /* For the pool and the list. */
    shared_entry *shared;
};

static ce_status fill_plan(ce_pool *pool, const char *json, const ce_memory_host *memory, ce_plan **out,
                           ce_error *err) {
    ce_plan *plan;
    CE_ALLOC(plan, pool, 1, err);
    *plan = (ce_plan){.pool = pool, .memory = memory, .lock = PTHREAD_MUTEX_INITIALIZER};
    CE_TRY(ce_json_parse(pool, json, &plan->json, err));
    *out = plan;
    return CE_OK;
}

ce_status ce_plan_new(const char *json, const ce_memory_host *memory, ce_plan **out, ce_error *err) {
    *out = NULL;
    ce_pool *pool = ce_pool_root(NULL, err);
    if (pool && fill_plan(pool, json, memory, out, err) == CE_OK) return CE_OK;
    ce_pool_destroy(pool);
    return CE_FAILED;
}

void ce_plan_free(ce_plan *plan) {
    if (!plan) return;
    for (const shared_entry *entry = plan->shared; entry; entry = entry->next) ce_pool_destroy(entry->table.pool);
    ce_pool_destroy(plan->pool);
}

const ce_json *ce_plan_json(const ce_plan *plan) { return plan->json; }

ce_status ce_plan_shared_table(ce_plan *plan, const ce_json *node, ce_shared_join_table **out, ce_error *err) {
    pthread_mutex_lock(&plan->lock);
    shared_entry *entry = plan->shared;
    while (entry && entry->node != node) entry = entry->next;
    if (!entry && (entry = ce_pool_alloc(plan->pool, sizeof *entry, err))) {
        *entry = (shared_entry){plan->shared, node, {.lock = PTHREAD_MUTEX_INITIALIZER, .memory = plan->memory}};
        plan->shared = entry;
    }
    pthread_mutex_unlock(&plan->lock);
    if (!entry) return CE_FAILED;
    *out = &entry->table;
    return CE_OK;
}
