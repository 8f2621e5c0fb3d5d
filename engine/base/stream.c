#include "base/stream.h"

/* Small enough to be decoded while it is still in the second-level cache. */
#define USUAL_CAPACITY (192 * CE_KIB)

ce_status ce_stream_fill(ce_stream *stream, size_t bytes, ce_error *err) {
    if (stream->bytes_left >= bytes) return CE_OK;
    if (stream->bytes_left) memmove(stream->buffer, stream->at, stream->bytes_left);
    while (stream->bytes_left < bytes && !stream->ended) {
        if (stream->bytes_left == stream->capacity) { /* Grows only as data arrives: `bytes` may be a damaged length. */
            const size_t capacity = CE_MAX(USUAL_CAPACITY, CE_MIN(bytes, 2 * stream->capacity));
            CE_TRY(ce_pool_grow(stream->pool, &stream->buffer, stream->bytes_left, capacity, err));
            stream->capacity = capacity;
        }
        size_t filled = 0;
        CE_TRY(stream->read(stream->source, stream->buffer + stream->bytes_left, stream->capacity - stream->bytes_left,
                            &filled, err));
        stream->bytes_left += filled;
        stream->ended = filled == 0;
    }
    stream->at = stream->buffer;
    if (stream->bytes_left > 0 && stream->bytes_left < bytes) return ce_corrupt(err, "input ends inside a record");
    return CE_OK;
}
