/* print_rows.h: a stage's result on stdout, as a line of names and then a line for each row, with tabs between values.
 */
#pragma once
#include "cli/dump.h"
#include "cli/scratch.h"

/* `outputs` has an entry for each of the stage's tasks, in the "rows" format. */
void ce_print_rows(const ce_dump_stage *stage, const ce_saved_output *outputs);
