# |x|**y = exp(y * log|x|), for finite x other than 0. Other lanes give garbage, and any lane may
# raise spurious events: callers repair the first and discard the second.
#
# The exponential turns the logarithm's relative error into |y log x| times as much, which is up
# to 104 in float32 and 745 in float64. docs/accuracy.md has the worst inputs found.
#
# Error budget, in ULP of the result      quick (float32)    precise (float64)
#   logarithm, times |y log x|            0.02               0.15
#   argument reduction of the exponential 0                  0.03
#   its polynomial and table              0.04               0.06
#   the last rounding                     0.5                0.5


cdef inline Doubles rounder(int fraction_bits) noexcept nogil:
    """Added to x, this rounds it to so many fraction bits and leaves it in the low bits."""
    return splat(1.5 * two_to(52 - fraction_bits))


cdef inline Doubles clamp(Doubles x, double limit) noexcept nogil:
    """NaN may become either limit."""
    if HAS_AVX512:
        return avx512_clamp(x, splat(limit))
    return smaller(splat(limit), larger(splat(-limit), x))


cdef inline Doubles whole_power_of_two(Doubles k) noexcept nogil:
    return from_bits(bits(k + (rounder(0) + 1023.0)) << 52)


cdef inline Doubles scale(Doubles x, Doubles k) noexcept nogil:
    """x * 2**floor(k), for x near 1 and k a multiple of 1/16 within 2000 of 0."""
    if HAS_AVX512:
        return avx512_scale(x, k)
    k = k - 15.0 / 32 + rounder(0) - rounder(0)
    cdef Doubles half = 0.5 * k + rounder(0) - rounder(0)
    return x * whole_power_of_two(half) * whole_power_of_two(k - half)


cdef struct Split:
    Doubles significand
    Doubles exponent


cdef inline Split split(Doubles x, double lowest, bint may_be_subnormal) noexcept nogil:
    """|x| = significand * 2**exponent exactly, with lowest <= significand < 2 * lowest."""
    if HAS_AVX512 and lowest == 1:
        return Split(avx512_significand(x), avx512_exponent(x))
    cdef Doubles bias = splat(two_to(52) + 1023)
    cdef Words tiny
    x = magnitude(x)
    if may_be_subnormal:
        tiny = less(x, splat(two_to(-1022)))
        x = x * choose(tiny, splat(two_to(52)), splat(1))
        bias = choose(tiny, bias + 52.0, bias)
    cdef Words biased = (bits(x) + (bits(splat(1)) - bits(splat(lowest)))) >> 52
    return Split(
        from_bits(bits(x) + bits(splat(1)) - (biased << 52)),
        from_bits(biased | bits(splat(two_to(52)))) - bias,
    )


cdef inline Doubles quick_log2(Doubles x, bint may_be_subnormal) noexcept nogil:
    """log2|x|, with a relative error under 2**-36."""
    cdef Split parts
    cdef Doubles r
    cdef Words nearest_fifteenth
    if HAS_AVX512:
        # log2(z) = log2(c) + log2(1 + r), where r = z / c - 1 and |r| <= 1/30. Both 1 and 2 are
        # among the c, so near x = 1 the first terms cancel exactly and r is exact.
        parts = split(x, 1, may_be_subnormal)
        nearest_fifteenth = bits(mul_add(parts.significand, splat(15), rounder(0)))
        r = mul_add(parts.significand, look_up(QUICK_INVERSES, nearest_fifteenth), splat(-1))
        return mul_add(
            r, polynomial(r, QUICK_LOG, 6), parts.exponent + look_up(QUICK_LOGS, nearest_fifteenth)
        )
    # Without tables in registers, a division is the cheaper reduction: z = (1 + r) / (1 - r).
    parts = split(x, sqrt(0.5), may_be_subnormal)
    r = (parts.significand - 1.0) / (parts.significand + 1.0)
    return mul_add(r, polynomial(r * r, UNTABLED_LOG, 5), parts.exponent)


cdef inline Doubles quick_exp2(Doubles t) noexcept nogil:
    """2**t with a relative error under 2**-28, held to a little beyond float32's range."""
    t = clamp(t, 200)
    cdef Doubles shifted = t + rounder(4 if HAS_AVX512 else 0)
    cdef Doubles k = shifted - rounder(4 if HAS_AVX512 else 0)
    cdef Doubles r = t - k  # exact
    cdef Doubles power
    if HAS_AVX512:
        power = from_bits(bits(look_up(QUICK_POWERS, bits(shifted))) + (bits(shifted) << 48))
        return mul_add(power * r, polynomial(r, QUICK_EXP, 3), power)
    return mul_add(r, polynomial(r, UNTABLED_EXP, 7), splat(1)) * whole_power_of_two(k)


cdef inline Pair precise_log(Doubles x) noexcept nogil:
    """log|x|, with a relative error under 2**-65."""
    # log(z) = log(c) + 2 atanh(u / 2), where c is z rounded to sixteenths and
    # u = (z - c) / ((z + c) / 2), so |u| <= 2/65. The series has no square term, which would
    # need a pair of its own. c = 2 counts as c = 1 in the next binade.
    cdef Split parts = split(x, 1, True)
    cdef Doubles shifted = parts.significand + rounder(4)
    cdef Doubles c = shifted - rounder(4)
    cdef Doubles k = parts.exponent + from_bits(equal(c, splat(2)) & bits(splat(1)))
    cdef Doubles excess = parts.significand - c  # exact
    cdef Doubles half_excess = 0.5 * excess
    cdef Doubles inverse = splat(1) / (c + half_excess)
    cdef Doubles u = excess * inverse
    # The inner remainder is exact, because c has only five bits.
    cdef Doubles u_lo = mul_add(-u, half_excess, mul_add(-u, c, excess)) * inverse
    cdef Doubles square = u * u
    cdef Doubles tail = mul_add(
        square, mul_add(u, polynomial(square, PRECISE_LOG, 4), 0.25 * u_lo), u_lo
    )
    cdef Pair head = ordered_sum(
        mul_add(k, splat(COARSE_LN2_HI), look_up(LOGS_HI, bits(shifted))), u  # the first is exact
    )
    cdef Doubles table_lo = mul_add(k, splat(COARSE_LN2_LO), look_up(LOGS_LO, bits(shifted)))
    return ordered_sum(head.hi, tail + (head.lo + table_lo))


cdef struct Exponential:
    # power * (1 + growth) * 2**floor(k)
    Doubles power
    Doubles growth
    Doubles k


cdef inline Exponential exponential_of(Pair t) noexcept nogil:
    # exp(t) = 2**k * exp(r), where k is a multiple of 1/16 and |r| <= ln(2) / 32.
    cdef Doubles hi = clamp(t.hi, 1000)
    cdef Doubles lo = from_bits(equal(hi, t.hi) & bits(t.lo))
    cdef Doubles shifted = mul_add(hi, splat(INVERSE_LN2), rounder(4))
    cdef Doubles k = shifted - rounder(4)
    cdef Doubles r = mul_add(-k, splat(LN2_HI), hi)  # exact
    r = r + mul_add(-k, splat(LN2_LO), lo + look_up(POWER_TAILS, bits(shifted)))
    cdef Doubles growth = mul_add(r * r, polynomial(r, PRECISE_EXP, 6), r)
    return Exponential(look_up(POWERS, bits(shifted)), growth, k)


cdef inline Doubles round_as_subnormal(Doubles value, Exponential e) noexcept nogil:
    """Round to the bits that survive scaling, so that a subnormal result is rounded only once."""
    cdef Doubles least_normal = scale(splat(1), 15.0 / 16 - 1022 - e.k)
    cdef Pair lifted = ordered_sum(least_normal, e.power)
    cdef Doubles rounded = lifted.hi + mul_add(e.power, e.growth, lifted.lo) - least_normal
    return choose(less(value, least_normal) & less(e.k, splat(-1021)), rounded, value)


cdef inline void precise_exps(Doubles* values, const Pair* t, int count) noexcept nogil:
    """exp(t) for up to four vectors, where |t.lo| is below 2**-30 or t is far out of range."""
    cdef Exponential parts[4]
    cdef Doubles from_subnormal = splat(INFINITY)
    cdef int v
    for v in range(count):
        parts[v] = exponential_of(t[v])
        values[v] = mul_add(parts[v].power, parts[v].growth, parts[v].power)
        from_subnormal = smaller(magnitude(parts[v].k + 1050.0), from_subnormal)
    if any_lane(less(from_subnormal, splat(28.5))):
        for v in range(count):
            values[v] = round_as_subnormal(values[v], parts[v])
    for v in range(count):
        values[v] = scale(values[v], parts[v].k)
