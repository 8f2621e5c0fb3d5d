/* window.h: window functions and the group limit, over rows that arrive sorted. docs/plans.md describes both.
 *
 * The window puts its input on a tape (tape.h), and works through it a page at a time. For a page it finds where each
 * row's partition and peers start and end (step.h), and from those each row's frames (frame.c). Both edges of a frame
 * only move forward, so a function takes in the rows that enter and gives up those that leave. A new partition is just
 * a frame that shares no row with the one before, and costs nothing more. */
#pragma once
#include "functions/aggregate/accumulator.h"
#include "ops/op.h"
#include "ops/ordering.h"

/* The input's order, which may have no keys. The first ones name a partition. */
typedef struct {
    ce_ordering ordering;
    size_t partition_keys;
} ce_window_keys;

typedef enum { CE_ROW_NUMBER, CE_RANK, CE_DENSE_RANK, CE_PERCENT_RANK, CE_CUME_DIST, CE_NTILE } ce_rank_kind;
typedef struct {
    ce_rank_kind kind;
    uint32_t buckets; /* CE_NTILE. */
} ce_rank_call;

typedef enum { CE_EDGE_UNBOUNDED, CE_EDGE_ROWS, CE_EDGE_PEERS, CE_EDGE_VALUE } ce_edge_kind;
typedef struct {
    ce_edge_kind kind;
    int64_t offset; /* CE_EDGE_ROWS: from the current row. */
    ce_expr *value; /* CE_EDGE_VALUE: the farthest value of the one order key, given the current row. */
} ce_window_edge;

/* All but the last have ways of their own, whose time does not grow with the frame. */
typedef enum {
    CE_WINDOW_MIN,
    CE_WINDOW_MAX,
    CE_WINDOW_FIRST,
    CE_WINDOW_LAST,
    CE_WINDOW_COUNT,
    CE_WINDOW_SUM,
    CE_WINDOW_OTHER,
} ce_window_call_kind;
typedef struct {
    ce_window_call_kind kind;
    size_t arg_count;
    ce_expr **args;
    bool ignore_nulls; /* First and last. */
    uint64_t nth;      /* First and last: 1 for the row at the frame's edge. */
    ce_sum_options sum;
    ce_accumulator *accumulator; /* Any other. */
} ce_window_call;

typedef struct {
    ce_window_edge lower, upper;
    size_t call_count;
    ce_window_call *calls;
} ce_window_frame;

typedef struct {
    ce_window_keys keys;
    size_t rank_count, frame_count;
    ce_rank_call *ranks;
    ce_window_frame *frames;
} ce_window;

/* The rows whose row number, rank or dense rank is at most `limit`, which is positive. There is an order key. */
typedef struct {
    ce_window_keys keys;
    ce_rank_kind kind;
    size_t limit;
} ce_group_limit;

/* All borrow what their arguments point to, and may set the keys' columns. */

/* The input's columns, then the ranks, then the columns of each call, which are its accumulator's output. */
CE_CHECKED ce_status ce_window_new(ce_op *input, ce_window window, ce_op **out, ce_error *err);
CE_CHECKED ce_status ce_group_limit_new(ce_op *input, ce_group_limit limit, ce_op **out, ce_error *err);
/* Of an input in any order, the rows that the limit would keep, and some others. */
CE_CHECKED ce_status ce_shortlist_new(ce_op *input, ce_group_limit limit, ce_op **out, ce_error *err);
