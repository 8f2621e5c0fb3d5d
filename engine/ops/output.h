/* output.h: the root of a task, which turns batches into the chunks that the host receives. */
#pragma once
#include "ops/op.h"
#include "ops/partitioning.h"

typedef struct ce_output ce_output;
struct ce_output {
    ce_op op; /* For its pool, metrics and spilling: it returns no batches. */
    ce_op *input;
    ce_status (*next_chunk)(ce_output *output, ce_chunk *out, ce_error *err);
};

/* UnsafeRow records. */
CE_CHECKED ce_status ce_rows_output_open(ce_op *input, ce_output **out, ce_error *err);
/* Column blocks, in order of partition. With no partitioning, they all belong to partition 0. */
CE_CHECKED ce_status ce_blocks_output_open(ce_op *input, ce_partitioning *partitioning, bool compress, ce_output **out,
                                           ce_error *err);
/* out->data is NULL at the end. */
CE_CHECKED ce_status ce_output_next(ce_output *output, ce_chunk *out, ce_error *err);
