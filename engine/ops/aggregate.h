/* aggregate.h: the hash aggregate. It returns each group's keys and accumulator columns, in no order. */
#pragma once
#include "ops/group_table.h"
#include "ops/op.h"

/* With `may_flush`, a later aggregate merges equal keys, so that a group may come out any number of times. */
CE_CHECKED ce_status ce_aggregate_new(ce_op *input, ce_aggregation aggregation, bool may_flush, ce_op **out,
                                      ce_error *err);
