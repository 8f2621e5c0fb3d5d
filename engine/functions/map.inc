/* map.inc: the loops that make a kernel of a scalar from T to R. Include it with T, R and NAME() defined, and U, an
 * unsigned integer as wide as T or R.
 *
 * They are always inlined, so the scalar is a constant and the first loop is straight-line code. Scalars see garbage
 * under nulls, and must be safe on any bits. One that overflows says so in *fault, which starts out false. */

CE_INLINE ce_status NAME(map1)(R f(T, bool *), ce_call *call) {
    const T *restrict a = call->args[0].values;
    R *restrict out = ce_call_output(call, sizeof(R));
    if (!out) return CE_FAILED;
    const size_t rows = call->rows;
    U faults = 0; /* As wide as a lane: GCC 12 does not vectorise this loop with a bool here. */
    for (size_t i = 0; i < rows; i++) {
        bool fault = false;
        out[i] = f(a[i], &fault);
        faults |= fault;
    }
    for (size_t i = 0; faults && !call->wraps && i < rows; i++) {
        bool fault = false;
        f(a[i], &fault);
        if (fault) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}

CE_INLINE U NAME(loop2)(R f(T, T, bool *), const T *restrict a, size_t a_step, const T *restrict b, size_t b_step,
                        size_t rows, R *restrict out) {
    U faults = 0;
    for (size_t i = 0; i < rows; i++) {
        bool fault = false;
        out[i] = f(a[i * a_step], b[i * b_step], &fault);
        faults |= fault;
    }
    return faults;
}

CE_INLINE ce_status NAME(map2)(R f(T, T, bool *), ce_call *call) {
    const T *a = call->args[0].values, *b = call->args[1].values;
    const size_t a_step = call->args[0].encoding == CE_FLAT, b_step = call->args[1].encoding == CE_FLAT;
    R *out = ce_call_output(call, sizeof(R));
    if (!out) return CE_FAILED;
    const U faults = !b_step   ? NAME(loop2)(f, a, 1, b, 0, call->rows, out)
                     : !a_step ? NAME(loop2)(f, a, 0, b, 1, call->rows, out)
                               : NAME(loop2)(f, a, 1, b, 1, call->rows, out);
    for (size_t i = 0; faults && !call->wraps && i < call->rows; i++) {
        bool fault = false;
        f(a[i * a_step], b[i * b_step], &fault);
        if (fault) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}
