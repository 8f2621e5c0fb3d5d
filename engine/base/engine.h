/* engine.h: the engine is compiled once for each instruction set, and each build exposes only this table.
 * api/dispatch.c picks one, and forwards the functions of cerium.h to it. */
#pragma once
#include "cerium.h"

typedef struct {
    void (*error_clear)(ce_error *err);
    ce_status (*plan_open)(const char *json, const ce_memory_host *memory, ce_plan **out, ce_error *err);
    void (*plan_close)(ce_plan *plan);
    ce_status (*task_open)(ce_plan *plan, const char *json, const ce_host *host, ce_task **out, ce_error *err);
    ce_status (*task_next)(ce_task *task, ce_chunk *out, ce_error *err);
    ce_status (*task_spill)(ce_task *task, size_t bytes, size_t *released, ce_error *err);
    const ce_metrics *(*task_metrics)(ce_task *task, size_t *count);
    void (*task_close)(ce_task *task);
    size_t (*live_bytes)(void);
    void (*trim)(void);
} ce_engine;

extern const ce_engine ce_engine_avx2, ce_engine_avx512, ce_engine_neon;
