# float32 ** float32 for |y| <= 128, as 2**(y * log2|x|) in pairs of floats. Like the tabled powers,
# it needs AVX-512, and gains by having twice as many lanes as doubles do. Larger exponents, and
# results near overflow, take the general path.
#
# Error budget, in ULP: the logarithm, 0.001 for each unit of |y|; the exponential's argument,
# 0.02; its polynomial and table, 0.04; the last rounding, 0.5. A subnormal result is rounded
# twice, which makes 0.85 at most.

cdef enum:
    LARGEST_IN_FLOATS = 128  # exponent
    FLOAT_CHAINS = 2
    FLOAT_BATCH = FLOAT_CHAINS * 2 * LANES


cdef struct FloatPair:
    Floats hi
    Floats lo


cdef inline FloatPair float_log2(Floats x) noexcept nogil:
    """log2|x| within 2**-34. It is 0 at 1, and infinite or NaN as the true one is."""
    # log2(z) = log2(c) + log2(1 + r), where r = z / c - 1 is exact because 1 / c has six bits.
    cdef Floats z = avx512_significand(x)
    cdef Words row = bits(mul_add(z, like(x, 31), like(x, 1.5 * two_to(23))))
    cdef Floats r = mul_add(z, avx512_look_up(FLOAT_INVERSES, row), like(x, -1))
    # The table adds 384, which rounds `head` to a multiple of 2**-15. So `hi` is exact.
    cdef Floats log_c = avx512_look_up(FLOAT_LOGS_HI, row)
    cdef Floats head = mul_add(r, like(x, FLOAT_SLOPE), log_c)
    cdef Floats rest = mul_add(r, like(x, FLOAT_SLOPE), log_c - head)
    cdef FloatPair log
    log.hi = head + (avx512_exponent(x) - like(x, 384))
    log.lo = mul_add(r, polynomial(r, FLOAT_LOG, 5), rest + avx512_look_up(FLOAT_LOGS_LO, row))
    return log


cdef inline Floats float_exp2(Floats y, FloatPair log, Floats* k) noexcept nogil:
    """2**(y * log), and that product in 32nds as `k`. An infinite product gives its limit."""
    cdef Floats rounder = like(y, 1.5 * two_to(18))
    cdef Floats shifted = mul_add(y, log.hi + log.lo, rounder)
    k[0] = shifted - rounder
    cdef Floats r = mul_add(y, log.lo, mul_add(y, log.hi, -k[0]))
    cdef Floats power = avx512_look_up(FLOAT_POWERS, bits(shifted))
    cdef Floats error = avx512_look_up(FLOAT_POWER_ERRORS, bits(shifted))
    cdef Floats growth = mul_add(polynomial(r, FLOAT_EXP, 3), r, error)
    return avx512_scale(mul_add(power, growth, power), k[0])


cdef struct Extremes:
    Floats exponent  # the largest finite magnitude
    Floats product  # the largest finite y * log2|x|
    Floats fraction  # the largest in an exponent of a negative base
    Floats of_zero  # the least finite exponent of a zero


cdef inline Floats with_special_cases(
    Floats power, Floats x, Floats y, Floats k, Extremes* seen
) noexcept nogil:
    """x**y by C99's rules, given `float_exp2`'s |x|**y."""
    # Responses are to NaN, zero, one, the infinities, other negatives and other positives.
    cdef Words finite_only = responses(ZERO, KEEP, KEEP, ZERO, KEEP, KEEP)
    cdef Floats finite_y = avx512_fix_up(y, y, finite_only), fraction = avx512_fraction(y)
    cdef Floats parity = bits_like(x, bits(y + like(y, 1.5 * two_to(23))) << 31)
    parity = avx512_fix_up(parity, fraction, responses(ZERO, KEEP, ZERO, ZERO, ZERO, ZERO))
    fraction = avx512_fix_up(fraction, x, responses(ZERO, ZERO, ZERO, ZERO, KEEP, ZERO))
    cdef Floats of_zero = avx512_fix_up(finite_y, x, responses(ZERO, KEEP, ZERO, ZERO, ZERO, ZERO))

    seen.exponent = avx512_largest(seen.exponent, finite_y)
    seen.product = larger(seen.product, avx512_fix_up(k, k, finite_only))
    seen.fraction = avx512_largest(seen.fraction, fraction)
    seen.of_zero = smaller(seen.of_zero, of_zero)

    power = avx512_fix_up(power, y, responses(KEEP, ONE, KEEP, KEEP, KEEP, KEEP))
    power = avx512_fix_up(power, magnitude(x), responses(KEEP, KEEP, ONE, KEEP, KEEP, KEEP))
    power = bits_like(x, bits(power) | (bits(parity) & sign_of(x)))
    cdef Words unless_whole = responses(UNDEFINED, KEEP, KEEP, KEEP, UNDEFINED, UNDEFINED)
    return avx512_fix_up(power, fraction, unless_whole)


cdef inline bint raise_in_floats(
    Sink sink, const float* x, const float* y, Py_ssize_t count, Extremes* seen
) noexcept nogil:
    """Without `seen`, assume that all operands are ordinary, and return whether they were."""
    cdef FloatPair logs[FLOAT_CHAINS]
    cdef FloatPair next_logs[FLOAT_CHAINS]
    cdef Floats powers[FLOAT_CHAINS]
    cdef Floats base, exponent, k, zero = no_floats()
    cdef Floats least_base = like(zero, 1), largest_exponent = zero, total = zero
    cdef Py_ssize_t block, at, next_at = 0
    cdef int v, lanes = 2 * LANES
    for v in range(FLOAT_CHAINS):
        next_logs[v] = float_log2(load_like(zero, x + v * lanes))
    # The logarithms run a batch ahead, which halves the chains of dependent instructions.
    for block in range(blocks_in(count, FLOAT_BATCH)):
        at, next_at = next_at, block_start(block + 1, count, FLOAT_BATCH)
        read_ahead(<const char*>(x + at), FLOAT_BATCH * sizeof(float))
        read_ahead(<const char*>(y + at), FLOAT_BATCH * sizeof(float))
        for v in range(FLOAT_CHAINS):
            logs[v] = next_logs[v]
            next_logs[v] = float_log2(load_like(zero, x + next_at + v * lanes))
            base = load_like(zero, x + at + v * lanes)
            exponent = load_like(zero, y + at + v * lanes)
            powers[v] = float_exp2(exponent, logs[v], &k)
            if seen:
                powers[v] = with_special_cases(powers[v], base, exponent, k, seen)
            else:
                least_base = smaller(least_base, base)
                largest_exponent = avx512_largest(largest_exponent, exponent)
                total = total + powers[v]
        for v in range(FLOAT_CHAINS):
            emit(<float*>sink.data + at + v * lanes, powers[v], sink.streams)
    return not any_lane(
        ~(less(zero, least_base) & less(total, like(zero, two_to(126))))
        | less(like(zero, LARGEST_IN_FLOATS), largest_exponent)
    )


cdef bint ordinary_float_powers(Sink sink, Run x, Run y, Py_ssize_t count) noexcept nogil:
    """Return False if the run needs `any_float_powers`, which gives the others the same bits."""
    cdef bint done = raise_in_floats(sink, <const float*>x.data, <const float*>y.data, count, NULL)
    reset_float_state()
    return done


cdef int any_float_powers(Sink sink, Run x, Run y, Py_ssize_t count) noexcept nogil:
    cdef Floats zero = no_floats()
    cdef Extremes seen = Extremes(zero, zero, zero, zero)
    raise_in_floats(sink, <const float*>x.data, <const float*>y.data, count, &seen)
    if any_lane(
        less(like(zero, LARGEST_IN_FLOATS), seen.exponent) | less(like(zero, 126), seen.product)
    ):
        return redo_large(<float*>sink.data, <const float*>x.data, <const float*>y.data, count)
    cdef int events = (
        any_lane(less(zero, seen.fraction)) * INVALID
        | any_lane(less(seen.of_zero, zero)) * DIVIDE_BY_ZERO
    )
    reset_float_state()
    return events


cdef int redo_large(float* target, const float* x, const float* y, Py_ssize_t count) noexcept nogil:
    """Replace what large exponents and large results left, and return all events."""
    cdef float general[POWER_TILE]
    cdef Py_ssize_t length = min(count, <Py_ssize_t>POWER_TILE), block, at, i
    cdef float size, large = two_to(127)  # the callers come here from 2**126 on, so miss none
    cdef Run bases, exponents
    cdef int events = 0
    for block in range(blocks_in(count, length)):
        at = block_start(block, count, length)
        bases, exponents = Run(<const char*>(x + at), -1, 0), Run(<const char*>(y + at), -1, 0)
        quick_magnitudes(general, bases, exponents, length)
        events |= repair(<char*>general, bases, exponents, length * sizeof(float), no_floats())
        for i in range(length):
            size = fabsf(y[at + i])
            if (size > LARGEST_IN_FLOATS) & (size < INFINITY) | (fabsf(target[at + i]) >= large):
                target[at + i] = general[i]
    reset_float_state()
    return events
