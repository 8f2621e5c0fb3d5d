/* tape.h: a stretch of an operator's input, which grows at one end, is dropped at the other, and is read anywhere.
 *
 * Rows are numbered from the start of the input. Each appended batch becomes a page. Spilling moves the pages that no
 * cursor is on into a store, from which cursors bring them back. */
#pragma once
#include "ops/op.h"

typedef struct ce_tape ce_tape;
typedef struct ce_tape_page ce_tape_page;

/* Its memory and its spills are the owner's. It borrows the columns' types. */
CE_CHECKED ce_status ce_tape_open(ce_op *owner, const ce_type *types, ce_tape **out, ce_error *err);
/* Copies a dense batch. Columns become flat, except for constant nulls. */
CE_CHECKED ce_status ce_tape_append(ce_tape *tape, const ce_batch *batch, ce_error *err);
/* The number of the next row to be appended. */
uint64_t ce_tape_end(const ce_tape *tape);
/* Promises that no earlier row will be sought. Every cursor lets go of its page. */
void ce_tape_drop_before(ce_tape *tape, uint64_t row);
CE_CHECKED ce_status ce_tape_spill(ce_tape *tape, ce_error *err);
/* Frees it early, with all that its cursors point to. */
void ce_tape_close(ce_tape *tape);

/* Keeps one page in memory. Start from {.tape, .column}. */
typedef struct ce_cursor ce_cursor;
struct ce_cursor {
    ce_tape *tape;
    size_t column;
    ce_tape_page *page;
    uint64_t first_row;
    ce_batch batch;
    ce_vector vector; /* The batch's `column`. */
    ce_cursor *next;  /* Among those that are on a page. */
};

/* Lets the pages of all other cursors be spilled. They stay usable. `kept` is on a page, or is NULL. */
void ce_tape_release_cursors(ce_tape *tape, ce_cursor *kept);

CE_CHECKED ce_status ce_cursor_turn(ce_cursor *cursor, uint64_t row, ce_error *err);

/* Moves to the page that holds `row`, and gives its place there. */
CE_CHECKED CE_INLINE ce_status ce_cursor_seek(ce_cursor *cursor, uint64_t row, size_t *slot, ce_error *err) {
    if (__builtin_expect(row - cursor->first_row >= cursor->batch.rows, 0)) CE_TRY(ce_cursor_turn(cursor, row, err));
    *slot = row - cursor->first_row;
    return CE_OK;
}
