#include <stdlib.h>

#include "base/engine.h"
#include "base/pages.h"
#include "ops/output.h"
#include "plan/plan.h"

struct ce_task {
    ce_host host;
    ce_pipeline pipeline;
    ce_output *output;
    ce_metrics *metrics;
    bool failed; /* A failure may leave an operator half-way through anything. */
};

static void close_task(ce_task *task) {
    if (!task) return;
    ce_pool_destroy(task->pipeline.pool);
    free(task);
}

static ce_status build_task(ce_task *task, ce_plan *plan, const char *json, ce_error *err) {
    ce_pool *pool = ce_pool_root(task->host.memory.acquire ? &task->host.memory : NULL, err);
    if (!pool) return CE_FAILED;
    task->pipeline = (ce_pipeline){.pool = pool, .host = &task->host};
    ce_builder builder = {.pipeline = &task->pipeline, .pool = pool, .plan = plan};
    ce_op *root;
    CE_TRY(ce_json_parse(pool, json, &builder.task, err));
    CE_TRY(ce_build_op(&builder, ce_json_field(ce_plan_json(plan), "root"), &root, err));
    CE_TRY(ce_build_output(&builder, ce_json_field(ce_plan_json(plan), "output"), root, &task->output, err));
    size_t op_count = 0;
    for (const ce_op *op = task->pipeline.ops; op; op = op->sibling) op_count++;
    CE_ALLOC(task->metrics, pool, op_count, err);
    return CE_OK;
}

static ce_status open_task(ce_plan *plan, const char *json, const ce_host *host, ce_task **out, ce_error *err) {
    *out = calloc(1, sizeof **out); /* Outside the pool, which needs the host until its last byte is released. */
    if (!*out) return ce_fail(err, CE_ERROR_OUT_OF_MEMORY, "message", "no memory for a task", NULL);
    (*out)->host = *host;
    if (build_task(*out, plan, json, err) == CE_OK) return CE_OK;
    close_task(*out);
    *out = NULL;
    return CE_FAILED;
}

static ce_status next_chunk(ce_task *task, ce_chunk *out, ce_error *err) {
    if (task->failed) return ce_bad_plan(err, "the task has already failed");
    const ce_status status = ce_output_next(task->output, out, err);
    task->failed |= status != CE_OK;
    return status;
}

static ce_status spill_task(ce_task *task, size_t bytes, size_t *released, ce_error *err) {
    ce_pool *pool = task->pipeline.pool;
    const size_t granted_bytes = ce_pool_granted_bytes(pool);
    *released = 0;
    if (task->failed) return CE_OK;
    task->failed = ce_pipeline_spill(&task->pipeline, granted_bytes - CE_MIN(bytes, granted_bytes), err) != CE_OK;
    ce_pool_settle(pool);
    *released = granted_bytes - CE_MIN(ce_pool_granted_bytes(pool), granted_bytes);
    return task->failed ? CE_FAILED : CE_OK;
}

static const ce_metrics *task_metrics(ce_task *task, size_t *count) {
    *count = 0;
    for (ce_op *op = task->pipeline.ops; op; op = op->sibling) {
        op->metrics.peak_bytes = (int64_t)ce_pool_peak_bytes(op->pool);
        if (op->metrics.node_id > 0) task->metrics[(*count)++] = op->metrics;
    }
    return task->metrics;
}

const ce_engine CE_ENGINE = {
    .error_clear = ce_error_reset,
    .plan_open = ce_plan_new,
    .plan_close = ce_plan_free,
    .task_open = open_task,
    .task_next = next_chunk,
    .task_spill = spill_task,
    .task_metrics = task_metrics,
    .task_close = close_task,
    .live_bytes = ce_pools_live_bytes,
    .trim = ce_pages_trim,
};
