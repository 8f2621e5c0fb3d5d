/* digest.c: message digests and checksums. */

/* OpenSSL's newer interface would link all of the library, read its configuration, and allocate for each row. */
#define OPENSSL_API_COMPAT 10101

#include <libdeflate.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "functions/strings/radix.h"
#include "functions/strings/row.h"

typedef struct {
    uint8_t bytes[SHA512_DIGEST_LENGTH];
} digest;

CE_INLINE ce_text in_hex(ce_row *row, const digest *value, size_t size) {
    uint8_t *at = ce_row_room(row, 2 * size);
    return at ? ce_row_written(row, ce_put_hex(at, (ce_text){value->bytes, value->bytes + size}, 'a'))
              : ce_empty_text();
}

CE_SCALAR ce_text md5(ce_row *row) {
    const ce_text message = ce_row_text(row, 0);
    MD5_CTX context;
    digest value = {0};
    MD5_Init(&context);
    MD5_Update(&context, message.at, ce_text_size(message));
    MD5_Final(value.bytes, &context);
    return in_hex(row, &value, MD5_DIGEST_LENGTH);
}

CE_SCALAR ce_text sha1(ce_row *row) {
    const ce_text message = ce_row_text(row, 0);
    SHA_CTX context;
    digest value = {0};
    SHA1_Init(&context);
    SHA1_Update(&context, message.at, ce_text_size(message));
    SHA1_Final(value.bytes, &context);
    return in_hex(row, &value, SHA_DIGEST_LENGTH);
}

/* Each narrower digest differs from its wider sibling only in how it starts. */
CE_SCALAR ce_text sha2(ce_row *row) {
    const ce_text message = ce_row_text(row, 0);
    const int32_t bits = ce_row_int(row, 1) ? ce_row_int(row, 1) : 256;
    digest value = {0};
    if (bits == 224 || bits == 256) {
        SHA256_CTX context;
        (bits == 224 ? SHA224_Init : SHA256_Init)(&context);
        SHA256_Update(&context, message.at, ce_text_size(message));
        SHA256_Final(value.bytes, &context);
    } else if (bits == 384 || bits == 512) {
        SHA512_CTX context;
        (bits == 384 ? SHA384_Init : SHA512_Init)(&context);
        SHA512_Update(&context, message.at, ce_text_size(message));
        SHA512_Final(value.bytes, &context);
    } else {
        return ce_row_null(row);
    }
    return in_hex(row, &value, (size_t)bits / 8);
}

CE_SCALAR int64_t crc32(ce_row *row) {
    const ce_text message = ce_row_text(row, 0);
    return libdeflate_crc32(0, message.at, ce_text_size(message));
}

static ce_status md5_batch(ce_call *call) { return ce_map_to_text(md5, call); }
static ce_status sha1_batch(ce_call *call) { return ce_map_to_text(sha1, call); }
static ce_status sha2_batch(ce_call *call) { return ce_map_to_text(sha2, call); }
static ce_status crc32_batch(ce_call *call) { return ce_map_to_number(crc32, sizeof(int64_t), call); }

const ce_function ce_digest_functions[] = {
    {"md5", {CE_BLOBS}, CE_TEXTS, .run = md5_batch},
    {"sha1", {CE_BLOBS}, CE_TEXTS, .run = sha1_batch},
    {"sha2", {CE_BLOBS, CE_INT32S}, CE_TEXTS, .run = sha2_batch},
    {"crc32", {CE_BLOBS}, CE_KIND(CE_LONG), .run = crc32_batch},
    {0},
};
