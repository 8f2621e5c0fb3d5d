#include "ops/source.h"

#include "store/block.h"
#include "vector/plain_columns.h"
#include "vector/unsafe_row.h"

typedef struct {
    ce_op op;
    ce_stream stream;
    bool columnar;
    ce_batch batch;
} records_source;

typedef struct {
    ce_op op;
    ce_block_reader reader;
} blocks_source;

static ce_status read_host(void *source, void *buffer, size_t capacity, size_t *filled, ce_error *err) {
    ce_op *op = source;
    const ce_host *host = op->pipeline->host;
    if (host->read_input(host->context, (int)op->metrics.node_id, buffer, capacity, filled) != CE_OK) {
        return ce_host_failed(err);
    }
    op->metrics.bytes += (int64_t)*filled;
    return CE_OK;
}

static ce_stream host_stream(ce_op *op) { return (ce_stream){.pool = op->pool, .read = read_host, .source = op}; }

static ce_status records_next(ce_op *op, const ce_batch **out, ce_error *err) {
    records_source *source = (records_source *)op;
    CE_TRY((source->columnar ? ce_plain_columns_read : ce_unsafe_rows_read)(&source->stream, op->schema, &op->scratch,
                                                                            &source->batch, err));
    *out = source->batch.rows ? &source->batch : NULL;
    return CE_OK;
}

ce_status ce_records_source_open(ce_pipeline *pipeline, ce_schema schema, bool columnar, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = records_next};
    records_source *source = ce_op_new(pipeline, &kind, sizeof *source, schema, err);
    if (!source) return CE_FAILED;
    *out = &source->op;
    source->columnar = columnar;
    source->stream = host_stream(*out);
    return CE_OK;
}

static ce_status blocks_next(ce_op *op, const ce_batch **out, ce_error *err) {
    if (ce_block_read(&((blocks_source *)op)->reader, out, err) == CE_OK) return CE_OK;
    err->expr_id = (int)op->metrics.node_id; /* So that the host can fetch that input again. */
    return CE_FAILED;
}

ce_status ce_blocks_source_open(ce_pipeline *pipeline, ce_schema schema, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = blocks_next};
    blocks_source *source = ce_op_new(pipeline, &kind, sizeof *source, schema, err);
    if (!source) return CE_FAILED;
    *out = &source->op;
    source->reader =
        (ce_block_reader){.stream = host_stream(*out), .schema = schema, .scratch = {.pool = source->op.pool}};
    return CE_OK;
}
