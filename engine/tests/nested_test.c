/* Random values of random nested types, in every form and encoding, with spans that overlap and leave gaps. */
#include <stdio.h>

#include "ops/streaming.h"
#include "tests/support/expressions.h"
#include "vector/lists.h"
#include "vector/packed.h"

enum { ROUNDS = 150 };

static size_t below(expr_fixture *fixture, size_t bound) { return test_below(&fixture->seed, bound); }

static const ce_type *random_type(expr_fixture *fixture, ce_kind kind, unsigned depth) {
    ce_type *type = expr_scratch(fixture, sizeof *type);
    type->kind = kind;
    type->precision = kind == CE_DECIMAL ? (uint8_t)(9 + below(fixture, 30)) : 0;
    if (!ce_is_nested(type)) return type;
    type->child_count = kind == CE_STRUCT ? (uint16_t)below(fixture, 4) : 1 + (kind == CE_MAP);
    ce_type *children = expr_scratch(fixture, type->child_count * sizeof *children);
    for (size_t c = 0; c < type->child_count; c++) {
        const bool nests = depth > 0 && below(fixture, 2);
        const size_t child = nests ? CE_ARRAY + below(fixture, 3) : below(fixture, CE_ARRAY);
        children[c] = *random_type(fixture, (ce_kind)child, depth - 1);
    }
    type->children = children;
    return type;
}

static const uint64_t *random_validity(expr_fixture *fixture, const ce_type *type, size_t rows) {
    if (type->kind != CE_NULL && below(fixture, 2)) return NULL;
    uint64_t *validity = expr_scratch(fixture, ce_words(rows) * sizeof *validity);
    for (size_t i = 0; type->kind != CE_NULL && i < rows; i++) {
        if (below(fixture, 5)) ce_bit_set(validity, i);
    }
    return validity;
}

static ce_vector random_atoms(expr_fixture *fixture, const ce_type *type, size_t rows) {
    static const uint8_t text[100] = "a\0string that is long enough to lie outside its view";
    const unsigned width = type->kind == CE_DECIMAL && below(fixture, 2) ? 4 : ce_type_width(type);
    void *values = expr_scratch(fixture, rows * width);
    for (size_t i = 0; i < rows; i++) {
        if (ce_is_bytes(type)) {
            ((ce_string *)values)[i] = ce_string_of(text + below(fixture, 3), (uint32_t)below(fixture, 20));
        } else if (type->kind == CE_BOOLEAN || ce_is_floating(type)) {
            ce_integer_put(values, width, i, (ce_int128)below(fixture, 2));
        } else {
            ce_integer_put(values, width, i, ((ce_int128)below(fixture, 9) - 4) * (width == 16 ? INT64_MAX / 2 : 31));
        }
    }
    return ce_flat(type, width, values, random_validity(fixture, type, rows));
}

static ce_vector random_vector(expr_fixture *fixture, const ce_type *type, size_t rows);

static ce_vector random_open(expr_fixture *fixture, const ce_type *type, size_t rows) {
    const size_t child_rows = type->kind == CE_STRUCT ? rows : below(fixture, 4 * rows + 2);
    ce_vector *children = expr_scratch(fixture, type->child_count * sizeof *children);
    for (size_t c = 0; c < type->child_count; c++) children[c] = random_vector(fixture, &type->children[c], child_rows);
    if (type->kind == CE_STRUCT) return ce_open_struct(type, children, random_validity(fixture, type, rows));
    ce_span *spans = expr_scratch(fixture, rows * sizeof *spans);
    for (size_t i = 0; i < rows; i++) {
        const size_t longest = below(fixture, 100) ? 3 : 70, count = below(fixture, CE_MIN(child_rows, longest) + 1);
        spans[i] = (ce_span){(uint32_t)below(fixture, child_rows - count + 1), (uint32_t)count};
        if (i > 0 && below(fixture, 4) == 0) spans[i] = spans[i - 1];
    }
    return ce_open_list(type, spans, children, child_rows, random_validity(fixture, type, rows));
}

static ce_vector random_vector(expr_fixture *fixture, const ce_type *type, size_t rows) {
    const size_t form = rows ? below(fixture, 8) : 7;
    ce_vector vector = (ce_is_nested(type) ? random_open : random_atoms)(fixture, type, rows);
    if (form < 3) CHECK_OK(ce_vector_pack(&vector, rows, &fixture->arena, &vector, &fixture->err), &fixture->err);
    if (form == 0) vector.encoding = CE_CONSTANT;
    if (form == 1 && !vector.validity) {
        uint32_t *codes = expr_scratch(fixture, rows * sizeof *codes);
        for (size_t i = 0; i < rows; i++) codes[i] = (uint32_t)below(fixture, rows);
        vector.encoding = CE_DICTIONARY;
        vector.codes = codes;
        vector.entry_count = (uint32_t)rows;
        vector.dictionary_id = ce_new_dictionary_id();
        vector.validity = random_validity(fixture, type, rows);
    }
    return vector;
}

static uint64_t digest(const ce_vector *vector, size_t row);

static uint64_t digest_slots(const ce_type *type, const ce_slots *slots, size_t i) {
    ce_value values[3] = {0};
    const uint64_t valid = ce_slot_valid(slots, i);
    const ce_vector one = ce_flat(type, ce_type_width(type), values, &valid);
    ce_slot_read(one.width, type, slots, i, values);
    return digest(&one, 0);
}

/* Of a value, whatever its form: 0 for null. */
static uint64_t digest(const ce_vector *vector, size_t row) {
    const ce_type *type = vector->type;
    if (!ce_vector_valid(vector, row)) return 0;
    const size_t slot = ce_vector_slot(vector, row);
    if (!ce_is_bytes(type)) return ce_hash64((uint64_t)ce_integer_at(vector->values, vector->width, slot));
    if (!ce_is_nested(type)) return ce_string_hash((const ce_string *)vector->values + slot);
    uint64_t hash = 1;
    for (size_t c = 0; c < type->child_count; c++) {
        const bool is_struct = type->kind == CE_STRUCT;
        if (ce_is_open(vector)) {
            const ce_span span = is_struct ? (ce_span){(uint32_t)row, 1} : ce_span_at(vector, row);
            for (size_t i = span.start; i < ce_span_end(span); i++) {
                hash = ce_hash_combine(hash, digest(&vector->children[c], i));
            }
            continue;
        }
        const ce_string *view = (const ce_string *)vector->values + slot;
        const ce_slots slots = is_struct ? ce_packed_fields(type, view) : ce_packed_elements(type, view, c);
        for (size_t i = is_struct ? c : 0; i < (is_struct ? c + 1 : slots.count); i++) {
            hash = ce_hash_combine(hash, digest_slots(&type->children[c], &slots, i));
        }
    }
    return hash;
}

static void assert_same(const ce_vector *actual, const ce_vector *source, const uint32_t *positions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t position = positions ? positions[i] : i;
        assert_int_equal(digest(actual, i), position == CE_NO_ELEMENT ? 0 : digest(source, position));
    }
}

/* Also that equal values are equal bytes, by whichever way they came. */
static void check_round_trip(expr_fixture *fixture, const ce_vector *vector, size_t rows) {
    ce_arena *arena = &fixture->arena;
    ce_error *err = &fixture->err;
    ce_vector packed, open, again;
    CHECK_OK(ce_vector_flatten(vector, rows, arena, &packed, err), err);
    CHECK_OK(ce_vector_unpack(&packed, rows, arena, &open, err), err);
    CHECK_OK(ce_vector_pack(&open, rows, arena, &again, err), err);
    assert_same(&packed, vector, NULL, rows);
    assert_same(&open, vector, NULL, rows);
    for (size_t i = 0; i < rows; i++) {
        assert_int_equal(ce_valid(again.validity, i), ce_valid(packed.validity, i));
        if (!ce_valid(packed.validity, i)) continue;
        assert_true(ce_string_equal((const ce_string *)again.values + i, (const ce_string *)packed.values + i));
    }
    CHECK_OK(ce_vector_unpack(vector, rows, arena, &open, err), err);
    if (open.type->kind != CE_STRUCT) CHECK_OK(ce_list_trim(&open, rows, arena, &open, err), err);
    assert_same(&open, vector, NULL, rows);
}

static void values_survive_every_change_of_form(void **state) {
    expr_fixture *fixture = *state;
    ce_arena *arena = &fixture->arena;
    ce_error *err = &fixture->err;
    for (size_t round = 0; round < ROUNDS; round++, ce_arena_reset(arena)) {
        const size_t rows = 1 + below(fixture, 140), start = below(fixture, rows),
                     count = below(fixture, rows - start + 1);
        const ce_vector vector = random_vector(fixture, random_type(fixture, CE_ARRAY + round % 3, 2), rows);
        uint32_t *positions = expr_scratch(fixture, count * sizeof *positions);
        ce_vector part;
        check_round_trip(fixture, &vector, rows);
        for (size_t i = 0; i < count; i++) positions[i] = (uint32_t)(start + i);
        CHECK_OK(ce_vector_slice(&vector, start, count, arena, &part, err), err);
        assert_same(&part, &vector, positions, count);
        check_round_trip(fixture, &part, count);
        for (size_t i = 0; i < count; i++) {
            positions[i] = round % 2 && below(fixture, 4) == 0 ? CE_NO_ELEMENT : (uint32_t)below(fixture, rows);
        }
        CHECK_OK(ce_vector_take(&vector, positions, count, arena, &part, err), err);
        assert_same(&part, &vector, positions, count);
        check_round_trip(fixture, &part, count);
    }
}

static void spell(FILE *json, const ce_type *type) {
    if (type->kind == CE_DECIMAL) {
        fprintf(json, "'decimal(%d,0)'", type->precision);
    } else if (!ce_is_nested(type)) {
        fprintf(json, "'%s'", ce_kind_name(type->kind));
    } else {
        fprintf(json, "{'%s': [", ce_kind_name(type->kind));
        for (size_t c = 0; c < type->child_count; c++) {
            fputs(c ? "," : "", json);
            spell(json, &type->children[c]);
        }
        fputs("]}", json);
    }
}

/* In the pattern, @ stands for the type of the batch's one column's elements. */
static ce_vector evaluate(expr_fixture *fixture, const char *pattern, const ce_batch *batch) {
    char *text = expr_scratch(fixture, 32 * CE_KIB);
    FILE *json = fmemopen(text, 32 * CE_KIB, "w");
    for (const char *at = pattern; *at; at++) {
        if (*at == '@') spell(json, batch->columns->type->children);
        if (*at != '@') fputc(*at, json);
    }
    fclose(json);
    ce_expr *expr = expr_build(fixture, (ce_schema){1, batch->columns->type}, "%s", text);
    CHECK_OK(expr ? CE_OK : CE_FAILED, &fixture->err);
    ce_vector result;
    CHECK_OK(ce_expr_eval(expr, batch, &fixture->arena, &result, &fixture->err), &fixture->err);
    return result;
}

#define LIST "{'array': [@]}"
#define TYPED(name, type, ...) "{'call': '" name "', 'type': " type ", 'args': [" __VA_ARGS__ "]}"
#define OF(name, ...) TYPED(name, LIST, __VA_ARGS__)
#define LAMBDA(params, captures, body) "{'params': [" params "], 'captures': [" captures "], 'lambda': " body "}"
#define INT(value) LITERAL(#value, "integer")
#define NO LITERAL("false", "boolean")
#define A COLUMN(0)
#define EMPTY(array) OF("slice", array "," INT(1) "," INT(0))
#define SORTED(array) OF("sort", array "," NO "," NO "," NO)
#define DISTINCT OF("array_distinct", A)
#define SIZE(array) TYPED("size", "'integer'", array)

static void functions_obey_their_identities(void **state) {
    static const char *const identities[][2] = {
        {A, OF("array_reverse", OF("array_reverse", A))},
        {A, OF("array_concat", OF("slice", A "," INT(1) "," INT(2)) "," OF("slice", A "," INT(3) "," INT(99)))},
        {A, OF("flatten", TYPED("array", "{'array': [" LIST "]}", EMPTY(A) "," A))},
        {A, OF("transform", A "," LAMBDA("@, 'integer'", A, TYPED("get", "@", COLUMN(2) "," COLUMN(1) "," NO)))},
        {A, OF("aggregate",
               A "," EMPTY(A) "," LAMBDA(
                   LIST ", @", "", OF("array_insert", A "," INT(-1) "," COLUMN(1) "," NO)) "," LAMBDA(LIST, "", A))},
        {DISTINCT, OF("array_intersect", A "," OF("array_union", OF("array_reverse", A) "," A))},
        {EMPTY(A), OF("array_except", A "," SORTED(A))},
        {SIZE(SORTED(DISTINCT)), SIZE(TYPED("arrays_zip", "{'array': [{'struct': [@, @]}]}", DISTINCT "," EMPTY(A)))},
        {OF("filter", A "," LAMBDA("@", "", TYPED("is_not_null", "'boolean'", A))),
         OF("filter", A "," LAMBDA("@", A, TYPED("array_contains", "'boolean'", COLUMN(1) "," A)))},
    };
    expr_fixture *fixture = *state;
    for (size_t round = 0; round < ROUNDS; round++, ce_arena_reset(&fixture->arena)) {
        const size_t rows = 1 + below(fixture, round % 50 ? 70 : CE_BATCH_ROWS);
        const ce_vector arrays = random_vector(fixture, random_type(fixture, CE_ARRAY, round % 50 ? 2 : 0), rows);
        const ce_batch batch = {rows, NULL, 1, &arrays};
        for (size_t i = 0; i < CE_COUNT(identities); i++) {
            const ce_vector expected = evaluate(fixture, identities[i][0], &batch);
            const ce_vector actual = evaluate(fixture, identities[i][1], &batch);
            assert_same(&actual, &expected, NULL, rows);
        }
    }
}

typedef struct {
    ce_op op;
    const ce_batch *batch;
} one_batch_op;

static ce_status one_batch_next(ce_op *op, const ce_batch **out, ce_error *err) {
    (void)err;
    *out = ((one_batch_op *)op)->batch;
    ((one_batch_op *)op)->batch = NULL;
    return CE_OK;
}

/* Every row carries the same 100 KB. */
static void generate_returns_each_element_in_small_batches(void **state) {
    static const ce_op_class kind = {.next = one_batch_next};
    expr_fixture *fixture = *state;
    for (size_t round = 0; round < 20; round++, ce_arena_reset(&fixture->arena)) {
        const size_t rows = 1 + below(fixture, 100);
        const ce_type types[] = {*ce_type_of(CE_BINARY), *random_type(fixture, CE_ARRAY, 1)};
        const ce_string wide = ce_string_of(expr_scratch(fixture, 100 * CE_KIB), 100 * CE_KIB);
        ce_vector columns[] = {ce_flat(types, sizeof wide, &wide, NULL), random_open(fixture, &types[1], rows)};
        columns[0].encoding = CE_CONSTANT;
        const ce_batch input = {rows, NULL, CE_COUNT(columns), columns}, *batch = NULL;
        test_task task;
        test_task_open(&task, SIZE_MAX);
        one_batch_op *source = ce_op_new(&task.pipeline, &kind, sizeof *source, (ce_schema){2, types}, &task.err);
        source->batch = &input;
        ce_op *generate;
        CHECK_OK(ce_generate_open(&source->op, true, true, &generate, &task.err), &task.err);
        for (size_t row = 0, at = 0; row < rows; row++) {
            const ce_span span = ce_valid(columns[1].validity, row) ? ce_span_at(&columns[1], row) : (ce_span){0};
            for (size_t i = 0; i < CE_MAX(span.count, 1U); i++, at++) {
                if (!batch || at == batch->rows) {
                    CHECK_OK(ce_op_next(generate, &batch, &task.err), &task.err);
                    assert_in_range(batch->rows, 1, 1 + CE_BATCH_BYTES / wide.size);
                    at = 0;
                }
                assert_int_equal(digest(&batch->columns[1], at), span.count ? ce_hash64(i) : 0);
                assert_int_equal(digest(&batch->columns[2], at),
                                 span.count ? digest(columns[1].children, span.start + i) : 0);
            }
        }
        CHECK_OK(ce_op_next(generate, &batch, &task.err), &task.err);
        assert_null(batch);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPR_TEST(values_survive_every_change_of_form),
        EXPR_TEST(functions_obey_their_identities),
        EXPR_TEST(generate_returns_each_element_in_small_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
