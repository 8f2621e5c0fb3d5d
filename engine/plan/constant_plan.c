/* constant_plan.c: constants from JSON. Each parser returns false if the value is not one of its type. */
#include "functions/decimal.h"
#include "plan/builder.h"

typedef struct {
    const char *at;
    size_t size;
} json_text;

/* Reading a string does not change it, whatever json-c's signature says. */
static bool get_text(const ce_json *value, json_text *out) {
    if (!json_object_is_type(value, json_type_string)) return false;
    *out = (json_text){json_object_get_string((ce_json *)value), (size_t)json_object_get_string_len(value)};
    return true;
}

static int hex_digit(char c) { return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1; }

static bool decode_hex(json_text text, uint8_t *bytes) {
    for (size_t i = 0; i < text.size / 2; i++) {
        const int high = hex_digit(text.at[2 * i]), low = hex_digit(text.at[2 * i + 1]);
        if (high < 0 || low < 0) return false;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return text.size % 2 == 0;
}

static bool parse_boolean(const ce_json *value, void *out) {
    if (!json_object_is_type(value, json_type_boolean)) return false;
    *(uint8_t *)out = json_object_get_boolean(value) != 0;
    return true;
}

static bool parse_integer(const ce_json *value, unsigned width, void *out) {
    if (!json_object_is_type(value, json_type_int) || json_object_get_uint64(value) > INT64_MAX) return false;
    ce_integer_put(out, width, 0, json_object_get_int64(value));
    return ce_integer_at(out, width, 0) == json_object_get_int64(value);
}

static bool parse_floating(const ce_json *value, unsigned width, void *out) {
    if (json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)) {
        if (width == sizeof(float)) *(float *)out = (float)json_object_get_double(value);
        if (width == sizeof(double)) *(double *)out = json_object_get_double(value);
        return true;
    }
    json_text hex;
    uint8_t bytes[sizeof(double)] = {0};
    if (!get_text(ce_json_field(value, "hex"), &hex) || hex.size != 2 * width || !decode_hex(hex, bytes)) return false;
    ce_integer_put(out, width, 0, __builtin_bswap64(ce_load64(bytes)) >> (64 - 8 * width));
    return true;
}

/* The constant is as narrow as its value, so that it never widens the column that it meets. */
static bool parse_decimal(const ce_json *value, ce_vector *out, void *storage) {
    json_text text;
    if (!get_text(value, &text)) return false;
    const size_t scale = out->type->scale, first = text.size > 0 && text.at[0] == '-';
    if (text.size < first + 1 + (scale ? scale + 1 : 0)) return false;
    const size_t point = scale ? text.size - scale - 1 : text.size;
    const ce_int128 full = (ce_int128)ce_power_of_ten(out->type->precision) / 10;
    ce_int128 unscaled = 0;
    for (size_t i = first; i < text.size; i++) {
        if (i == point && text.at[i] == '.') continue;
        if (i == point || text.at[i] < '0' || text.at[i] > '9' || unscaled >= full) return false;
        unscaled = unscaled * 10 + (text.at[i] - '0');
    }
    out->width = unscaled <= INT32_MAX ? 4 : unscaled <= INT64_MAX ? 8 : 16;
    ce_integer_put(storage, out->width, 0, first ? -unscaled : unscaled);
    out->magnitude_bits = (uint8_t)ce_measure_bits(out, 1);
    return true;
}

/* The bytes are copied, because kernels read past a string's end. */
static ce_status parse_bytes(ce_pool *pool, const ce_json *value, ce_string *out, bool *parsed, ce_error *err) {
    json_text text;
    const bool plain = get_text(value, &text);
    *parsed = plain || get_text(ce_json_field(value, "hex"), &text);
    if (!*parsed) return CE_OK;
    const size_t size = plain ? text.size : text.size / 2;
    uint8_t *bytes;
    CE_ALLOC(bytes, pool, size, err);
    if (plain) memcpy(bytes, text.at, size);
    *parsed = plain || decode_hex(text, bytes);
    *out = ce_string_of(bytes, (uint32_t)size);
    return CE_OK;
}

ce_status ce_build_constant(ce_builder *builder, const ce_json *value, const ce_type *type, ce_vector *out,
                            ce_error *err) {
    if (!value) {
        *out = ce_nulls(type);
        return CE_OK;
    }
    ce_string *storage; /* The widest of values. */
    CE_ZALLOC(storage, builder->pool, 1, err);
    *out = ce_flat(type, ce_type_width(type), storage, NULL);
    out->encoding = CE_CONSTANT;
    bool parsed = false;
    if (ce_is_bytes(type)) {
        CE_TRY(parse_bytes(builder->pool, value, storage, &parsed, err));
    } else if (ce_is_floating(type)) {
        parsed = parse_floating(value, out->width, storage);
    } else if (type->kind == CE_DECIMAL) {
        parsed = parse_decimal(value, out, storage);
    } else if (type->kind == CE_BOOLEAN) {
        parsed = parse_boolean(value, storage);
    } else if (type->kind != CE_NULL && ce_is_integer(type)) {
        parsed = parse_integer(value, out->width, storage);
    }
    return parsed ? CE_OK : ce_bad_plan(err, "a literal is not spelled as a %s of its size", ce_kind_name(type->kind));
}
