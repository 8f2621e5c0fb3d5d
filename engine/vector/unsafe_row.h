/* unsafe_row.h: Spark's UnsafeRow, the format in which rows cross to and from the JVM.
 *
 * A row is a bit for each null, 8 bytes for each field, then the bytes of its strings and wide decimals, each padded
 * to 8, which their fields find by offset and size. A record is a row preceded by its size in 8 bytes. */
#pragma once
#include "base/stream.h"
#include "vector/vector.h"

/* The size of a dense batch's rows, without their records' headers. */
size_t ce_unsafe_rows_bytes(const ce_batch *batch);
/* A dense batch as records, in `arena`. */
CE_CHECKED ce_status ce_unsafe_rows_write(const ce_batch *batch, ce_arena *arena, ce_chunk *out, ce_error *err);
/* The stream's next records as a batch, which has no rows at the end. Its strings point into the stream's buffer. */
CE_CHECKED ce_status ce_unsafe_rows_read(ce_stream *stream, ce_schema schema, ce_arena *arena, ce_batch *out,
                                         ce_error *err);
