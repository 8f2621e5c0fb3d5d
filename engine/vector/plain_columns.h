/* plain_columns.h: the format in which the batches of Spark's columnar sources reach the engine.
 *
 * A record is its size in 8 bytes, then a count of rows in 4. Each column follows: a byte for each row, 1 unless it is
 * null, then the values at their type's width. Strings have a 4-byte size in place of a value, then all their bytes. */
#pragma once
#include "base/stream.h"
#include "vector/vector.h"

/* The stream's next record as a batch, which has no rows at the end. Its strings point into the stream's buffer. */
CE_CHECKED ce_status ce_plain_columns_read(ce_stream *stream, ce_schema schema, ce_arena *arena, ce_batch *out,
                                           ce_error *err);
