/* Compiled for the oldest processors, so that it can tell them that no build suits them. */
#include <stdlib.h>
#include <string.h>

#include "base/engine.h"

static const ce_engine *engine;
static const char *engine_name;

static void consider(const char *name, const ce_engine *candidate, bool supported) {
    const char *wanted = getenv("CERIUM_ISA");
    if (!supported || (wanted && *wanted && strcmp(wanted, name) != 0)) return;
    engine = candidate;
    engine_name = name;
}

__attribute__((constructor)) static void choose_engine(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    const bool has_v3 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
#endif
#ifdef CE_HAVE_AVX2
    consider("avx2", &ce_engine_avx2, has_v3);
#endif
#ifdef CE_HAVE_AVX512
    consider("avx512", &ce_engine_avx512,
             has_v3 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
                 __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"));
#endif
#ifdef CE_HAVE_NEON
    consider("neon", &ce_engine_neon, true);
#endif
}

const char *ce_instruction_set(void) { return engine_name; }

void ce_error_clear(ce_error *err) { engine->error_clear(err); }

ce_status ce_plan_open(const char *json, const ce_memory_host *memory, ce_plan **out, ce_error *err) {
    return engine->plan_open(json, memory, out, err);
}

void ce_plan_close(ce_plan *plan) { engine->plan_close(plan); }

ce_status ce_task_open(ce_plan *plan, const char *json, const ce_host *host, ce_task **out, ce_error *err) {
    return engine->task_open(plan, json, host, out, err);
}

ce_status ce_task_next(ce_task *task, ce_chunk *out, ce_error *err) { return engine->task_next(task, out, err); }

ce_status ce_task_spill(ce_task *task, size_t bytes, size_t *released, ce_error *err) {
    return engine->task_spill(task, bytes, released, err);
}

const ce_metrics *ce_task_metrics(ce_task *task, size_t *count) { return engine->task_metrics(task, count); }

void ce_task_close(ce_task *task) { engine->task_close(task); }

size_t ce_live_bytes(void) { return engine->live_bytes(); }

void ce_trim(void) { engine->trim(); }
