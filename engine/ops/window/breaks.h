/* breaks.h: finds the rows of a sorted stream that differ from the row before. */
#pragma once
#include "ops/window/window.h"
#include "store/table.h"

/* A row's break is a set of these. One that starts a partition also starts a run of peers. */
enum { CE_BREAK_PEERS = 1, CE_BREAK_PARTITION = 2 };

typedef struct {
    ce_window_keys keys;
    ce_table *last_keys; /* Of the latest row, if there was one. */
} ce_breaks;

CE_CHECKED ce_status ce_breaks_init(ce_breaks *self, ce_pool *pool, ce_window_keys keys, ce_error *err);
/* The break of each row of the stream's next batch, which is dense. */
CE_CHECKED ce_status ce_breaks_find(ce_breaks *self, const ce_batch *batch, ce_arena *arena, const uint8_t **out,
                                    ce_error *err);
