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

cdef PairTable QUICK_LOG_TABLE = pair_table(QUICK_INVERSES, QUICK_LOGS)
cdef PairTable QUICK_POWER_TABLE = pair_table(QUICK_POWERS, QUICK_POWERS)
cdef PairTable LOG_TABLE = pair_table(LOGS_HI, LOGS_LO)
cdef PairTable POWER_TABLE = pair_table(POWERS, POWER_TAILS)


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
    cdef Pair row
    if HAS_AVX512:
        # log2(z) = log2(c) + log2(1 + r), where r = z / c - 1 and |r| <= 1/30. Both 1 and 2 are
        # among the c, so near x = 1 the first terms cancel exactly and r is exact.
        parts = split(x, 1, may_be_subnormal)
        row = look_up(&QUICK_LOG_TABLE, mul_add(parts.significand, splat(15), rounder(0)))
        r = mul_add(parts.significand, row.hi, splat(-1))
        return mul_add(r, polynomial(r, QUICK_LOG, 6), parts.exponent + row.lo)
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
        power = from_bits(bits(look_up(&QUICK_POWER_TABLE, shifted).hi) + (bits(shifted) << 48))
        return mul_add(power * r, polynomial(r, QUICK_EXP, 3), power)
    power = mul_add(r, polynomial(r, UNTABLED_EXP, 7), splat(1))
    return from_bits(bits(power) + (bits(shifted) << 52))


cdef inline bint any_subnormal(const Doubles* x, int count) noexcept nogil:
    cdef Doubles least = splat(1)
    cdef int v
    for v in range(count):
        least = smaller(from_bits(bits(magnitude(x[v])) - 1), least)  # 0 wraps to NaN: ignored
    return any_lane(less(least, splat(two_to(-1022))))


cdef inline Pair precise_log(Doubles x, bint may_be_subnormal) noexcept nogil:
    """log|x|, with a relative error under 2**-65. It is NaN for 0, infinity and NaN."""
    # log(z) = log(c) + 2 atanh(u / 2), where c is z rounded to sixteenths and
    # u = (z - c) / ((z + c) / 2), so |u| <= 2/65. The series has no square term, which would
    # need a pair of its own. c = 2 counts as c = 1 in the next binade.
    cdef Split parts = split(x, 1 if HAS_AVX512 else 63.0 / 64, may_be_subnormal)
    cdef Doubles shifted = parts.significand + rounder(4)
    cdef Doubles c = shifted - rounder(4)
    cdef Doubles k = parts.exponent
    if HAS_AVX512:
        k = k + from_bits(equal(c, splat(2)) & bits(splat(1)))
    else:
        k = from_bits(bits(k) | unordered(x - x, x) | equal(x, splat(0)))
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
    cdef Pair log_c = look_up(&LOG_TABLE, shifted)
    cdef Pair head = ordered_sum(mul_add(k, splat(COARSE_LN2_HI), log_c.hi), u)  # exact
    return ordered_sum(head.hi, tail + (head.lo + mul_add(k, splat(COARSE_LN2_LO), log_c.lo)))


cdef struct Exponential:
    # power * (1 + growth) * 2**floor(k)
    Doubles power
    Doubles growth
    Doubles shifted  # k + rounder(4)


cdef inline Exponential exponential_of(Pair t) noexcept nogil:
    # exp(t) = 2**k * exp(r), where k is a multiple of 1/16 and |r| <= ln(2) / 32.
    cdef Doubles shifted = mul_add(t.hi, splat(INVERSE_LN2), rounder(4))
    cdef Doubles k = shifted - rounder(4)
    cdef Pair power = look_up(&POWER_TABLE, shifted)
    cdef Doubles r = mul_add(-k, splat(LN2_HI), t.hi)  # exact
    r = r + mul_add(-k, splat(LN2_LO), t.lo + power.lo)
    cdef Doubles growth = mul_add(r * r, polynomial(r, PRECISE_EXP, 6), r)
    return Exponential(power.hi, growth, shifted)


cdef inline Doubles normal_exp(Pair t) noexcept nogil:
    """exp(t) for |t| < 707, where the result is a normal number. NaN gives garbage."""
    cdef Exponential e = exponential_of(t)
    cdef Doubles value = mul_add(e.power, e.growth, e.power)
    if HAS_AVX512:
        return avx512_scale(value, e.shifted - rounder(4))
    return from_bits(bits(value) + (bits(e.shifted) >> 4 << 52))


cdef inline Doubles extreme_exp(Pair t) noexcept nogil:
    """The same bits as `normal_exp`, but for any t."""
    cdef Doubles hi = clamp(t.hi, 1000)
    cdef Exponential e = exponential_of(Pair(hi, from_bits(equal(hi, t.hi) & bits(t.lo))))
    cdef Doubles value = mul_add(e.power, e.growth, e.power), k = e.shifted - rounder(4)
    # Round to the bits that survive scaling, so that a subnormal result is rounded only once.
    cdef Doubles least_normal = scale(splat(1), larger(splat(-1), 15.0 / 16 - 1022 - k))
    cdef Pair lifted = ordered_sum(least_normal, e.power)
    cdef Doubles rounded = lifted.hi + mul_add(e.power, e.growth, lifted.lo) - least_normal
    return scale(choose(less(value, least_normal), rounded, value), k)


cdef inline void precise_exps(Doubles* values, const Pair* t, int count) noexcept nogil:
    """exp(t) for a few vectors, where |t.lo| is below 2**-30 or t is far out of range."""
    cdef Doubles largest = splat(0)
    cdef int v
    for v in range(count):
        largest = larger(magnitude(t[v].hi), largest)
    if any_lane(less(splat(707), largest)):
        for v in range(count):
            values[v] = extreme_exp(t[v])
    else:
        for v in range(count):
            values[v] = normal_exp(t[v])
