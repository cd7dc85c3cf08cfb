# C99's special cases of pow: zeros, negatives, infinities and NaN, in vector lanes.

cdef struct Events:
    Words divide
    Words overflow
    Words invalid


cdef inline reals repaired(reals power, reals x, reals y, Events* events) noexcept nogil:
    """x**y by C99's rules, given |x|**y wherever both are finite and x is not 0."""
    cdef reals zero = like(x, 0), one = like(x, 1), infinity = like(x, INFINITY)
    cdef reals size = magnitude(x)
    cdef Words finite_y = less(magnitude(y), infinity)
    cdef Words is_zero = equal(x, zero)
    cdef Words regular_x = less(size, infinity) & ~is_zero
    cdef Words regular = regular_x & finite_y

    # The limit is infinity, 0 or 1 as `growth` is positive, negative or 0. It is NaN where an
    # operand is, and for 0 times infinity.
    cdef reals growth = (size - one) * y
    cdef Words grows = less(zero, growth)
    cdef Words unknown = unordered(x, y)
    cdef Words is_one = equal(y, zero) | equal(choose(unknown, x, size), one)
    cdef reals limit = bits_like(x, (grows & bits(infinity)) | (unknown & bits(like(x, NAN))))
    events.divide |= is_zero & grows & finite_y
    power = choose(regular, power, choose(is_one, one, limit))

    cdef reals half = y * like(x, 0.5)
    cdef Words whole = equal(nearest(y), y)
    cdef Words odd = whole & ~equal(nearest(half), half)
    cdef Words invalid = less(x, zero) & regular & ~whole
    events.invalid |= invalid
    events.overflow |= regular & ~invalid & equal(power, infinity)
    return bits_like(x, bits(power) | (sign_of(x) & odd) | (invalid & bits(like(x, NAN))))


cdef inline int repair_run(
    char* powers, Run x, Run y, Py_ssize_t size, reals model
) noexcept nogil:
    cdef Py_ssize_t blocks = blocks_in(size, VECTOR_BYTES), group, first = 0, block, at
    cdef reals base, exponent, power, total, least
    cdef Events events = Events(repeat(0), repeat(0), repeat(0))
    for group in range(blocks_in(blocks, CHAINS)):
        first = group * CHAINS
        # A sum that overflows only sends ordinary lanes through the repair.
        total = load_like(model, y.data)
        least = like(model, 1)
        for block in range(CHAINS):
            at = block_start(first + block, size, VECTOR_BYTES)
            base = load_like(model, x.data + (at & x.index_mask))
            power = base + load_like(model, powers + at)
            if y.index_mask:
                power = power + load_like(model, y.data + at)
            total = total + power
            least = smaller(base, least)
        total = magnitude(total)
        if any_lane(~(less(like(model, 0), least) & less(total, like(model, INFINITY)))):
            break
    else:
        return 0
    # From the first unusual lane on there is no branch to guess wrongly.
    exponent = load_like(model, y.data)
    for block in range(first, blocks):
        at = block_start(block, size, VECTOR_BYTES)
        base = load_like(model, x.data + (at & x.index_mask))
        if y.index_mask:
            exponent = load_like(model, y.data + at)
        power = load_like(model, powers + at)
        store(powers + at, repaired(power, base, exponent, &events))
    return (
        any_lane(events.divide) * DIVIDE_BY_ZERO
        | any_lane(events.overflow) * FLOAT_OVERFLOW
        | any_lane(events.invalid) * INVALID
    )


cdef int repair(char* powers, Run x, Run y, Py_ssize_t size, reals model) noexcept nogil:
    """Turn `size` bytes of |x|**y into x**y, and return the true events in place of any raised."""
    cdef int events
    if y.index_mask:
        events = repair_run(powers, x, Run(y.data, -1, 0), size, model)
    else:
        events = repair_run(powers, x, Run(y.data, 0, 0), size, model)
    reset_float_state()
    return events


# What `avx512_fix_up` can put in a value's place.
cdef enum Response:
    KEEP = 0
    UNDEFINED = 3
    INFINITE = 5
    ZERO = 8
    ONE = 10


cdef inline Words responses(
    int to_nan, int to_zero, int to_one, int to_infinities, int to_negatives, int to_positives
) noexcept nogil:
    return in_each_lane(
        to_nan * 0x11U | to_zero << 8 | to_one << 12 | to_infinities * 0x110000U
        | to_negatives << 24 | <uint32_t>to_positives << 28,
        4,
    )


cdef double base_like(double x) noexcept nogil:
    """A float32 that the special cases treat as they do this base."""
    if x == 0 or fabs(x) == 1 or not isfinite(x):
        return x
    return copysign(0.5 if fabs(x) < 1 else 2, x)


cdef double exponent_like(double y, bint is_odd) noexcept nogil:
    if y == 0 or not isfinite(y):
        return y
    return copysign(1 if is_odd else 2 if y == floor(y) else 0.5, y)


cdef void restore_parity(
    double* powers, Run x, const int64_t* exponents, Py_ssize_t count
) noexcept nogil:
    """Odd exponents past 2**53 became even as doubles."""
    cdef Py_ssize_t i
    for i in range(count):
        if exponents[i] & 1:
            powers[i] = copysign(powers[i], (<const double*>x.data)[i & x.index_mask])
