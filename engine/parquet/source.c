#include "parquet/source.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>

/* A checksum file is "crc\0", the block size, then a CRC-32 for each block, all big-endian. */
enum { CHECKSUM_HEADER_BYTES = 8, CHECKSUM_BYTES = 4 };

static ce_status open_checksums(ce_pq_source *source, ce_pool *pool, ce_error *err) {
    const char *path = source->split->local_path;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const size_t capacity = strlen(path) + sizeof "..crc";
    char *checksum_path;
    CE_ALLOC(checksum_path, pool, capacity, err);
    snprintf(checksum_path, capacity, "%.*s.%s.crc", (int)(name - path), path, name);

    /* Hadoop ignores a checksum file that it cannot open or does not recognise. */
    ce_file *file = NULL;
    ce_error ignored = {0};
    if (ce_file_open(pool, checksum_path, &file, &ignored) != CE_OK) file = NULL;
    ce_error_reset(&ignored);
    if (!file) return CE_OK;
    uint8_t header[CHECKSUM_HEADER_BYTES];
    size_t filled;
    CE_TRY(ce_file_read(file, 0, header, sizeof header, &filled, err));
    if (filled < sizeof header || memcmp(header, "crc", 4) != 0) return CE_OK;
    const int32_t block_bytes = (int32_t)__builtin_bswap32(ce_load32(header + 4));
    if (block_bytes <= 0) return ce_corrupt(err, "the checksum file is damaged");
    source->checksum_file = file;
    source->block_bytes = block_bytes;
    return CE_OK;
}

ce_status ce_pq_source_open(ce_pq_source *source, ce_pool *pool, const ce_host *host, const ce_pq_split *split,
                            int64_t *bytes_read, ce_error *err) {
    *source = (ce_pq_source){
        .host = host, .split = split, .bytes_read = bytes_read, .block_bytes = 1, .prefetched.pool = pool};
    if (!split->local_path) {
        if (!host->open_file) return ce_io_failed(err, "this host reads only local files");
        const ce_status status = host->open_file(host->context, split->node_id, split->index, &source->size_bytes);
        return status == CE_OK ? CE_OK : ce_host_failed(err);
    }
    CE_TRY(ce_file_open(pool, split->local_path, &source->file, err));
    if (!source->file) return ce_fail(err, CE_ERROR_NO_FILE, NULL);
    CE_TRY(ce_file_size(source->file, &source->size_bytes, err));
    return split->checksums ? open_checksums(source, pool, err) : CE_OK;
}

static ce_status verify(ce_pq_source *source, uint64_t offset, const uint8_t *data, size_t size, ce_error *err) {
    const size_t block_bytes = source->block_bytes;
    const size_t sum_bytes = (size + block_bytes - 1) / block_bytes * CHECKSUM_BYTES;
    size_t filled;
    CE_TRY(ce_pool_grow(source->prefetched.pool, &source->checksums, 0, sum_bytes, err));
    CE_TRY(ce_file_read(source->checksum_file, CHECKSUM_HEADER_BYTES + offset / block_bytes * CHECKSUM_BYTES,
                        source->checksums, sum_bytes, &filled, err));
    if (filled < sum_bytes) return ce_corrupt(err, "the checksum file ends early");
    const uint8_t *sum = source->checksums;
    for (size_t at = 0; at < size; at += block_bytes, sum += CHECKSUM_BYTES) {
        if (libdeflate_crc32(0, data + at, CE_MIN(block_bytes, size - at)) != __builtin_bswap32(ce_load32(sum))) {
            return ce_corrupt(err, "checksum error at byte %" PRIu64, offset + at);
        }
    }
    return CE_OK;
}

static bool holds(const ce_pq_buffer *buffer, uint64_t offset, uint64_t size) {
    return buffer->size > 0 && offset >= buffer->offset && offset + size <= buffer->offset + buffer->size;
}

static ce_status fetch(ce_pq_source *source, uint64_t offset, uint8_t *into, size_t size, ce_error *err) {
    const ce_pq_split *split = source->split;
    const ce_host *host = source->host;
    size_t filled = 0;
    if (holds(&source->prefetched, offset, size)) {
        memcpy(into, source->prefetched.data + (offset - source->prefetched.offset), size);
        return CE_OK;
    }
    if (source->file) {
        CE_TRY(ce_file_read(source->file, offset, into, size, &filled, err));
    } else if (host->read_file(host->context, split->node_id, split->index, offset, into, size, &filled) != CE_OK) {
        return ce_host_failed(err);
    }
    *source->bytes_read += (int64_t)filled;
    if (filled < size) return ce_corrupt(err, "the file shrank while it was being read");
    return source->checksum_file ? verify(source, offset, into, size, err) : CE_OK;
}

/* Makes the buffer hold [start, end), reading only what follows the bytes that it already has. */
static ce_status refill(ce_pq_source *source, ce_pq_buffer *buffer, uint64_t start, uint64_t end, ce_error *err) {
    const size_t kept = holds(buffer, start, 1) ? buffer->offset + buffer->size - start : 0;
    if (kept) memmove(buffer->data, buffer->data + (start - buffer->offset), kept);
    buffer->size = 0;
    CE_TRY(ce_pool_grow(buffer->pool, &buffer->data, kept, end - start + 1, err));
    CE_TRY(fetch(source, start + kept, buffer->data + kept, end - start - kept, err));
    buffer->offset = start;
    buffer->size = end - start;
    return CE_OK;
}

ce_status ce_pq_source_read(ce_pq_source *source, ce_pq_buffer *buffer, uint64_t offset, uint64_t size,
                            uint64_t wanted_end, ce_reader *out, ce_error *err) {
    const uint64_t file_bytes = source->size_bytes, block_bytes = source->block_bytes;
    if (offset > file_bytes || size > file_bytes - offset) return ce_corrupt(err, "metadata points outside the file");
    if (!holds(buffer, offset, size)) {
        const uint64_t end = (CE_MAX(offset + size, wanted_end) + block_bytes - 1) / block_bytes * block_bytes;
        CE_TRY(refill(source, buffer, offset - offset % block_bytes, CE_MIN(end, file_bytes), err));
    }
    *out = (ce_reader){buffer->data + (offset - buffer->offset), buffer->offset + buffer->size - offset};
    return CE_OK;
}

ce_status ce_pq_source_read_index(ce_pq_source *source, ce_pq_buffer *buffer, ce_pq_extent extent, ce_reader *out,
                                  ce_error *err) {
    const uint64_t wanted_end = source->file ? 0 : extent.offset + CE_PQ_MIN_REQUEST_BYTES;
    CE_TRY(ce_pq_source_read(source, buffer, extent.offset, extent.size, wanted_end, out, err));
    out->bytes_left = extent.size;
    return CE_OK;
}

ce_status ce_pq_source_prefetch(ce_pq_source *source, uint64_t offset, uint64_t end, ce_error *err) {
    ce_reader unused;
    end = CE_MIN(end, source->size_bytes);
    if (source->file || offset >= end) return CE_OK;
    return ce_pq_source_read(source, &source->prefetched, offset, end - offset, 0, &unused, err);
}
