#include "cli/replay.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/fail.h"
#include "cli/stage_metrics.h"
#include "cli/task_host.h"

typedef struct {
    const ce_dump *dump;
    const ce_replay_options *options;
    ce_saved_output **outputs;
    size_t stage_index;
    ce_plan *plan;
    atomic_size_t next_task;
    pthread_mutex_t metrics_lock;
    ce_stage_metrics metrics;
} stage_run;

static void check(ce_status status, const ce_error *err, const ce_dump_stage *stage) {
    if (status == CE_OK) return;
    char *details = NULL;
    size_t size_bytes;
    FILE *text = open_memstream(&details, &size_bytes);
    if (!text) ce_cli_fail("out of memory");
    for (const ce_param *param = err->params; param < err->params + err->param_count; param++) {
        fprintf(text, "\n  %s: %.*s", param->name, (int)param->value_bytes, param->value);
    }
    fclose(text);
    ce_cli_fail("stage %" PRId64 " fails at id %d with %s%s", stage->id, err->expr_id, err->condition, details);
}

static void run_task(stage_run *run, size_t index) {
    const ce_dump_stage *stage = &run->dump->stages[run->stage_index];
    const size_t memory_bytes = run->options->memory_bytes / run->options->threads;
    ce_host host = ce_task_host_open(run->dump, &stage->tasks[index], run->outputs, memory_bytes);
    ce_error err = {0};
    ce_task *task;
    check(ce_task_open(run->plan, stage->tasks[index].settings, &host, &task, &err), &err, stage);
    for (;;) {
        ce_chunk chunk;
        check(ce_task_next(task, &chunk, &err), &err, stage);
        if (!chunk.data) break;
        ce_scratch_save(&run->outputs[run->stage_index][index], &chunk);
    }
    pthread_mutex_lock(&run->metrics_lock);
    ce_stage_metrics_add(&run->metrics, task);
    pthread_mutex_unlock(&run->metrics_lock);
    ce_task_close(task);
    ce_task_host_close(&host);
}

static void *run_tasks(void *argument) {
    stage_run *run = argument;
    const size_t count = run->dump->stages[run->stage_index].task_count;
    for (size_t index; (index = atomic_fetch_add(&run->next_task, 1)) < count;) run_task(run, index);
    return NULL;
}

static void run_on_threads(stage_run *run) {
    pthread_t *threads = ce_cli_array(NULL, run->options->threads, sizeof *threads);
    for (size_t i = 0; i < run->options->threads; i++) {
        const int error = pthread_create(&threads[i], NULL, run_tasks, run);
        if (error) ce_cli_fail("cannot start a thread: %s", strerror(error));
    }
    for (size_t i = 0; i < run->options->threads; i++) pthread_join(threads[i], NULL);
    free(threads);
}

/* Broadcast tables never spill, so a limit would not change what they do. */
static size_t grant_all(void *context, size_t bytes) {
    (void)context;
    return bytes;
}

static void forget(void *context, size_t bytes) { (void)context, (void)bytes; }

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void run_stage(stage_run *run) {
    const ce_dump_stage *stage = &run->dump->stages[run->stage_index];
    const ce_memory_host memory = {.acquire = grant_all, .release = forget};
    const double start = seconds_now();
    ce_error err = {0};
    check(ce_plan_open(json_object_to_json_string(stage->plan), &memory, &run->plan, &err), &err, stage);
    run_on_threads(run);
    ce_plan_close(run->plan);
    if (run->options->print_metrics) ce_stage_metrics_print(&run->metrics, stage, seconds_now() - start);
    free(run->metrics.nodes);
}

const ce_saved_output *ce_replay(const ce_dump *dump, const ce_replay_options *options) {
    ce_scratch_open();
    ce_saved_output **outputs = ce_cli_array(NULL, dump->stage_count, sizeof *outputs);
    for (size_t i = 0; i < dump->stage_count; i++) {
        outputs[i] = ce_cli_array(NULL, dump->stages[i].task_count, sizeof **outputs);
        stage_run run = {.dump = dump,
                         .options = options,
                         .outputs = outputs,
                         .stage_index = i,
                         .metrics_lock = PTHREAD_MUTEX_INITIALIZER};
        run_stage(&run);
    }
    return outputs[dump->stage_count - 1];
}
