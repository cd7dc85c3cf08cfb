# float32 ** y for a modest scalar y, from tables made for that y. It needs AVX-512, where a
# table of 32 floats lives in registers, and it works in float lanes, twice as many as doubles.
#
# For x = 2**k * c * (1 + r), where c is the middle of a 32nd of a binade and |r| <= 1/64,
#     x**y = (2**k)**y * c**y * (1 + r)**y.
# The first two factors are looked up, each as a float and its relative error. The third is a
# binomial series. Bases outside the 32 binades of the table take the general path.
#
# Error budget, in ULP, for each unit of |y|: rounding r, 0.01; the product that r multiplies,
# 0.02; the sum of the small terms, 0.02. Then 0.02 for the series and 0.5 for the last rounding.

cdef enum:
    LARGEST_TABLED = 4  # exponent
    FIRST_BINADE = 112  # biased; the table covers 2**-15 <= x < 2**17
    TABLE = 32
    SERIES = 5


cdef struct Tables:
    float inverses[TABLE]
    float powers[2 * TABLE]  # of the binades, by their exponent modulo 32, and then of the c
    float errors[2 * TABLE]
    float y
    float series[SERIES]  # ((1 + r)**y - 1) / r, less the float y


cdef void make_tables(Tables* tables, double y) noexcept nogil:
    cdef double powers[2 * TABLE]
    cdef Pair logs[CHAINS]
    cdef Doubles batch[CHAINS]
    cdef double coefficient = y
    cdef int i, v, at
    for i in range(2 * TABLE // CHAINED):
        for v in range(CHAINS):
            at = i * CHAINED + v * LANES
            logs[v] = pair_times(Pair(load(TABLED_LOGS + at), splat(0)), splat(y))
        precise_exps(batch, logs, CHAINS)
        memcpy(powers + i * CHAINED, batch, sizeof(batch))
    for i in range(2 * TABLE):
        tables.powers[i] = powers[i]
        tables.errors[i] = <float>(powers[i] - tables.powers[i]) / tables.powers[i]
    for i in range(TABLE):
        tables.inverses[i] = TABLED_INVERSES[i]
    tables.y = y
    tables.series[0] = y - tables.y
    for i in range(1, SERIES):
        coefficient *= (y - i) * (1.0 / (i + 1))
        tables.series[i] = coefficient


cdef inline Floats tabled_power(const Tables* tables, Floats x) noexcept nogil:
    cdef Words binade = bits(x) >> 23, part = bits(x) >> 18  # only five low bits of a lane count
    cdef Floats z = avx512_significand(x), minus_one = like(x, -1)
    cdef Floats r = mul_add(z, avx512_look_up(tables.inverses, part), minus_one)
    cdef Floats series = like(x, tables.series[SERIES - 1])
    cdef int i
    for i in range(SERIES - 2, -1, -1):
        series = mul_add(series, r, like(x, tables.series[i]))
    cdef Floats of_binade = avx512_look_up(tables.powers, binade)
    cdef Floats of_part = avx512_look_up(tables.powers + TABLE, part)
    cdef Floats errors = (
        avx512_look_up(tables.errors, binade) + avx512_look_up(tables.errors + TABLE, part)
    )
    cdef Floats head = of_binade * of_part
    cdef Floats tail = mul_add(head, mul_add(series, r, errors), mul_add(of_binade, of_part, -head))
    return head + mul_add(head * like(x, tables.y), r, tail)


cdef inline Words distance_above(Words patterns, uint32_t start) noexcept nogil:
    """How far each float's bits lie past `start`; those before it wrap around to be far."""
    return lanes_sum(patterns, in_each_lane(-start, 4), 4)


cdef inline bint any_below(Words distances, uint32_t limit) noexcept nogil:
    cdef Words least = avx512_least(distances, in_each_lane(limit - 1, 4))
    return any_lane(lanes_equal(least, distances, 4))


cdef int tabled_powers(
    Sink sink, const Tables* shared, Run x, Run y, Py_ssize_t count
) noexcept nogil:
    cdef Tables tables = shared[0]  # a copy that no store can change stays in registers
    cdef uint32_t first = FIRST_BINADE << 23, end = (FIRST_BINADE + TABLE) << 23
    cdef uint32_t infinity = 0xff << 23, minus_zero = 0x80000000U
    cdef Words tiny = ~repeat(0), huge = tiny, negative = tiny, zero = tiny
    cdef Py_ssize_t size = count * sizeof(float), block, at
    cdef Words special = (
        responses(UNDEFINED, ZERO, KEEP, INFINITE, UNDEFINED, KEEP) if y.scalar > 0
        else responses(UNDEFINED, INFINITE, KEEP, ZERO, UNDEFINED, KEEP)
    )
    cdef Floats bases[2]
    cdef Floats powers[2]
    cdef int v
    for block in range(blocks_in(size, 2 * VECTOR_BYTES)):
        at = block_start(block, size, 2 * VECTOR_BYTES)
        read_ahead(x.data + at, 2 * VECTOR_BYTES)
        for v in range(2):
            bases[v] = load_like(no_floats(), x.data + at + v * VECTOR_BYTES)
            powers[v] = tabled_power(&tables, bases[v])
            tiny = avx512_least(tiny, distance_above(bits(bases[v]), 1))
            huge = avx512_least(huge, distance_above(bits(bases[v]), end))
            negative = avx512_least(negative, distance_above(bits(bases[v]), minus_zero + 1))
            zero = avx512_least(zero, bits(magnitude(bases[v])))
        for v in range(2):
            powers[v] = avx512_fix_up(powers[v], bases[v], special)
            emit(sink.data + at + v * VECTOR_BYTES, powers[v], sink.streams)
    cdef int events = INVALID if any_below(negative, infinity - 1) else 0
    if y.scalar < 0 and any_below(zero, 1):
        events |= DIVIDE_BY_ZERO
    if any_below(tiny, first - 1) or any_below(huge, infinity - end):
        events |= redo_untabled(<float*>sink.data, <const float*>x.data, y, count)
    reset_float_state()
    return events


cdef inline bint is_untabled(float x) noexcept nogil:
    cdef float first = two_to(FIRST_BINADE - 127), end = two_to(FIRST_BINADE + TABLE - 127)
    return (x > 0) & (x < first) | (x >= end) & (x < <float>INFINITY)


cdef int redo_untabled(float* target, const float* x, Run y, Py_ssize_t count) noexcept nogil:
    cdef float general[BLOCK]
    cdef Py_ssize_t block, at
    cdef int i, untabled, overflowed = 0
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        untabled = 0
        for i in range(BLOCK):
            untabled |= is_untabled(x[at + i])
        if untabled:
            quick_magnitudes(general, Run(<const char*>(x + at), -1, 0), y, BLOCK)
            for i in range(BLOCK):
                overflowed |= is_untabled(x[at + i]) & (general[i] == <float>INFINITY)
                target[at + i] = general[i] if is_untabled(x[at + i]) else target[at + i]
    return FLOAT_OVERFLOW if overflowed else 0
