/* arithmetic.c: operators on integers and floats, compiled once for each type. */
#include <tgmath.h>

#include "functions/scalars.h"

#define T int8_t
#define U uint8_t
#define WIDE int32_t
#define TYPE CE_KIND(CE_BYTE)
#define NAME(name) ce_byte_##name
#include "functions/integer.inc"

#define T int16_t
#define U uint16_t
#define WIDE int32_t
#define TYPE CE_KIND(CE_SHORT)
#define NAME(name) ce_short_##name
#include "functions/integer.inc"

#define T int32_t
#define U uint32_t
#define WIDE int64_t
#define TYPE CE_KIND(CE_INT)
#define NAME(name) ce_int_##name
#include "functions/integer.inc"

#define T int64_t
#define U uint64_t
#define WIDE ce_int128
#define TYPE CE_KIND(CE_LONG)
#define NAME(name) ce_long_##name
#include "functions/integer.inc"

#define T float
#define U uint32_t
#define TYPE CE_KIND(CE_FLOAT)
#define NAME(name) ce_float_##name
#include "functions/floating.inc"

#define T double
#define U uint64_t
#define TYPE CE_KIND(CE_DOUBLE)
#define NAME(name) ce_double_##name
#include "functions/floating.inc"
