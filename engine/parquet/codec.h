/* codec.h: page decompression. */
#pragma once
#include "parquet/format.h"

/* Start from {.pool = pool}. Library state is made on first use. */
typedef struct {
    ce_pool *pool;
    struct libdeflate_decompressor *gzip;
    struct ZSTD_DCtx_s *zstd;
} ce_pq_codecs;

/* Lends `raw_bytes` of data, either within `stored` or in *buffer, which grows as ce_pool_grow does. Both are followed
 * by slack. */
CE_CHECKED ce_status ce_pq_decompress(ce_pq_codecs *codecs, ce_pq_codec codec, ce_reader stored, size_t raw_bytes,
                                      uint8_t **buffer, ce_reader *out, ce_error *err);
