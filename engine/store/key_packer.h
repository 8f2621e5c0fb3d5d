/* key_packer.h: packs a row's keys into one small integer, for as long as their ranges allow.
 * A number becomes its offset from a base, and a string its position among the few distinct ones. */
#pragma once
#include "vector/vector.h"

/* Keys outside the ranges pack to this. */
#define CE_UNPACKABLE UINT64_MAX

typedef struct ce_key_packer ce_key_packer;

typedef enum {
    CE_PACKED,
    CE_REPACKED, /* The ranges grew to take the batch in, so earlier results are void. */
    CE_TOO_WIDE, /* Nothing was packed, and the packer is of no more use. */
} ce_packing;

/* Sets *out to NULL if such keys never pack. */
CE_CHECKED ce_status ce_key_packer_open(ce_pool *pool, ce_schema keys, ce_key_packer **out, ce_error *err);
/* Packs a dense batch, widening the ranges as it needs. */
CE_CHECKED ce_status ce_key_packer_add(ce_key_packer *packer, const ce_batch *keys, ce_arena *arena, uint64_t *packed,
                                       ce_packing *outcome, ce_error *err);
/* Packs a dense batch, changing nothing. */
CE_CHECKED ce_status ce_key_packer_find(const ce_key_packer *packer, const ce_batch *keys, ce_arena *arena,
                                        uint64_t *packed, ce_error *err);
/* Packed keys are below 2^bits. */
unsigned ce_key_packer_bits(const ce_key_packer *packer);
/* Accepts NULL. */
void ce_key_packer_close(ce_key_packer *packer);
