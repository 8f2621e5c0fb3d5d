#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/support.h"

void test_check(ce_status status, const ce_error *err, const char *file, int line) {
    if (status == CE_OK) return;
    print_error("%s: %s\n", err->condition, err->param_count ? err->params[0].value : "");
    _fail(file, line);
    abort();
}

uint64_t test_random(uint64_t *seed) { return ce_hash64(ce_hash64(++*seed)); }

size_t test_below(uint64_t *seed, size_t bound) { return test_random(seed) % bound; }

static size_t acquire(void *context, size_t bytes) {
    test_task *task = context;
    const size_t granted = CE_MIN(bytes, task->limit_bytes - task->granted_bytes);
    task->granted_bytes += granted;
    return granted;
}

static void release(void *context, size_t bytes) {
    test_task *task = context;
    assert_true(bytes <= task->granted_bytes);
    task->granted_bytes -= bytes;
}

static bool cancelled(void *context) { return ((const test_task *)context)->cancelled; }

static ce_status temp_path(void *context, char *path, size_t capacity) {
    (void)context;
    (void)snprintf(path, capacity, "%s/cerium-test-XXXXXX", P_tmpdir);
    const int descriptor = mkstemp(path);
    return descriptor >= 0 && close(descriptor) == 0 ? CE_OK : CE_FAILED;
}

void test_task_open(test_task *task, size_t limit_bytes) {
    *task = (test_task){.limit_bytes = limit_bytes};
    task->host =
        (ce_host){.context = task, .memory = {task, acquire, release}, .cancelled = cancelled, .temp_path = temp_path};
    task->pipeline = (ce_pipeline){.pool = ce_pool_root(&task->host.memory, &task->err), .host = &task->host};
    task->data = ce_pool_root(NULL, &task->err);
    assert_true(task->pipeline.pool && task->data);
}

void test_task_close(test_task *task) {
    ce_pool_destroy(task->pipeline.pool);
    ce_pool_destroy(task->data);
    ce_error_reset(&task->err);
    assert_int_equal(task->granted_bytes, 0);
}

void test_bytes_append(test_task *task, test_bytes *buffer, const ce_chunk *chunk) {
    CHECK_OK(ce_pool_grow(task->data, &buffer->bytes, buffer->size, buffer->size + chunk->size_bytes, &task->err),
             &task->err);
    memcpy(buffer->bytes + buffer->size, chunk->data, chunk->size_bytes);
    buffer->size += chunk->size_bytes;
}

ce_status test_bytes_read(void *source, void *out, size_t capacity, size_t *filled, ce_error *err) {
    (void)err;
    test_bytes *buffer = source;
    const size_t wanted = 1 + test_below(&buffer->seed, test_below(&buffer->seed, 2) ? capacity : 20);
    *filled = CE_MIN(CE_MIN(wanted, capacity), buffer->size - buffer->position);
    if (*filled) memcpy(out, buffer->bytes + buffer->position, *filled);
    buffer->position += *filled;
    return CE_OK;
}
