/* stream.h: a buffer over a source of bytes, for readers of records that the source may cut anywhere. */
#pragma once
#include "base/pool.h"

/* Start from {.pool, .read, .source}. */
typedef struct {
    ce_pool *pool;
    /* *filled is 0 only at the end. */
    ce_status (*read)(void *source, void *buffer, size_t capacity, size_t *filled, ce_error *err);
    void *source;
    const uint8_t *at; /* The bytes that are not yet consumed. */
    size_t bytes_left;
    uint8_t *buffer;
    size_t capacity;
    bool ended;
} ce_stream;

/* Reads until `bytes` are buffered, which moves them. Fails if the source ends within them, but not before them. */
CE_CHECKED ce_status ce_stream_fill(ce_stream *stream, size_t bytes, ce_error *err);

static inline void ce_stream_consume(ce_stream *stream, size_t bytes) {
    stream->at += bytes;
    stream->bytes_left -= bytes;
}
