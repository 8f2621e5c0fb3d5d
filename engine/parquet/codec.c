#include "parquet/codec.h"

#include <libdeflate.h>
#include <lz4.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "parquet/snappy.h"

static bool inflate_snappy(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes) {
    (void)codecs;
    return ce_snappy_decompress(stored, raw, raw_bytes);
}

/* A page may hold several gzip members. */
static bool inflate_gzip(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes) {
    for (size_t done = 0, used, filled; done < raw_bytes; done += filled) {
        if (libdeflate_gzip_decompress_ex(codecs->gzip, stored.at, stored.bytes_left, raw + done, raw_bytes - done,
                                          &used, &filled) != LIBDEFLATE_SUCCESS) {
            return false;
        }
        stored = (ce_reader){stored.at + used, stored.bytes_left - used};
    }
    return true;
}

static bool inflate_zstd(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes) {
    return ZSTD_decompressDCtx(codecs->zstd, raw, raw_bytes, stored.at, stored.bytes_left) == raw_bytes;
}

static bool inflate_lz4(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes) {
    (void)codecs;
    return LZ4_decompress_safe((const char *)stored.at, (char *)raw, (int)stored.bytes_left, (int)raw_bytes) ==
           (int)raw_bytes;
}

static bool take_big_endian(ce_reader *reader, size_t *out) {
    if (reader->bytes_left < 4) return false;
    *out = __builtin_bswap32(ce_load32(reader->at));
    *reader = (ce_reader){reader->at + 4, reader->bytes_left - 4};
    return true;
}

/* Hadoop writes frames: a raw size, then as many blocks as that takes, each after its own stored size. */
static bool inflate_hadoop_lz4(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes) {
    (void)codecs;
    for (size_t done = 0, frame_left = 0, size; done < raw_bytes;) {
        if (frame_left == 0 && (!take_big_endian(&stored, &frame_left) || frame_left > raw_bytes - done)) return false;
        if (!take_big_endian(&stored, &size) || size > stored.bytes_left) return false;
        const int filled = LZ4_decompress_safe((const char *)stored.at, (char *)raw + done, (int)size, (int)frame_left);
        if (filled < 0) return false;
        stored = (ce_reader){stored.at + size, stored.bytes_left - size};
        frame_left -= filled;
        done += filled;
    }
    return true;
}

static const struct {
    bool (*inflate)(ce_pq_codecs *codecs, ce_reader stored, uint8_t *raw, size_t raw_bytes);
    size_t max_ratio; /* The most that the format can achieve. A larger claim is refused before memory is taken. */
} formats[] = {
    [CE_PQ_SNAPPY] = {inflate_snappy, 22},          [CE_PQ_GZIP] = {inflate_gzip, 1032},
    [CE_PQ_HADOOP_LZ4] = {inflate_hadoop_lz4, 255}, [CE_PQ_ZSTD] = {inflate_zstd, 32768},
    [CE_PQ_LZ4_RAW] = {inflate_lz4, 255},
};

/* Its ratio allows almost any claim, but its frames tell more. */
static bool zstd_frames_allow(ce_reader stored, size_t raw_bytes) {
    const unsigned long long bound = ZSTD_decompressBound(stored.at, stored.bytes_left);
    return bound != ZSTD_CONTENTSIZE_ERROR && raw_bytes <= bound;
}

static void free_gzip(void *gzip) { libdeflate_free_decompressor(gzip); }
static void free_zstd(void *zstd) { ZSTD_freeDCtx(zstd); }

static ce_status adopt(ce_pq_codecs *codecs, void *state, void (*cleanup)(void *), ce_error *err) {
    if (!state) return ce_fail(err, CE_ERROR_OUT_OF_MEMORY, "message", "no memory for a decompressor", NULL);
    return ce_pool_defer(codecs->pool, cleanup, state, err);
}

ce_status ce_pq_decompress(ce_pq_codecs *codecs, ce_pq_codec codec, ce_reader stored, size_t raw_bytes,
                           uint8_t **buffer, ce_reader *out, ce_error *err) {
    if (codec == CE_PQ_UNCOMPRESSED || raw_bytes == 0) {
        *out = (ce_reader){stored.at, codec == CE_PQ_UNCOMPRESSED ? stored.bytes_left : 0};
        return CE_OK;
    }
    *out = (ce_reader){codec == CE_PQ_SNAPPY ? ce_snappy_verbatim(stored, raw_bytes) : NULL, raw_bytes};
    if (out->at) return CE_OK;
    if (codec >= CE_COUNT(formats) || !formats[codec].inflate) {
        return ce_corrupt(err, "compression codec %u is not supported", codec);
    }
    if (raw_bytes > stored.bytes_left * formats[codec].max_ratio ||
        (codec == CE_PQ_ZSTD && !zstd_frames_allow(stored, raw_bytes))) {
        return ce_corrupt(err, "a page's size is damaged");
    }
    if (codec == CE_PQ_GZIP && !codecs->gzip) {
        CE_TRY(adopt(codecs, codecs->gzip = libdeflate_alloc_decompressor(), free_gzip, err));
    }
    if (codec == CE_PQ_ZSTD && !codecs->zstd) CE_TRY(adopt(codecs, codecs->zstd = ZSTD_createDCtx(), free_zstd, err));
    CE_TRY(ce_pool_grow(codecs->pool, buffer, 0, raw_bytes + CE_SNAPPY_SPARE_BYTES, err));
    out->at = *buffer;
    return formats[codec].inflate(codecs, stored, *buffer, raw_bytes) ? CE_OK
                                                                      : ce_corrupt(err, "a page does not decompress");
}
