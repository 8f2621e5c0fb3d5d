/* extreme.h: the row that holds a moving frame's least or greatest value, in linear time and little memory.
 *
 * The frame is cut in two. The back takes in new rows, and remembers its best. For each row of the front, the best from
 * there to the cut is known. When the back's best leaves the frame, the whole frame becomes the front. The front's
 * answers are held for one chunk of rows, and worked out for the next from the best that lies beyond it. */
#pragma once
#include "ops/window/step.h"

typedef struct ce_extreme ce_extreme;

CE_CHECKED ce_status ce_extreme_new(ce_pool *pool, bool greatest, ce_cursor values, ce_extreme **out, ce_error *err);
/* The earliest best row of each frame, which is null only if all are; CE_NO_ROW for an empty frame. */
CE_CHECKED ce_status ce_extreme_find(ce_extreme *self, ce_extents frames, size_t count, uint64_t *rows, ce_error *err);
