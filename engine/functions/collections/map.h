/* map.h: the last step of making a map. */
#pragma once
#include "functions/collections/elements.h"

/* Checks the keys of the call's result. The call's first argument is a flag: whether a repeated key takes its last
 * value. Otherwise the row is declined, as is one with a null key, for Spark to raise the error. */
CE_CHECKED ce_status ce_check_map_keys(ce_call *call);
