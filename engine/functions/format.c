/* format.c: casts to string. */
#include "expr/digits.h"
#include "functions/calendar.h"
#include "functions/float_digits.h"
#include "functions/numbers.h"
#include "functions/scalars.h"

enum { MAX_TEXT_BYTES = 48 };

/* Takes the value's bits. Returns the end of what it wrote, or NULL to leave the row to Spark. */
typedef char *writer(const ce_call *call, ce_int128 value, char *at);

static char *write_boolean(const ce_call *call, ce_int128 value, char *at) {
    (void)call;
    return stpcpy(at, value ? "true" : "false");
}

static char *write_integer(const ce_call *call, ce_int128 value, char *at) {
    (void)call;
    return at + ce_write_integer(value, 1, at);
}

static char *write_floating(const ce_call *call, ce_int128 bits, char *at) {
    const bool single = call->args[0].type->kind == CE_FLOAT;
    return ce_write_float(ce_floating_at(&bits, single, 0), single, at);
}

/* Without ANSI, Spark writes what is smaller than a millionth with an exponent, as Java's BigDecimal does. */
static char *write_decimal(const ce_call *call, ce_int128 value, char *at) {
    const unsigned scale = call->args[0].type->scale;
    if (call->mode == CE_MODE_ANSI || scale <= 6 || ce_magnitude(value) >= ce_power_of_ten(scale - 6)) {
        return ce_insert_point(at + ce_write_integer(value, scale + 1, at), scale);
    }
    const size_t size = ce_write_integer(value, 1, at);
    const unsigned fraction_digits = (unsigned)size - (value < 0) - 1;
    at = stpcpy(ce_insert_point(at + size, fraction_digits), "E-");
    return at + ce_write_integer(scale - fraction_digits, 1, at);
}

static char *write_date(const ce_call *call, ce_int128 value, char *at) {
    (void)call;
    const ce_civil_date date = ce_civil_from_days((int32_t)value);
    if (date.year > 9999) *at++ = '+';
    at += ce_write_integer(date.year, 4, at);
    at += ce_write_integer(-date.month, 2, at); /* The sign is the separator. */
    return at + ce_write_integer(-date.day, 2, at);
}

static ce_status format(ce_call *call, writer *write) {
    const ce_vector *values = &call->args[0];
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    char *at;
    CE_SCRATCH(at, call->frame->arena, call->rows * MAX_TEXT_BYTES, call->frame->err);
    for (size_t i = 0; i < call->rows; i++) {
        char *end = write(call, ce_integer_at(values->values, values->width, i), at);
        out[i] = ce_string_of((const uint8_t *)at, end ? (uint32_t)(end - at) : 0);
        if (end) {
            at = end;
        } else {
            CE_TRY(ce_call_decline(call, i));
        }
    }
    return CE_OK;
}

static ce_status format_boolean(ce_call *call) { return format(call, write_boolean); }
static ce_status format_integer(ce_call *call) { return format(call, write_integer); }
static ce_status format_floating(ce_call *call) { return format(call, write_floating); }
static ce_status format_decimal(ce_call *call) { return format(call, write_decimal); }
static ce_status format_date(ce_call *call) { return format(call, write_date); }

const ce_function ce_format_functions[] = {
    {"cast", {CE_KIND(CE_BOOLEAN)}, CE_KIND(CE_STRING), .run = format_boolean},
    {"cast", {CE_INTEGRALS}, CE_KIND(CE_STRING), .run = format_integer},
    {"cast", {CE_FLOATS}, CE_KIND(CE_STRING), .run = format_floating},
    {"cast", {CE_KIND(CE_DECIMAL)}, CE_KIND(CE_STRING), .run = format_decimal},
    {"cast", {CE_KIND(CE_DATE)}, CE_KIND(CE_STRING), .run = format_date},
    {0},
};
