/* stage_metrics.h: each node's metrics over all the tasks of a stage. */
#pragma once
#include "cerium.h"
#include "cli/dump.h"

/* Start from {0}. */
typedef struct {
    ce_metrics *nodes;
    size_t node_count;
} ce_stage_metrics;

/* Keeps the largest peak, and adds up the rest. */
void ce_stage_metrics_add(ce_stage_metrics *totals, ce_task *task);

/* Prints the plan as a tree on stderr, with a line for each node. */
void ce_stage_metrics_print(const ce_stage_metrics *totals, const ce_dump_stage *stage, double seconds);
