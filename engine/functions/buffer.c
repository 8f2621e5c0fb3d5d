#include "functions/buffer.h"

ce_status ce_buffer_open(ce_buffer *buffer, ce_arena *arena, ce_error *err) {
    enum { FIRST_BYTES = 256 };
    uint8_t *bytes;
    CE_SCRATCH(bytes, arena, FIRST_BYTES, err);
    *buffer = (ce_buffer){arena, err, bytes, bytes, bytes + FIRST_BYTES, CE_OK};
    return CE_OK;
}

static ce_status move_piece(ce_buffer *buffer, size_t more_bytes) {
    const size_t size = ce_buffer_size(buffer), capacity = CE_MAX(2 * size + more_bytes, 8 * CE_KIB);
    uint8_t *bytes;
    CE_TRY(ce_check_batch_bytes(size + more_bytes, buffer->err));
    CE_SCRATCH(bytes, buffer->arena, capacity, buffer->err);
    buffer->at = mempcpy(bytes, buffer->start, size);
    buffer->start = bytes;
    buffer->end = bytes + capacity;
    return CE_OK;
}

bool ce_buffer_grow(ce_buffer *buffer, size_t more_bytes) {
    if (buffer->status == CE_OK) buffer->status = move_piece(buffer, more_bytes);
    return buffer->status == CE_OK;
}
