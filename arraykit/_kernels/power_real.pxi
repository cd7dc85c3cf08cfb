# Real powers of a run of elements: by logarithms, or by multiplying where that is faster.

ctypedef fused real:
    float
    double


cdef enum:
    POWER_TILE = 1024
    CHAINS = 4  # vectors in flight where each step waits for the one before
    CHAINED = CHAINS * LANES


cdef struct Run:
    const char* data  # for a scalar, one vector of a stand-in that has the same special cases
    Py_ssize_t index_mask  # 0 for a scalar, or else all ones
    double scalar


cdef inline Doubles read_real(const real* source) noexcept nogil:
    return read_vector(FLOAT32 if real is float else FLOAT64, <const char*>source)


cdef inline void write_real(real* target, Doubles x, bint streams) noexcept nogil:
    write_vector(FLOAT32 if real is float else FLOAT64, <char*>target, x, streams)


# The logarithms and the exponentials are separate loops, which keeps the chains of dependent
# instructions short enough for the processor to overlap, and lets a scalar base skip the first.
cdef void quick_logs(double* logs, const real* x, Run y, Py_ssize_t count) noexcept nogil:
    cdef Doubles batch[CHAINS]
    cdef Py_ssize_t block, at
    cdef int v
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_soon(y, at, sizeof(real))
        for v in range(CHAINS):
            batch[v] = quick_log2(read_real(x + at + v * LANES), real is double)
        for v in range(CHAINS):
            store(logs + at + v * LANES, batch[v])


cdef inline void read_soon(Run run, Py_ssize_t at, int itemsize) noexcept nogil:
    ask_for(run.data + (at & run.index_mask) * itemsize, CHAINED * itemsize)


cdef void quick_magnitudes(real* target, Run x, Run y, Py_ssize_t count) noexcept nogil:
    """|x|**y, precise enough for float32."""
    cdef double logs[POWER_TILE]
    cdef Doubles batch[CHAINS]
    cdef Py_ssize_t block, at
    cdef int v
    if x.index_mask:
        quick_logs(logs, <const real*>x.data, y, count)
    else:
        for v in range(CHAINS):
            store(logs + v * LANES, quick_log2(splat(x.scalar), True))
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_soon(x if x.index_mask else y, at + count, sizeof(real))
        read_run(<const real*>y.data + at, y, batch)
        for v in range(CHAINS):
            batch[v] = quick_exp2(batch[v] * load(logs + (at & x.index_mask) + v * LANES))
        for v in range(CHAINS):
            write_real(target + at + v * LANES, batch[v], False)


cdef inline void read_run(const real* source, Run y, Doubles* batch) noexcept nogil:
    cdef int v
    for v in range(CHAINS):
        batch[v] = read_real(source + v * LANES) if y.index_mask else splat(y.scalar)


cdef void precise_magnitudes(double* target, Run x, Run y, Py_ssize_t count) noexcept nogil:
    """|x|**y in float64."""
    cdef double highs[POWER_TILE]
    cdef double lows[POWER_TILE]
    cdef Pair logs[CHAINS]
    cdef Doubles batch[CHAINS]
    cdef const double* bases = <const double*>x.data
    cdef const double* exponents = <const double*>y.data
    cdef Py_ssize_t block, at, here, distinct = count if x.index_mask else CHAINED
    cdef int v
    if not HAS_FMA:
        for at in range(count):
            target[at] = pow(
                fabs(bases[at] if x.index_mask else x.scalar),
                exponents[at] if y.index_mask else y.scalar,
            )
        return
    for block in range(blocks_in(distinct, CHAINED)):
        at = block_start(block, distinct, CHAINED)
        read_soon(y, at, sizeof(double))
        read_run(bases + at, x, batch)
        if HAS_AVX512 or any_subnormal(batch, CHAINS):
            for v in range(CHAINS):
                logs[v] = precise_log(batch[v], True)
        else:
            for v in range(CHAINS):
                logs[v] = precise_log(batch[v], False)
        for v in range(CHAINS):
            store(highs + at + v * LANES, logs[v].hi)
            store(lows + at + v * LANES, logs[v].lo)
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_soon(x if x.index_mask else y, at + count, sizeof(double))
        read_run(exponents + at, y, batch)
        for v in range(CHAINS):
            here = (at & x.index_mask) + v * LANES
            logs[v] = pair_times(Pair(load(highs + here), load(lows + here)), batch[v])
        precise_exps(batch, logs, CHAINS)
        for v in range(CHAINS):
            store(target + at + v * LANES, batch[v])


cdef bint is_one_operation(double y) noexcept nogil:
    return y in (-1, 0, 0.5, 1, 2)


cdef inline reals operate(reals x, double y) noexcept nogil:
    """The powers that IEEE 754 rounds correctly by itself, with the right events."""
    cdef reals one = like(x, 1), infinity = like(x, INFINITY)
    if y == 2:
        return x * x
    if y == 0.5:  # unlike the root, the power of -0 and -inf is positive
        return square_root(choose(equal(x, -infinity), infinity, x + like(x, 0)))
    if y == -1:
        return one / x
    if y == 0:
        return one
    return x


cdef void one_operation(
    Sink sink, const char* bases, double y, Py_ssize_t size, reals model
) noexcept nogil:
    cdef Py_ssize_t block, at
    cdef reals x
    for block in range(blocks_in(size, VECTOR_BYTES)):
        at = block_start(block, size, VECTOR_BYTES)
        read_ahead(bases + at, VECTOR_BYTES)
        x = load_like(model, bases + at)
        emit(sink.data + at, operate(x, y), sink.streams)


cdef inline Words operate_on_high_halves(Words lanes, double y) noexcept nogil:
    """Of 32-bit lanes, as bfloat16. No finite result of these operations rounds up to inf."""
    cdef Words high_halves = in_each_lane(0xffff0000U, 4)
    cdef Floats x = bits_like(no_floats(), lanes & high_halves)
    cdef Words power = bits(operate(x, y))
    return (power + in_each_lane(0x7fff, 4) + (power >> 16 & in_each_lane(1, 4))) & high_halves


cdef void one_bfloat16_operation(
    Sink sink, const char* bases, double y, Py_ssize_t size
) noexcept nogil:
    """In one pass, where converting there and back would take three."""
    cdef Py_ssize_t block, at
    cdef Words x
    for block in range(blocks_in(size, VECTOR_BYTES)):
        at = block_start(block, size, VECTOR_BYTES)
        read_ahead(bases + at, VECTOR_BYTES)
        x = bits(load(bases + at))
        x = operate_on_high_halves(x, y) | operate_on_high_halves(x << 16, y) >> 16
        emit(sink.data + at, x, sink.streams)


cdef void quick_whole_powers(Sink sink, const real* x, int n, Py_ssize_t count) noexcept nogil:
    """Square and multiply in float64, which errs by |n| * 2**-29 ULP of float32.

    No step is further from 1 than the result, so the special cases and events come out right.
    """
    cdef Doubles bases[CHAINS]
    cdef Doubles powers[CHAINS]
    cdef Py_ssize_t block, at
    cdef int bit, v, steps = abs(n)
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_ahead(<const char*>(x + at), CHAINED * sizeof(real))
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
            write_real(<real*>sink.data + at + v * LANES, powers[v], sink.streams)


cdef inline void raise_in_pairs(Doubles* values, int n) noexcept nogil:
    """Square and multiply, for n < -1 or n > 2. Before the last rounding that errs by about
    n**2 * 2**-53 ULP, unless a step leaves float64's range."""
    cdef Pair powers[CHAINS]
    cdef Doubles hi, lo, inverse
    cdef int bit, v, steps = -n if n < 0 else n - 1 if n & 1 else n // 2  # all but the last
    for v in range(CHAINS):
        powers[v] = exact_product(values[v], values[v])
    for bit in range(top_bit(steps) - 1, -1, -1):
        if steps >> bit & 1:
            for v in range(CHAINS):
                powers[v] = pair_times(powers[v], values[v])
        if bit:
            for v in range(CHAINS):
                powers[v] = pair_squared(powers[v])
    if n < 0:
        for v in range(CHAINS):
            inverse = splat(1) / powers[v].hi
            lo = mul_add(-inverse, powers[v].lo, mul_add(-inverse, powers[v].hi, splat(1)))
            values[v] = mul_add(inverse, lo, inverse)
    elif n & 1:
        for v in range(CHAINS):
            values[v] = mul_add(powers[v].hi, values[v], powers[v].lo * values[v])
    else:
        for v in range(CHAINS):
            hi, lo = powers[v].hi, powers[v].lo
            values[v] = mul_add(hi, hi, (hi + hi) * lo)


cdef bint ordinary_whole_powers(
    Sink sink, const double* x, double* kept, int n, Py_ssize_t count
) noexcept nogil:
    """Return False if a step left float64's range, which the processor tells for nothing.

    The bases are copied to `kept`, if that is given, for a second try in place.
    """
    cdef Doubles values[CHAINS]
    cdef Py_ssize_t block, at
    cdef int v
    watch_range()
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_ahead(<const char*>(x + at), CHAINED * sizeof(double))
        for v in range(CHAINS):
            values[v] = load(x + at + v * LANES)
        for v in range(CHAINS if kept else 0):
            store(kept + at + v * LANES, values[v])
        raise_in_pairs(values, n)
        write_vectors(FLOAT64, sink, at, values)
    return stayed_in_range()


cdef int any_whole_powers(Sink sink, const double* x, int n, Py_ssize_t count) noexcept nogil:
    """Raise the significands and scale them, which changes no bit of an ordinary power."""
    cdef Doubles values[CHAINS]
    cdef Doubles exponents[CHAINS]
    cdef Doubles base, power, infinity = splat(INFINITY)
    cdef Split parts
    cdef Words zeros = repeat(0), overflows = repeat(0), regular
    cdef Py_ssize_t block, at
    cdef int v
    for block in range(blocks_in(count, CHAINED)):
        at = block_start(block, count, CHAINED)
        read_ahead(<const char*>(x + at), CHAINED * sizeof(double))
        for v in range(CHAINS):
            base = load(x + at + v * LANES)
            parts = split(base, 1, True)
            values[v] = from_bits(bits(parts.significand) | sign_of(base))
            values[v] = choose(unordered(base, base), base, values[v])
            exponents[v] = clamp(parts.exponent * <double>n, 1400)
        raise_in_pairs(values, n)
        for v in range(CHAINS):
            base, power = load(x + at + v * LANES), scale(values[v], exponents[v])
            zeros |= equal(base, splat(0))
            regular = less(splat(0), magnitude(base)) & less(magnitude(base), infinity)
            overflows |= regular & equal(magnitude(power), infinity)
            emit(<double*>sink.data + at + v * LANES, power, sink.streams)
    reset_float_state()
    return (n < 0 and any_lane(zeros)) * DIVIDE_BY_ZERO | any_lane(overflows) * FLOAT_OVERFLOW
