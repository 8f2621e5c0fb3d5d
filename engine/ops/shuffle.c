/* The output of a shuffle's map task, or of a broadcast: all rows go into a store, then out again by partition. */
#include "ops/output.h"
#include "store/splitter.h"
#include "vector/unsafe_row.h"

typedef struct {
    ce_output output;
    ce_partitioning *partitioning;
    uint32_t partition_count, next_partition;
    ce_store *store;
    ce_splitter *splitter; /* NULL once the input has ended. */
    ce_store_reader *reader;
} shuffle_op;

static ce_status add_batch(shuffle_op *shuffle, const ce_batch *batch, ce_error *err) {
    ce_op *op = &shuffle->output.op;
    ce_arena_reset(&op->scratch);
    uint32_t *partitions;
    CE_SCRATCH(partitions, &op->scratch, batch->rows, err);
    if (shuffle->partitioning) {
        CE_TRY(shuffle->partitioning->assign(shuffle->partitioning, batch, &op->scratch, partitions, err));
    } else {
        memset(partitions, 0, batch->rows * sizeof *partitions);
    }
    op->metrics.data_bytes += (int64_t)ce_unsafe_rows_bytes(batch);
    return ce_splitter_add(shuffle->splitter, batch, partitions, err);
}

static ce_status take_input(shuffle_op *shuffle, ce_error *err) {
    for (;;) {
        const ce_batch *batch;
        CE_TRY(ce_op_next_dense(shuffle->output.input, &batch, err));
        if (!batch) break;
        CE_TRY(ce_op_reserve(&shuffle->output.op, 0, err));
        CE_TRY(add_batch(shuffle, batch, err));
    }
    CE_TRY(ce_splitter_finish(shuffle->splitter, err));
    shuffle->splitter = NULL;
    return CE_OK;
}

static ce_status shuffle_next(ce_output *output, ce_chunk *out, ce_error *err) {
    shuffle_op *shuffle = (shuffle_op *)output;
    if (shuffle->splitter) CE_TRY(take_input(shuffle, err));
    CE_TRY(ce_op_poll(&output->op, err));
    if (shuffle->reader) CE_TRY(ce_store_next_chunk(shuffle->reader, out, err));
    for (; !out->data && shuffle->next_partition < shuffle->partition_count; shuffle->next_partition++) {
        if (ce_store_rows(shuffle->store, shuffle->next_partition) == 0) continue;
        ce_store_reader_close(shuffle->reader);
        CE_TRY(ce_store_read(shuffle->store, shuffle->next_partition, &shuffle->reader, err));
        CE_TRY(ce_store_next_chunk(shuffle->reader, out, err));
    }
    return CE_OK;
}

static ce_status shuffle_spill(ce_op *op, ce_error *err) { return ce_store_spill(((shuffle_op *)op)->store, err); }

ce_status ce_blocks_output_open(ce_op *input, ce_partitioning *partitioning, bool compress, ce_output **out,
                                ce_error *err) {
    static const ce_op_class kind = {.spill = shuffle_spill};
    shuffle_op *shuffle = ce_op_new(input->pipeline, &kind, sizeof *shuffle, input->schema, err);
    if (!shuffle) return CE_FAILED;
    ce_op *op = &shuffle->output.op;
    shuffle->output.input = input;
    shuffle->output.next_chunk = shuffle_next;
    shuffle->partitioning = partitioning;
    shuffle->partition_count = partitioning ? partitioning->count : 1;
    *out = &shuffle->output;
    CE_TRY(ce_store_open(op->pool, op->pipeline->host, op->schema, &op->metrics.spilled_bytes, &shuffle->store, err));
    if (compress) ce_store_compress(shuffle->store);
    return ce_splitter_open(op->pool, shuffle->store, op->schema, shuffle->partition_count, &shuffle->splitter, err);
}
