/* rows.c: sets of a frame's rows. Sets are never changed once made, so results may share their inputs. */
#include "expr/frame.h"

ce_status ce_rows_none(ce_frame *frame, ce_rows *out) {
    uint64_t *bits;
    CE_SCRATCH(bits, frame->arena, ce_words(frame->rows), frame->err);
    memset(bits, 0, ce_words(frame->rows) * sizeof *bits);
    *out = bits;
    return CE_OK;
}

typedef enum { AND, OR, EXCEPT } set_operation;

CE_INLINE ce_status combine(set_operation operation, ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out) {
    const size_t words = ce_words(frame->rows);
    uint64_t *bits;
    CE_SCRATCH(bits, frame->arena, words, frame->err);
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = a ? a[i] : UINT64_MAX;
        bits[i] = operation == OR ? word | b[i] : word & (operation == AND ? b[i] : ~b[i]);
    }
    *out = bits;
    return CE_OK;
}

ce_status ce_rows_and(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out) {
    if (a && b && a != b) return combine(AND, frame, a, b, out);
    *out = a ? a : b;
    return CE_OK;
}

ce_status ce_rows_or(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out) {
    if (a && b) return combine(OR, frame, a, b, out);
    *out = NULL;
    return CE_OK;
}

ce_status ce_rows_except(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out) {
    return b ? combine(EXCEPT, frame, a, b, out) : ce_rows_none(frame, out);
}

ce_status ce_rows_valid(ce_frame *frame, const ce_vector *vector, ce_rows *out) {
    if (vector->encoding == CE_CONSTANT && !ce_vector_valid(vector, 0)) return ce_rows_none(frame, out);
    *out = vector->encoding == CE_CONSTANT ? NULL : vector->validity;
    return CE_OK;
}

ce_status ce_rows_where(ce_frame *frame, const ce_vector *vector, bool wanted, ce_rows *out) {
    const uint8_t *flags = vector->values;
    if (vector->encoding == CE_CONSTANT) {
        return flags[0] == wanted ? ce_rows_valid(frame, vector, out) : ce_rows_none(frame, out);
    }
    uint64_t *bits;
    CE_SCRATCH(bits, frame->arena, ce_words(frame->rows), frame->err);
    ce_bits_from_flags(flags, frame->rows, bits);
    return wanted ? ce_rows_and(frame, vector->validity, bits, out)
                  : ce_rows_except(frame, vector->validity, bits, out);
}

ce_vector ce_constant_boolean(bool value) {
    static const _Alignas(16) uint8_t values[2][16 + CE_SLACK_BYTES] = {{0}, {1}};
    return (ce_vector){.type = ce_type_of(CE_BOOLEAN), .encoding = CE_CONSTANT, .width = 1, .values = values[value]};
}

/* Eight bits as eight bytes, each 0 or 1. */
CE_INLINE uint64_t spread(uint8_t bits) {
    const uint64_t own_bit = (bits * UINT64_C(0x0101010101010101)) & UINT64_C(0x8040201008040201);
    return ((own_bit + UINT64_C(0x7F7F7F7F7F7F7F7F)) >> 7) & UINT64_C(0x0101010101010101);
}

ce_status ce_rows_to_vector(ce_frame *frame, ce_rows rows, ce_rows valid, ce_vector *out) {
    const size_t count = ce_rows_count(frame, rows);
    if (!valid && (count == 0 || count == frame->rows)) {
        *out = ce_constant_boolean(count > 0);
        return CE_OK;
    }
    const size_t groups = (frame->rows + 7) / 8;
    const uint8_t *bytes = (const uint8_t *)rows;
    uint64_t *flags;
    CE_SCRATCH(flags, frame->arena, groups, frame->err);
    for (size_t i = 0; i < groups; i++) flags[i] = spread(bytes ? bytes[i] : UINT8_MAX);
    *out = ce_flat(ce_type_of(CE_BOOLEAN), 1, flags, valid);
    return CE_OK;
}

size_t ce_rows_count(const ce_frame *frame, ce_rows rows) {
    return rows ? ce_bits_count(rows, frame->rows) : frame->rows;
}

size_t ce_rows_first(const ce_frame *frame, ce_rows rows) {
    if (!rows) return 0;
    for (size_t i = 0; i < ce_words(frame->rows); i++) {
        if (rows[i]) return CE_MIN(i * 64 + (size_t)__builtin_ctzll(rows[i]), frame->rows);
    }
    return frame->rows;
}
