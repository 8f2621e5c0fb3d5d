#include "functions/aggregate/quantiles.h"

#include "vector/nested.h"

static ce_status convert(const ce_type *type, const double *values, size_t count, ce_arena *arena, ce_vector *out,
                         ce_error *err) {
    *out = ce_flat(type, ce_type_width(type), values, NULL);
    if (type->kind == CE_DOUBLE) return CE_OK;
    uint8_t *converted;
    CE_SCRATCH(converted, arena, count * out->width, err);
    for (size_t i = 0; i < count; i++) {
        if (type->kind == CE_FLOAT) {
            ((float *)converted)[i] = (float)values[i];
        } else { /* Each lies between two values of the type, though a long may have been rounded past its limit. */
            ce_integer_put(converted, out->width, i, ce_java_long(values[i]));
        }
    }
    out->values = converted;
    return CE_OK;
}

ce_status ce_quantile_results(const ce_quantiles *quantiles, const double *values, size_t group_count,
                              const uint64_t *validity, ce_arena *arena, ce_vector *out, ce_error *err) {
    const ce_type *type = &quantiles->type;
    const size_t count = quantiles->count;
    if (count == 0) {
        *out = ce_nulls(type);
        return CE_OK;
    }
    CE_TRY(convert(type->kind == CE_ARRAY ? type->children : type, values, group_count * count, arena, out, err));
    if (type->kind != CE_ARRAY) {
        out->validity = validity;
        return CE_OK;
    }
    ce_span *spans;
    CE_SCRATCH(spans, arena, group_count, err);
    for (size_t i = 0; i < group_count; i++) spans[i] = (ce_span){(uint32_t)(i * count), (uint32_t)count};
    const ce_vector elements = *out, arrays = ce_open_list(type, spans, &elements, group_count * count, validity);
    return ce_vector_pack(&arrays, group_count, arena, out, err);
}
