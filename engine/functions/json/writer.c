#include "functions/json/writer.h"

#include "functions/json/atoms.h"

static void put_unit_escape(ce_buffer *out, uint32_t unit) {
    ce_buffer_put_chars(out, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4) ce_buffer_put_byte(out, "0123456789ABCDEF"[unit >> shift & 15]);
}

static void put_escape(ce_buffer *out, uint32_t code) {
    static const char letters[] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    if (code < sizeof letters && letters[code]) {
        ce_buffer_put(out, (const char[]){'\\', letters[code]}, 2);
    } else if (code <= CE_LAST_BMP) {
        put_unit_escape(out, code);
    } else {
        put_unit_escape(out, 0xD800 + ((code - 0x10000) >> 10));
        put_unit_escape(out, 0xDC00 + (code & 0x3FF));
    }
}

void ce_json_write_string(ce_json_writer *writer, ce_text text) {
    const uint32_t last_unescaped = writer->escapes_surrogates ? CE_LAST_BMP : CE_LAST_CODE_POINT;
    const uint8_t *unwritten = text.at;
    ce_buffer_put_byte(&writer->out, '"');
    while (text.at < text.end) {
        const uint8_t *start = text.at;
        const uint32_t code = ce_take_code_point(&text);
        if (code >= ' ' && code != '"' && code != '\\' && code <= last_unescaped) continue;
        writer->unsure |= code == CE_NO_CODE_POINT;
        ce_buffer_put_text(&writer->out, (ce_text){unwritten, start});
        put_escape(&writer->out, code);
        unwritten = text.at;
    }
    ce_buffer_put_text(&writer->out, (ce_text){unwritten, text.end});
    ce_buffer_put_byte(&writer->out, '"');
}

static void write_container(ce_json_writer *writer, ce_document *document, const ce_token *container) {
    const bool is_object = container->kind == CE_TOKEN_OBJECT;
    const ce_token *next = container + 1;
    ce_buffer_put_byte(&writer->out, is_object ? '{' : '[');
    for (uint32_t i = 0; i < container->size; i++, next = ce_next_element(next)) {
        if (i > 0) ce_buffer_put_byte(&writer->out, ',');
        if (is_object) {
            ce_json_write_token(writer, document, next++);
            ce_buffer_put_byte(&writer->out, ':');
        }
        ce_json_write_token(writer, document, next);
    }
    ce_buffer_put_byte(&writer->out, is_object ? '}' : ']');
}

void ce_json_write_token(ce_json_writer *writer, ce_document *document, const ce_token *token) {
    switch (token->kind) {
    case CE_TOKEN_ARRAY:
    case CE_TOKEN_OBJECT: write_container(writer, document, token); break;
    case CE_TOKEN_REAL: writer->unsure |= !ce_json_rewrite_real(&writer->out, ce_token_source(token)); break;
    case CE_TOKEN_STRING:
        if (token->is_plain) {
            ce_buffer_put(&writer->out, token->at - 1, token->size + 2);
        } else {
            ce_json_write_string(writer, ce_token_text(document, token));
        }
        break;
    default: {
        const size_t dropped_sign = token->at[0] == '-' && token->at[1] == '0';
        ce_buffer_put(&writer->out, token->at + dropped_sign, token->size - dropped_sign);
    }
    }
}

ce_text ce_json_token_as_text(ce_json_writer *writer, ce_document *document, const ce_token *token) {
    if (token->kind == CE_TOKEN_STRING) return ce_token_text(document, token);
    ce_json_write_token(writer, document, token);
    return ce_buffer_take(&writer->out);
}
