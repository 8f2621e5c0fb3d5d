/* source.h: leaves that decode a byte stream from the host's read_input. The node id is metrics.node_id. */
#pragma once
#include "ops/op.h"

/* Records from an operator that Spark runs: UnsafeRows, or plain columns. */
CE_CHECKED ce_status ce_records_source_open(ce_pipeline *pipeline, ce_schema schema, bool columnar, ce_op **out,
                                            ce_error *err);
/* Column blocks, from a shuffle or a broadcast. */
CE_CHECKED ce_status ce_blocks_source_open(ce_pipeline *pipeline, ce_schema schema, ce_op **out, ce_error *err);
