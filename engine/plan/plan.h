/* plan.h: what a stage's tasks share: the parsed JSON, and the tables of its broadcast joins. */
#pragma once
#include "ops/join_table.h"
#include "plan/builder.h"

CE_CHECKED ce_status ce_plan_new(const char *json, const ce_memory_host *memory, ce_plan **out, ce_error *err);
/* Accepts NULL. */
void ce_plan_free(ce_plan *plan);
const ce_json *ce_plan_json(const ce_plan *plan);
/* The same for every task that asks about this join node. */
CE_CHECKED ce_status ce_plan_shared_table(ce_plan *plan, const ce_json *node, ce_shared_join_table **out,
                                          ce_error *err);
