# Real powers of a run of elements: by logarithms, or by multiplying where that is faster.

ctypedef fused real:
    float
    double


cdef enum:
    POWER_TILE = 1024
    CHAINS = 4  # vectors in flight where each step waits for the one before


cdef struct Run:
    const char* data  # for a scalar, one vector of a stand-in that has the same special cases
    Py_ssize_t index_mask  # 0 for a scalar, or else all ones
    double scalar


cdef inline Doubles read_real(const real* source) noexcept nogil:
    return read_vector(FLOAT32 if real is float else FLOAT64, <const char*>source)


cdef inline void write_real(real* target, Doubles x) noexcept nogil:
    write_vector(FLOAT32 if real is float else FLOAT64, <char*>target, x)


# The logarithms and the exponentials are separate loops, which keeps the chains of dependent
# instructions short enough for the processor to overlap, and lets a scalar base skip the first.
cdef void quick_logs(double* logs, const real* x, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block, at
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        store(logs + at, quick_log2(read_real(x + at), real is double))


cdef void quick_magnitudes(real* target, Run x, Run y, Py_ssize_t count) noexcept nogil:
    """|x|**y, precise enough for float32."""
    cdef double logs[POWER_TILE]
    cdef Py_ssize_t block, at
    cdef Doubles exponent = splat(y.scalar)
    if x.index_mask:
        quick_logs(logs, <const real*>x.data, count)
    else:
        store(logs, quick_log2(splat(x.scalar), True))
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        if y.index_mask:
            exponent = read_real(<const real*>y.data + at)
        write_real(target + at, quick_exp2(exponent * load(logs + (at & x.index_mask))))


cdef void precise_magnitudes(double* target, Run x, Run y, Py_ssize_t count) noexcept nogil:
    """|x|**y in float64."""
    cdef double highs[POWER_TILE]
    cdef double lows[POWER_TILE]
    cdef const double* bases = <const double*>x.data
    cdef const double* exponents = <const double*>y.data
    cdef Py_ssize_t block, at, distinct = count if x.index_mask else LANES
    cdef Doubles exponent = splat(y.scalar)
    cdef Pair log
    if not HAS_FMA:
        for at in range(count):
            target[at] = pow(
                fabs(bases[at] if x.index_mask else x.scalar),
                exponents[at] if y.index_mask else y.scalar,
            )
        return
    for block in range(blocks_in(distinct, LANES)):
        at = block_start(block, distinct, LANES)
        log = precise_log(load(bases + at) if x.index_mask else splat(x.scalar))
        store(highs + at, log.hi)
        store(lows + at, log.lo)
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        if y.index_mask:
            exponent = load(exponents + at)
        log = Pair(load(highs + (at & x.index_mask)), load(lows + (at & x.index_mask)))
        store(target + at, precise_exp(pair_times(log, exponent)))


cdef bint is_one_operation(double y) noexcept nogil:
    return y in (-1, 0, 0.5, 1, 2)


cdef void one_operation(
    char* target, const char* bases, double y, Py_ssize_t size, reals model
) noexcept nogil:
    """The powers that IEEE 754 rounds correctly by itself, with the right events."""
    cdef Py_ssize_t block, at
    cdef reals x, one = like(model, 1), infinity = like(model, INFINITY)
    for block in range(blocks_in(size, VECTOR_BYTES)):
        at = block_start(block, size, VECTOR_BYTES)
        x = load_like(model, bases + at)
        if y == 2:
            x = x * x
        elif y == 0.5:  # unlike the root, the power of -0 and -inf is positive
            x = square_root(choose(equal(x, -infinity), infinity, x + like(model, 0)))
        elif y == -1:
            x = one / x
        elif y == 0:
            x = one
        store(target + at, x)


cdef inline int top_bit(uint64_t n) noexcept nogil:
    return 63 - leading_zeros(n)


cdef void quick_whole_powers(real* target, const real* x, int n, Py_ssize_t count) noexcept nogil:
    """Square and multiply in float64, which errs by |n| * 2**-29 ULP of float32.

    No step is further from 1 than the result, so the special cases and events come out right.
    """
    cdef Doubles bases[CHAINS]
    cdef Doubles powers[CHAINS]
    cdef Py_ssize_t block, at
    cdef int bit, v, steps = abs(n)
    for block in range(blocks_in(count, CHAINS * LANES)):
        at = block_start(block, count, CHAINS * LANES)
        for v in range(CHAINS):
            bases[v] = read_real(x + at + v * LANES)
            if n < 0:
                bases[v] = splat(1) / bases[v]
            powers[v] = bases[v]
        for bit in range(top_bit(steps) - 1, -1, -1):
            for v in range(CHAINS):
                powers[v] = powers[v] * powers[v]
            if steps >> bit & 1:
                for v in range(CHAINS):
                    powers[v] = powers[v] * bases[v]
        for v in range(CHAINS):
            write_real(target + at + v * LANES, powers[v])


cdef inline Words is_moderate(Doubles power) noexcept nogil:
    """Whether a pair that leads with `power` has room for all its bits, and for its inverse."""
    return less(magnitude(power), splat(two_to(900))) & less(splat(two_to(-900)), magnitude(power))


cdef inline Words needs_logarithm(Doubles x, Doubles power) noexcept nogil:
    return ~is_moderate(power) & less(magnitude(x), splat(INFINITY)) & ~equal(x, splat(0))


cdef int precise_whole_powers(
    double* target, Run x, Run y, int n, Py_ssize_t count
) noexcept nogil:
    """Square and multiply in pairs, which errs by n**2 * 2**-52 ULP before the last rounding."""
    cdef const double* source = <const double*>x.data
    cdef Doubles bases[CHAINS]
    cdef Pair powers[CHAINS]
    cdef Doubles plain, correction
    cdef Words extremes = bits(splat(0)), zeros = extremes, extreme
    cdef Py_ssize_t block, at
    cdef int bit, v, steps = abs(n)
    for block in range(blocks_in(count, CHAINS * LANES)):
        at = block_start(block, count, CHAINS * LANES)
        for v in range(CHAINS):
            bases[v] = load(source + at + v * LANES)
            powers[v] = exact_product(bases[v], bases[v])
        for bit in range(top_bit(steps) - 1, -1, -1):
            if steps >> bit & 1:
                for v in range(CHAINS):
                    powers[v] = pair_times(powers[v], bases[v])
            if bit:
                for v in range(CHAINS):
                    powers[v] = pair_squared(powers[v])
        for v in range(CHAINS):
            plain, correction = powers[v].hi, powers[v].lo
            if n < 0:
                plain = splat(1) / plain
                correction = plain * (mul_add(-plain, powers[v].hi, splat(1)) - plain * correction)
                zeros |= equal(bases[v], splat(0))
            extreme = needs_logarithm(bases[v], plain)
            extremes |= extreme
            # The plain product is right for zeros, infinities and NaN. Extremes are marked as NaN.
            plain = choose(is_moderate(plain), plain + correction, plain)
            store(target + at + v * LANES, bits(plain) | extreme)
    reset_float_state()
    if any_lane(extremes):
        return redo_extremes(target, x, y, count)
    return DIVIDE_BY_ZERO if any_lane(zeros) else 0


cdef int redo_extremes(double* target, Run x, Run y, Py_ssize_t count) noexcept nogil:
    cdef double general[POWER_TILE]
    cdef Py_ssize_t i
    precise_magnitudes(general, x, y, count)
    cdef int events = repair(<char*>general, x, y, count * sizeof(double), splat(0))
    for i in range(count):
        target[i] = target[i] if target[i] == target[i] else general[i]
    return events
