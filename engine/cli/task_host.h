/* task_host.h: the callbacks of one replayed task. */
#pragma once
#include "cli/dump.h"
#include "cli/scratch.h"

/* `outputs[stage][task]` holds what the earlier stages gave. All arguments are borrowed until the host is closed. */
ce_host ce_task_host_open(const ce_dump *dump, const ce_dump_task *task, ce_saved_output *const *outputs,
                          size_t memory_bytes);
void ce_task_host_close(ce_host *host);
