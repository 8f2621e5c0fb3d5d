/* pad.c: adding to the ends of strings and taking from them, as CHAR and VARCHAR also need. */
#include "expr/bridge.h"
#include "functions/strings/row.h"

/* A row that Spark would not evaluate may ask for any size, so past this it gets no room. */
enum { MOST_IDLE_BYTES = 256 };

CE_INLINE uint8_t *room_if_live(ce_row *row, size_t bytes) {
    const ce_call *call = row->call;
    const size_t frame_row = call->first_row + row->index;
    const bool live = !call->live || (frame_row < call->frame->rows && ce_bit(call->live, frame_row));
    if (live || bytes <= MOST_IDLE_BYTES) return ce_row_room(row, bytes);
    ce_row_decline(row);
    return NULL;
}

/* Fills `bytes` with copies of a pattern, of which the last may be cut short. */
CE_INLINE uint8_t *put_copies(uint8_t *at, ce_text pattern, size_t bytes) {
    if (ce_text_size(pattern) == 1) return (uint8_t *)memset(at, *pattern.at, bytes) + bytes;
    size_t done = CE_MIN(ce_text_size(pattern), bytes);
    memcpy(at, pattern.at, done);
    for (; done < bytes; done *= 2) memcpy(at + done, at, CE_MIN(done, bytes - done));
    return at + bytes;
}

static ce_text repeat(ce_row *row) {
    const ce_text text = ce_row_text(row, 0);
    const size_t bytes = ce_text_size(text) * (size_t)CE_MAX(ce_row_int(row, 1), 0);
    uint8_t *at = room_if_live(row, bytes);
    return at ? ce_row_written(row, put_copies(at, text, bytes)) : ce_empty_text();
}

CE_INLINE ce_text first_chars(ce_text text, int64_t count) {
    const uint8_t *first = text.at;
    ce_skip_chars(&text, count);
    return (ce_text){first, text.at};
}

/* The size of `chars` characters out of copies of a pattern. */
CE_INLINE size_t padding_bytes(ce_text pattern, int64_t chars) {
    if (ce_text_size(pattern) == 1) return (size_t)chars;
    const int64_t pattern_chars = ce_count_chars(pattern);
    return (size_t)(chars / pattern_chars) * ce_text_size(pattern) +
           ce_text_size(first_chars(pattern, chars % pattern_chars));
}

CE_INLINE ce_text add_padding(ce_row *row, ce_text text, ce_text pattern, size_t bytes, bool before) {
    uint8_t *at = room_if_live(row, ce_text_size(text) + bytes);
    if (!at) return ce_empty_text();
    return ce_row_written(row, before ? ce_put_text(put_copies(at, pattern, bytes), text)
                                      : put_copies(ce_put_text(at, text), pattern, bytes));
}

CE_INLINE ce_text pad_chars(ce_row *row, bool before) {
    const ce_text text = ce_row_text(row, 0), pattern = ce_row_text(row, 2);
    const int64_t length = ce_row_int(row, 1), missing = length - ce_count_chars(text);
    if (pattern.at == pattern.end || (missing <= 0 && missing >= INT32_MIN)) return first_chars(text, length);
    if (missing < 0) return ce_row_decline(row); /* Spark's subtraction wraps. */
    return add_padding(row, text, pattern, padding_bytes(pattern, missing), before);
}

static ce_text pad_bytes(ce_row *row, bool before) {
    const ce_text text = ce_row_text(row, 0), pattern = ce_row_text(row, 2);
    if (ce_row_int(row, 1) < 0) return ce_row_decline(row);
    const size_t length = (size_t)ce_row_int(row, 1);
    if (length <= ce_text_size(text)) return (ce_text){text.at, text.at + length};
    return pattern.at == pattern.end ? text : add_padding(row, text, pattern, length - ce_text_size(text), before);
}

CE_SCALAR ce_text lpad(ce_row *row) { return ce_row_is_binary(row) ? pad_bytes(row, true) : pad_chars(row, true); }
CE_SCALAR ce_text rpad(ce_row *row) { return ce_row_is_binary(row) ? pad_bytes(row, false) : pad_chars(row, false); }

CE_INLINE ce_text add_spaces(ce_row *row, ce_text text, size_t count) {
    static const uint8_t space[] = " ";
    return add_padding(row, text, (ce_text){space, space + 1}, count, false);
}

/* A value that is too long for its type may lose only spaces. */
static ce_text drop_spaces(ce_row *row, ce_text text, int64_t count) {
    for (; count > 0 && text.end[-1] == ' '; count--) text.end--;
    return ce_count_chars(text) <= ce_row_int(row, 1) ? text : ce_row_decline(row);
}

CE_INLINE ce_text fit(ce_row *row, bool pads, bool checks) {
    const ce_text text = ce_row_text(row, 0);
    const int64_t missing = CE_MAX(ce_row_int(row, 1), 0) - ce_count_chars(text);
    if (pads && missing > 0) return add_spaces(row, text, (size_t)missing);
    return checks && missing < 0 ? drop_spaces(row, text, -missing) : text;
}

CE_SCALAR ce_text read_char(ce_row *row) { return fit(row, true, false); }
CE_SCALAR ce_text write_char(ce_row *row) { return fit(row, true, true); }
CE_SCALAR ce_text write_varchar(ce_row *row) { return fit(row, false, true); }

/* Spark looks for a character's bytes anywhere in the set. */
CE_INLINE bool is_among(ce_text character, ce_text set) {
    const size_t size = ce_text_size(character);
    for (; ce_text_size(set) >= size; set.at++) {
        if (*set.at == *character.at && (size == 1 || memcmp(set.at, character.at, size) == 0)) return true;
    }
    return false;
}

CE_INLINE ce_text trim_start(const ce_row *row, ce_text text) {
    if (row->call->arg_count == 1) {
        while (text.at < text.end && *text.at == ' ') text.at++;
        return text;
    }
    const ce_text set = ce_row_text(row, 1);
    for (ce_text rest = text; rest.at < rest.end && is_among(ce_take_char(&rest), set);) text.at = rest.at;
    return text;
}

CE_INLINE ce_text trim_end(const ce_row *row, ce_text text) {
    if (row->call->arg_count == 1) {
        while (text.at < text.end && text.end[-1] == ' ') text.end--;
        return text;
    }
    const ce_text set = ce_row_text(row, 1);
    if (ce_text_is_ascii(text)) {
        while (text.at < text.end && is_among((ce_text){text.end - 1, text.end}, set)) text.end--;
        return text;
    }
    /* Only from the start is it known where the characters of invalid UTF-8 begin. */
    ce_text kept = {text.at, text.at};
    while (text.at < text.end) {
        if (!is_among(ce_take_char(&text), set)) kept.end = text.at;
    }
    return kept;
}

CE_SCALAR ce_text ltrim(ce_row *row) { return trim_start(row, ce_row_text(row, 0)); }
CE_SCALAR ce_text rtrim(ce_row *row) { return trim_end(row, ce_row_text(row, 0)); }
CE_SCALAR ce_text trim(ce_row *row) { return trim_end(row, ltrim(row)); }

/* Reports the size of the results, by which the function's input is paced. */
CE_INLINE ce_status map_growing(ce_text_function *function, ce_call *call) {
    CE_TRY(ce_map_to_text(function, call));
    const ce_otherwise *otherwise = call->expr->state->otherwise;
    size_t bytes = 0;
    for (size_t i = 0; i < call->rows; i++) bytes += ((const ce_string *)call->result.values)[i].size;
    if (otherwise) *otherwise->bridge.crossed_bytes += bytes;
    return CE_OK;
}

static ce_status repeat_batch(ce_call *call) { return map_growing(repeat, call); }
static ce_status lpad_batch(ce_call *call) { return map_growing(lpad, call); }
static ce_status rpad_batch(ce_call *call) { return map_growing(rpad, call); }
static ce_status read_char_batch(ce_call *call) { return ce_map_to_text(read_char, call); }
static ce_status write_char_batch(ce_call *call) { return ce_map_to_text(write_char, call); }
static ce_status write_varchar_batch(ce_call *call) { return ce_map_to_text(write_varchar, call); }
static ce_status ltrim_batch(ce_call *call) { return ce_map_to_text(ltrim, call); }
static ce_status rtrim_batch(ce_call *call) { return ce_map_to_text(rtrim, call); }
static ce_status trim_batch(ce_call *call) { return ce_map_to_text(trim, call); }

const ce_function ce_string_pad_functions[] = {
    {"repeat", {CE_TEXTS, CE_INT32S}, CE_TEXTS, .grows = true, .run = repeat_batch},
    {"lpad", {CE_TEXTS_OR_BLOBS, CE_INT32S, CE_AS_FIRST}, CE_AS_FIRST, .grows = true, .run = lpad_batch},
    {"rpad", {CE_TEXTS_OR_BLOBS, CE_INT32S, CE_AS_FIRST}, CE_AS_FIRST, .grows = true, .run = rpad_batch},
    {"read_char", {CE_TEXTS, CE_INT32S}, CE_TEXTS, .run = read_char_batch},
    {"write_char", {CE_TEXTS, CE_INT32S}, CE_TEXTS, .run = write_char_batch},
    {"write_varchar", {CE_TEXTS, CE_INT32S}, CE_TEXTS, .run = write_varchar_batch},
    {"ltrim", {CE_TEXTS}, CE_TEXTS, .run = ltrim_batch},
    {"ltrim", {CE_TEXTS, CE_TEXTS}, CE_TEXTS, .run = ltrim_batch},
    {"rtrim", {CE_TEXTS}, CE_TEXTS, .run = rtrim_batch},
    {"rtrim", {CE_TEXTS, CE_TEXTS}, CE_TEXTS, .run = rtrim_batch},
    {"trim", {CE_TEXTS}, CE_TEXTS, .run = trim_batch},
    {"trim", {CE_TEXTS, CE_TEXTS}, CE_TEXTS, .run = trim_batch},
    {0},
};
