/* replay.h: runs a dump's stages in order, and each stage's tasks in parallel. */
#pragma once
#include "cli/dump.h"
#include "cli/scratch.h"

typedef struct {
    size_t threads;
    size_t memory_bytes; /* Shared equally among the threads. */
    bool print_metrics;
} ce_replay_options;

/* Returns the output of each task of the last stage. */
const ce_saved_output *ce_replay(const ce_dump *dump, const ce_replay_options *options);
