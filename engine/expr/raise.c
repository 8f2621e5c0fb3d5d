/* raise.c: describes a failed row. Only the operands are reported: Spark's own expression, run over them, then fails
 * with exactly Spark's message, so that no function has to format one. */
#include "expr/bind.h"
#include "expr/digits.h"

static const char *const operand_names[] = {"operand1", "operand2", "operand3", "operand4",
                                            "operand5", "operand6", "operand7", "operand8"};

/* A number's bits or unscaled value, as a decimal integer. */
static void add_operand(ce_error *err, const char *name, const ce_vector *operand, size_t row) {
    if (!ce_vector_valid(operand, row)) {
        ce_error_add(err, name, "null", strlen("null"));
        return;
    }
    char text[CE_INTEGER_TEXT_BYTES];
    const ce_int128 value = ce_integer_at(operand->values, operand->width, ce_vector_slot(operand, row));
    ce_error_add(err, name, text, ce_write_integer(value, 1, text));
}

void ce_raise(ce_frame *frame, int id, const char *condition, size_t row, const ce_vector *operands,
              size_t operand_count, size_t operand_row) {
    if (row >= frame->failed_row) return;
    frame->failed_row = row;
    ce_error_reset(frame->err);
    ce_error_set(frame->err, condition, NULL);
    frame->err->expr_id = id;
    for (size_t i = 0; i < CE_MIN(operand_count, CE_COUNT(operand_names)); i++) {
        add_operand(frame->err, operand_names[i], &operands[i], operand_row);
    }
}
