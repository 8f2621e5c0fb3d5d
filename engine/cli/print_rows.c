#include "cli/print_rows.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/fail.h"

enum { WORD_BYTES = 8, MAX_LONG_DIGITS = 18, MAX_DIGITS = 38, MICROS_PER_SECOND = 1000000, SECONDS_PER_DAY = 86400 };

/* A value in an UnsafeRow. Those of varying size keep their offset and size in the slot. */
typedef struct {
    const uint8_t *row;
    size_t row_bytes;
    int64_t slot;
} field;

typedef struct {
    const uint8_t *at;
    size_t size;
} bytes;

static int64_t word_at(const uint8_t *at) {
    int64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

_Noreturn static void wrong_columns(void) { ce_cli_fail("the last stage's \"columns\" are not those of its plan"); }

static bytes bytes_of(field value) {
    const size_t offset = (uint64_t)value.slot >> 32, size = (uint32_t)value.slot;
    if (offset + size > value.row_bytes) wrong_columns();
    return (bytes){value.row + offset, size};
}

/* Escapes whatever would break a line or a column. */
static void print_text(bytes text) {
    for (const uint8_t *c = text.at; c < text.at + text.size; c++) {
        if (*c == '\\')
            fputs("\\\\", stdout);
        else if (*c < ' ')
            printf("\\x%02x", *c);
        else
            putchar(*c);
    }
}

static void print_hex(bytes binary) {
    for (size_t i = 0; i < binary.size; i++) printf("%02X", binary.at[i]);
}

/* With the fewest digits that read back as the same number. */
static void print_real(double number, bool is_float) {
    char text[32];
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == number) break;
    }
    fputs(isnan(number) ? "NaN" : isinf(number) ? (number > 0 ? "Infinity" : "-Infinity") : text, stdout);
}

static void print_decimal(field value, const char *parameters) {
    char *comma;
    const long precision = strtol(parameters, &comma, 10), scale = *comma ? strtol(comma + 1, NULL, 10) : -1;
    if (scale < 0 || scale > MAX_DIGITS) wrong_columns();
    unsigned __int128 bits = (__int128)value.slot;
    if (precision > MAX_LONG_DIGITS) { /* Big-endian two's complement, as Java's BigInteger gives it. */
        const bytes number = bytes_of(value);
        bits = number.size > 0 && number.at[0] >= 0x80 ? -1 : 0;
        for (size_t i = 0; i < number.size; i++) bits = bits << 8 | number.at[i];
    }
    if ((__int128)bits < 0) {
        putchar('-');
        bits = -bits;
    }
    char digits[MAX_DIGITS + 2];
    long count = 0;
    for (; bits > 0 || count <= scale; bits /= 10) digits[count++] = (char)('0' + bits % 10);
    while (count-- > 0) printf(count == scale && scale > 0 ? "%c." : "%c", digits[count]);
}

static struct tm print_date(time_t seconds) {
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    printf("%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    return parts;
}

static void print_timestamp(int64_t micros) {
    const int64_t remainder = micros % MICROS_PER_SECOND;
    const struct tm parts = print_date(micros / MICROS_PER_SECOND - (remainder < 0));
    printf(" %02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
    if (remainder != 0) printf(".%06" PRId64, remainder < 0 ? remainder + MICROS_PER_SECOND : remainder);
}

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static void print_flat(field value, const char *type) {
    const union {
        int64_t slot;
        float as_float;
        double as_double;
    } real = {value.slot};
    if (starts_with(type, "boolean"))
        fputs((uint8_t)value.slot ? "true" : "false", stdout);
    else if (starts_with(type, "byte"))
        printf("%d", (int8_t)value.slot);
    else if (starts_with(type, "short"))
        printf("%d", (int16_t)value.slot);
    else if (starts_with(type, "integer"))
        printf("%d", (int32_t)value.slot);
    else if (starts_with(type, "long"))
        printf("%" PRId64, value.slot);
    else if (starts_with(type, "float"))
        print_real(real.as_float, true);
    else if (starts_with(type, "double"))
        print_real(real.as_double, false);
    else if (starts_with(type, "decimal("))
        print_decimal(value, type + strlen("decimal("));
    else if (starts_with(type, "date"))
        print_date((time_t)(int32_t)value.slot * SECONDS_PER_DAY);
    else if (starts_with(type, "timestamp"))
        print_timestamp(value.slot);
    else if (starts_with(type, "string"))
        print_text(bytes_of(value));
    else if (starts_with(type, "binary"))
        print_hex(bytes_of(value));
    else
        wrong_columns();
}

static void print_slot(bytes holder, size_t nulls_at, size_t slot_at, size_t position, json_object *type);

static size_t null_bytes(size_t count) { return (count + 63) / 64 * WORD_BYTES; }

static void print_field(bytes row, size_t count, size_t position, json_object *type) {
    print_slot(row, 0, null_bytes(count) + position * WORD_BYTES, position, type);
}

static size_t first_word(bytes value) {
    if (value.size < WORD_BYTES || (uint64_t)word_at(value.at) > value.size) wrong_columns();
    return (size_t)word_at(value.at);
}

static size_t element_bytes(json_object *type) {
    const char *name = json_object_get_string(type);
    if (starts_with(name, "boolean") || starts_with(name, "byte")) return 1;
    if (starts_with(name, "short")) return 2;
    return starts_with(name, "integer") || starts_with(name, "float") || starts_with(name, "date") ? 4 : WORD_BYTES;
}

static void print_element(bytes array, size_t position, json_object *type) {
    if (!type) wrong_columns();
    const size_t slots_at = WORD_BYTES + null_bytes(first_word(array));
    print_slot(array, WORD_BYTES, slots_at + position * element_bytes(type), position, type);
}

static json_object *children_of(json_object *type, const char *kind) {
    json_object *children = json_object_object_get(type, kind);
    return json_object_is_type(children, json_type_array) ? children : NULL;
}

static void print_nested(bytes value, json_object *type) {
    json_object *array = children_of(type, "array"), *map = children_of(type, "map");
    json_object *fields = children_of(type, "struct");
    if (!array && !map && !fields) wrong_columns();
    const size_t values_at = map ? WORD_BYTES + first_word(value) : 0;
    if (values_at > value.size) wrong_columns();
    const bytes keys = {value.at + WORD_BYTES, values_at - WORD_BYTES};
    const bytes values = {value.at + values_at, value.size - values_at};
    const size_t count = fields ? json_object_array_length(fields) : first_word(values);
    putchar(array ? '[' : '{');
    for (size_t i = 0; i < count; i++) {
        if (i > 0) fputs(", ", stdout);
        if (fields) print_field(value, count, i, json_object_array_get_idx(fields, i));
        if (array) print_element(values, i, json_object_array_get_idx(array, 0));
        if (!map) continue;
        print_element(keys, i, json_object_array_get_idx(map, 0));
        fputs(" -> ", stdout);
        print_element(values, i, json_object_array_get_idx(map, 1));
    }
    putchar(array ? ']' : '}');
}

static void print_slot(bytes holder, size_t nulls_at, size_t slot_at, size_t position, json_object *type) {
    if (slot_at >= holder.size) wrong_columns();
    field value = {holder.at, holder.size, 0};
    memcpy(&value.slot, holder.at + slot_at, holder.size - slot_at < WORD_BYTES ? holder.size - slot_at : WORD_BYTES);
    if (holder.at[nulls_at + position / 8] >> (position % 8) & 1)
        fputs("NULL", stdout);
    else if (json_object_is_type(type, json_type_string))
        print_flat(value, json_object_get_string(type));
    else
        print_nested(bytes_of(value), type);
}

static void print_row(const ce_dump_stage *stage, const uint8_t *row, size_t row_bytes) {
    for (size_t i = 0; i < stage->column_count; i++) {
        if (i > 0) putchar('\t');
        print_field((bytes){row, row_bytes}, stage->column_count, i, stage->columns[i].type);
    }
    putchar('\n');
}

static void print_chunk(const ce_dump_stage *stage, const ce_saved_chunk *chunk) {
    uint8_t *records = ce_cli_array(NULL, chunk->size_bytes, 1);
    ce_scratch_read(chunk->offset, records, chunk->size_bytes);
    for (size_t at = 0; at < chunk->size_bytes; at += WORD_BYTES + word_at(records + at)) {
        print_row(stage, records + at + WORD_BYTES, word_at(records + at));
    }
    free(records);
}

void ce_print_rows(const ce_dump_stage *stage, const ce_saved_output *outputs) {
    for (size_t i = 0; i < stage->column_count; i++) {
        if (i > 0) putchar('\t');
        print_text((bytes){(const uint8_t *)stage->columns[i].name, strlen(stage->columns[i].name)});
    }
    putchar('\n');
    for (const ce_saved_output *output = outputs; output < outputs + stage->task_count; output++) {
        for (size_t i = 0; i < output->chunk_count; i++) print_chunk(stage, &output->chunks[i]);
    }
}
