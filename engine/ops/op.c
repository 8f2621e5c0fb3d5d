#include "ops/op.h"

#include <time.h>

#include "vector/nested.h"

/* A call into the JVM is too slow for every batch. */
enum { POLL_INTERVAL_NS = 5 * 1000 * 1000 };

int64_t ce_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void *ce_op_new(ce_pipeline *pipeline, const ce_op_class *kind, size_t size, ce_schema schema, ce_error *err) {
    ce_pool *pool = ce_pool_child(pipeline->pool, err);
    ce_op *op = pool ? ce_pool_zalloc(pool, size, err) : NULL;
    if (!op) return NULL;
    *op = (ce_op){.kind = kind,
                  .pipeline = pipeline,
                  .pool = pool,
                  .scratch = {.pool = pool},
                  .schema = schema,
                  .sibling = pipeline->ops};
    pipeline->ops = op;
    return op;
}

static ce_status poll_at(ce_pipeline *pipeline, int64_t now_ns, ce_error *err) {
    if (now_ns < pipeline->next_poll_ns) return CE_OK;
    const ce_host *host = pipeline->host;
    if (host->cancelled && host->cancelled(host->context)) return ce_fail(err, CE_ERROR_CANCELLED, NULL);
    pipeline->next_poll_ns = now_ns + POLL_INTERVAL_NS;
    return CE_OK;
}

ce_status ce_op_poll(ce_op *op, ce_error *err) { return poll_at(op->pipeline, ce_now_ns(), err); }

ce_stopwatch ce_stopwatch_start(const ce_op *op) { return (ce_stopwatch){ce_now_ns(), op->pipeline->charged_ns}; }

void ce_stopwatch_charge(ce_stopwatch watch, ce_op *op) {
    const int64_t own_ns = ce_now_ns() - watch.start_ns - (op->pipeline->charged_ns - watch.charged_ns);
    op->metrics.time_ns += own_ns;
    op->pipeline->charged_ns += own_ns;
}

static ce_status keep_all_columns(ce_op *op, ce_error *err) {
    bool *used;
    CE_SCRATCH(used, &op->scratch, op->schema.count, err);
    memset(used, true, op->schema.count);
    return ce_op_prune(op, used, err);
}

static void clear_error(void *err) { ce_error_reset(err); }

ce_status ce_op_put_off(ce_op *op, ce_error *err) {
    CE_ZALLOC(op->put_off, op->pool, 1, err);
    CE_TRY(ce_pool_defer(op->pool, clear_error, op->put_off, err));
    ce_error_move(err, op->put_off);
    return CE_OK;
}

typedef enum { AS_MADE, PACKED, PACKED_AND_DENSE } batch_form;

static ce_status pull(ce_op *op, batch_form form, const ce_batch **out, ce_error *err) {
    *out = NULL;
    if (op->finished) return CE_OK;
    if (op->put_off) {
        ce_error_move(op->put_off, err);
        return CE_FAILED;
    }
    const ce_stopwatch watch = ce_stopwatch_start(op);
    CE_TRY(poll_at(op->pipeline, watch.start_ns, err));
    if (!op->pruned) CE_TRY(keep_all_columns(op, err));
    ce_arena_reset(&op->scratch);
    CE_TRY(op->kind->next(op, out, err));
    if (!*out) {
        op->finished = true;
        ce_arena_free(&op->scratch);
    } else if (form != AS_MADE) {
        CE_TRY(ce_batch_pack(*out, &op->scratch, &op->lent, err));
        if (form == PACKED_AND_DENSE) CE_TRY(ce_batch_compact(&op->lent, &op->scratch, &op->lent, err));
        *out = &op->lent;
    }
    op->metrics.rows += *out ? (int64_t)(*out)->rows : 0;
    ce_stopwatch_charge(watch, op);
    return CE_OK;
}

ce_status ce_op_next(ce_op *op, const ce_batch **out, ce_error *err) { return pull(op, PACKED, out, err); }

ce_status ce_op_next_open(ce_op *op, const ce_batch **out, ce_error *err) { return pull(op, AS_MADE, out, err); }

ce_status ce_op_next_dense(ce_op *op, const ce_batch **out, ce_error *err) {
    return pull(op, PACKED_AND_DENSE, out, err);
}

ce_status ce_op_prune(ce_op *op, const bool *used, ce_error *err) {
    op->pruned = true;
    return op->kind->prune ? op->kind->prune(op, used, err) : CE_OK;
}

ce_status ce_op_push_filter(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    return op->kind->push_filter ? op->kind->push_filter(op, column, filter, err) : CE_OK;
}

/* An operator that could not shrink is passed over until it has grown by as much as one needs to work. */
static ce_op *largest_holder(const ce_pipeline *pipeline) {
    ce_op *largest = NULL;
    size_t most_bytes = 0;
    for (ce_op *op = pipeline->ops; op; op = op->sibling) {
        const size_t bytes = ce_pool_bytes(op->pool);
        op->unspillable_bytes = CE_MIN(op->unspillable_bytes, bytes);
        const size_t spillable_bytes = bytes - op->unspillable_bytes;
        if (op->kind->spill && !op->finished && spillable_bytes >= CE_OP_MIN_BYTES && spillable_bytes > most_bytes) {
            largest = op;
            most_bytes = spillable_bytes;
        }
    }
    return largest;
}

static ce_status spill(ce_op *op, ce_error *err) {
    const ce_stopwatch watch = ce_stopwatch_start(op);
    CE_TRY(op->kind->spill(op, err));
    op->unspillable_bytes = ce_pool_bytes(op->pool);
    ce_stopwatch_charge(watch, op);
    return CE_OK;
}

ce_status ce_op_reserve(ce_op *op, size_t bytes, ce_error *err) {
    ce_pool *pool = op->pipeline->pool;
    op->unspillable_bytes = CE_MIN(op->unspillable_bytes, ce_pool_bytes(op->pool));
    /* The margin leaves room for the operators that start later, whether ours or Spark's. */
    while (!ce_pool_affords(pool, bytes + ce_pool_bytes(op->pool) / 4)) {
        ce_op *holder = largest_holder(op->pipeline);
        if (!holder) break;
        CE_TRY(spill(holder, err));
        if (holder == op) bytes = 0; /* What it was about to grow is gone. */
    }
    return CE_OK;
}

ce_status ce_pipeline_spill(ce_pipeline *pipeline, size_t target_bytes, ce_error *err) {
    while (ce_pool_bytes(pipeline->pool) > target_bytes) {
        ce_op *holder = largest_holder(pipeline);
        if (!holder) break;
        CE_TRY(spill(holder, err));
    }
    return CE_OK;
}
