/* hashing.c: Spark's hash and xxhash64, and the runtime bloom filters that are probed with the latter. */
#include <math.h>

#include "functions/bloom_filter.h"
#include "functions/scalars.h"
#include "functions/text.h"
#include "vector/key_hash.h"
#include "vector/packed.h"

#define PRIME1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME3 UINT64_C(0x165667B19E3779F9)
#define PRIME4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME5 UINT64_C(0x27D4EB2F165667C5)

CE_INLINE uint64_t rotate(uint64_t value, unsigned bits) { return value << bits | value >> (64 - bits); }
CE_INLINE uint64_t absorb(uint64_t lane, uint64_t word) { return rotate(lane + word * PRIME2, 31) * PRIME1; }

/* XXH64, inlined so that an integer's size is a constant. */
CE_INLINE uint64_t hash_bytes(const void *data, size_t size, uint64_t seed) {
    const uint8_t *at = data, *end = at + size;
    uint64_t hash = seed + PRIME5;
    if (size >= 32) {
        uint64_t lanes[] = {seed + PRIME1 + PRIME2, seed + PRIME2, seed, seed - PRIME1};
        for (; end - at >= 32; at += 32) {
            for (size_t i = 0; i < 4; i++) lanes[i] = absorb(lanes[i], ce_load64(at + 8 * i));
        }
        hash = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
        for (size_t i = 0; i < 4; i++) hash = (hash ^ absorb(0, lanes[i])) * PRIME1 + PRIME4;
    }
    hash += size;
    for (; end - at >= 8; at += 8) hash = rotate(hash ^ absorb(0, ce_load64(at)), 27) * PRIME1 + PRIME4;
    for (; end - at >= 4; at += 4) hash = rotate(hash ^ ce_load32(at) * PRIME1, 23) * PRIME2 + PRIME3;
    for (; at < end; at++) hash = rotate(hash ^ *at * PRIME5, 11) * PRIME1;
    hash = (hash ^ hash >> 33) * PRIME2;
    hash = (hash ^ hash >> 29) * PRIME3;
    return hash ^ hash >> 32;
}

/* Floats hash as one NaN and one zero, and decimals by their type, whatever the vector's width. */
CE_INLINE uint64_t hash_value(const ce_vector *vector, unsigned type_width, size_t row, uint64_t seed) {
    const size_t slot = ce_vector_slot(vector, row);
    if (ce_is_bytes(vector->type)) {
        const ce_text text = ce_text_at(vector, row);
        return hash_bytes(text.at, ce_text_size(text), seed);
    }
    ce_int128 value = ce_integer_at(vector->values, vector->width, slot);
    if (vector->type->precision > 18) {
        uint8_t bytes[sizeof value];
        return hash_bytes(bytes, ce_big_integer_write(value, bytes), seed);
    }
    if (ce_is_floating(vector->type) && ce_is_zero(vector, row)) value = 0;
    if (vector->type->kind == CE_FLOAT && isnan(((const float *)vector->values)[slot])) value = 0x7FC00000;
    if (vector->type->kind == CE_DOUBLE && isnan(((const double *)vector->values)[slot])) value = INT64_C(0x7FF8) << 48;
    const int64_t bits = (int64_t)value;
    return type_width == 8 || vector->type->kind == CE_DECIMAL ? hash_bytes(&bits, 8, seed)
                                                               : hash_bytes(&bits, 4, seed);
}

static uint64_t hash_leaf(const ce_vector *leaf, uint64_t seed) { return hash_value(leaf, leaf->width, 0, seed); }

/* Each value's hash seeds the next, and nulls are skipped. */
static ce_status xxhash64(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    uint64_t *hashes;
    ce_vector arg;
    CE_SCRATCH(hashes, frame->arena, frame->rows, frame->err);
    CE_TRY(ce_eval(frame, expr->args[0], live, &arg));
    ce_vector_write(&arg, frame->rows, sizeof *hashes, hashes);
    for (size_t i = 1; i < expr->arg_count; i++) {
        CE_TRY(ce_eval_plain(frame, expr->args[i], live, &arg));
        const unsigned type_width = ce_type_width(arg.type);
        for (size_t row = 0; row < frame->rows; row++) {
            if (!ce_vector_valid(&arg, row)) continue;
            hashes[row] = ce_is_nested(arg.type)
                              ? ce_packed_hash(arg.type, (const ce_string *)arg.values + ce_vector_slot(&arg, row),
                                               hash_leaf, hashes[row])
                              : hash_value(&arg, type_width, row, hashes[row]);
        }
    }
    *out = ce_flat(expr->type, sizeof *hashes, hashes, NULL);
    return CE_OK;
}

static ce_status murmur3(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    uint32_t *hashes;
    ce_vector arg;
    CE_SCRATCH(hashes, frame->arena, frame->rows, frame->err);
    CE_TRY(ce_eval(frame, expr->args[0], live, &arg));
    ce_vector_write(&arg, frame->rows, sizeof *hashes, hashes);
    for (size_t i = 1; i < expr->arg_count; i++) {
        CE_TRY(ce_eval(frame, expr->args[i], live, &arg));
        CE_TRY(ce_murmur3_column(&arg, frame->rows, frame->arena, hashes, frame->err));
    }
    *out = ce_flat(expr->type, sizeof *hashes, hashes, NULL);
    return CE_OK;
}

typedef struct {
    ce_bloom_shape shape;
    const uint8_t *words;
} bloom_filter;

/* A null filter leaves *bound NULL. */
static ce_status bind_might_contain(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    if (!ce_vector_valid(&expr->args[1]->literal, 0)) return CE_OK;
    const ce_text bytes = ce_text_at(&expr->args[1]->literal, 0);
    bloom_filter *filter;
    CE_ALLOC(filter, pool, 1, err);
    if (!ce_bloom_read_header(bytes.at, ce_text_size(bytes), &filter->shape)) {
        return ce_bad_plan(err, "\"might_contain\" needs a whole bloom filter of version %d", CE_BLOOM_VERSION);
    }
    filter->words = bytes.at + CE_BLOOM_HEADER_BYTES;
    *bound = filter;
    return CE_OK;
}

static ce_status might_contain_batch(ce_call *call) {
    const bloom_filter *filter = call->bound;
    const uint64_t *items = call->args[0].values;
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        out[i] = filter && ce_bloom_might_contain(filter->shape, filter->words, items[i]);
        if (!filter) CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

enum { INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG) };
const ce_function ce_hashing_functions[] = {
    {"hash", {INT, CE_ANY}, INT, .variadic = true, .form = murmur3},
    {"xxhash64", {LONG, CE_ANY}, LONG, .variadic = true, .form = xxhash64},
    {"might_contain",
     {LONG, CE_KIND(CE_BINARY)},
     CE_KIND(CE_BOOLEAN),
     .constant_tail = true,
     .bind = bind_might_contain,
     .run = might_contain_batch},
    {0},
};
