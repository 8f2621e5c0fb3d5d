/* tuple.c: json_tuple's one row, as an array of one struct. */
#include "functions/json/writer.h"
#include "functions/scalars.h"
#include "vector/nested.h"

static ce_status null_strings(const ce_call *call, ce_vector *out) {
    ce_string *values;
    uint64_t *validity;
    CE_SCRATCH(values, call->frame->arena, call->rows, call->frame->err);
    CE_SCRATCH(validity, call->frame->arena, ce_words(call->rows), call->frame->err);
    memset(values, 0, call->rows * sizeof *values);
    memset(validity, 0, ce_words(call->rows) * sizeof *validity);
    *out = ce_flat(ce_type_of(CE_STRING), sizeof *values, values, validity);
    return CE_OK;
}

/* Of members with the same name, the last that is not null counts. */
static void read_members(const ce_expr *expr, ce_document *document, ce_json_writer *writer, const ce_vector *fields,
                         size_t row) {
    const ce_token *key = document->root + 1;
    for (uint32_t member = 0; member < document->root->size; member++, key = ce_next_key(key)) {
        const ce_text name = ce_token_text(document, key);
        for (size_t i = 0; i + 1 < expr->arg_count && key[1].kind != CE_TOKEN_NULL; i++) {
            if (!ce_text_equal(name, ce_text_at(&expr->args[i + 1]->literal, 0))) continue;
            ((ce_string *)fields[i].values)[row] = ce_text_view(ce_json_token_as_text(writer, document, key + 1));
            ce_bit_set((uint64_t *)fields[i].validity, row);
        }
    }
}

static ce_status json_tuple(ce_call *call) {
    ce_frame *frame = call->frame;
    const ce_type *type = call->expr->type;
    ce_document document;
    ce_json_writer writer = {.escapes_surrogates = true};
    ce_vector *structs, *fields;
    ce_span *spans;
    CE_SCRATCH(spans, frame->arena, call->rows, frame->err);
    CE_SCRATCH(structs, frame->arena, 1, frame->err);
    CE_SCRATCH(fields, frame->arena, type->children->child_count, frame->err);
    for (size_t i = 0; i < type->children->child_count; i++) CE_TRY(null_strings(call, &fields[i]));
    CE_TRY(ce_document_open(&document, true, frame->arena, frame->err));
    CE_TRY(ce_buffer_open(&writer.out, frame->arena, frame->err));
    for (size_t row = 0; row < call->rows; row++) {
        spans[row] = (ce_span){(uint32_t)row, 1};
        if (!ce_valid(call->result.validity, row)) continue;
        ce_document_parse(&document, ce_text_at(call->args, row));
        writer.unsure = document.verdict == CE_JSON_UNSURE;
        if (document.verdict == CE_JSON_VALID && document.root->kind == CE_TOKEN_OBJECT) {
            read_members(call->expr, &document, &writer, fields, row);
        }
        CE_TRY(writer.out.status);
        CE_TRY(ce_document_status(&document));
        if (writer.unsure) CE_TRY(ce_call_decline(call, row));
    }
    *structs = ce_open_struct(type->children, fields, NULL);
    call->result = ce_open_list(type, spans, structs, call->rows, call->result.validity);
    return CE_OK;
}

static ce_status bind(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    const ce_type *row = expr->type->children;
    bool fits = row->kind == CE_STRUCT && row->child_count + 1U == expr->arg_count;
    for (size_t i = 0; fits && i < row->child_count; i++) fits = row->children[i].kind == CE_STRING;
    return fits ? CE_OK : ce_bad_plan(err, "\"json_tuple\" makes a struct with a string for each name");
}

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_json_tuple_functions[] = {
    {"json_tuple",
     {STRING, STRING},
     CE_KIND(CE_ARRAY),
     .variadic = true,
     .constant_tail = true,
     .bind = bind,
     .run = json_tuple},
    {0},
};
