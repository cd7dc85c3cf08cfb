# Complex powers of a run of complex128 elements.
#
# As in NumPy, a small whole exponent multiplies, and any other gives exp(y log x). Here y log x
# is held in pairs, so the error grows only slowly with it. Unusual lanes go to the C library.

cdef extern from "<complex.h>" nogil:
    double complex cpow(double complex x, double complex y)


cdef extern from "<math.h>" nogil:
    bint isgreater(double a, double b)  # raises nothing on NaN


cdef enum:
    COMPLEX_TILE = 512

cdef PairTable ANGLE_TABLE = pair_table(ANGLES_HI, ANGLES_LO)


cdef struct Complex:
    Doubles real
    Doubles imag


cdef inline Words is_moderate(Doubles x) noexcept nogil:
    """Whether a pair that leads with x has room for all its bits, and for its inverse."""
    return less(magnitude(x), splat(two_to(900))) & less(splat(two_to(-900)), magnitude(x))


cdef inline Complex choose_complex(Words mask, Complex if_set, Complex otherwise) noexcept nogil:
    return Complex(
        choose(mask, if_set.real, otherwise.real), choose(mask, if_set.imag, otherwise.imag)
    )


cdef inline Complex times(Complex a, Complex b) noexcept nogil:
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


cdef inline Complex times_where(Words mask, Complex a, Complex b) noexcept nogil:
    """a * b where the mask is set, and a elsewhere, with no events from there."""
    cdef Complex one = Complex(splat(1), splat(0))
    cdef Complex left = choose_complex(mask, a, one), right = choose_complex(mask, b, one)
    return choose_complex(mask, times(left, right), a)


cdef inline Words exceeds(Doubles size, Doubles other) noexcept nogil:
    """size > other for values without a sign. It compares bits, so NaN raises nothing."""
    return -((bits(other) - bits(size)) >> 63)


cdef inline Complex reciprocal(Complex z) noexcept nogil:
    """Smith's method, which does not overflow on the way."""
    cdef Words steep = exceeds(magnitude(z.imag), magnitude(z.real))
    cdef Doubles large = choose(steep, z.imag, z.real), small = choose(steep, z.real, z.imag)
    cdef Words vanished = equal(large, splat(0))
    cdef Doubles ratio = small / large
    cdef Doubles factor = splat(1) / choose(vanished, splat(0), large + small * ratio)
    return Complex(
        choose(steep, (ratio + 0.0) * factor, factor),
        choose(steep, -factor, (0.0 - ratio) * factor),
    )


cdef inline Complex whole_complex_power(Complex x, Doubles n) noexcept nogil:
    """x**n for whole n with |n| < 100; 1 where n is 0."""
    cdef Complex one = Complex(splat(1), splat(0))
    cdef Words steps = bits(magnitude(n) + rounder(0)) & 127
    cdef Words odd = -(steps & 1)
    # NumPy starts from 1 for all but these, which shows in the signs of zeros and in NaNs.
    cdef Words unstarted = equal(n, splat(1)) | equal(n, splat(2)) | equal(n, splat(3))
    cdef Complex power = one
    while True:
        power = choose_complex(odd & unstarted, x, times_where(odd & ~unstarted, power, x))
        unstarted &= ~odd
        steps >>= 1
        if not any_lane(-steps):
            break
        x = times_where(-(-steps >> 63), x, x)
        odd = -(steps & 1)
    cdef Words negative = less(n, splat(0))
    if any_lane(negative):
        power = choose_complex(negative, reciprocal(choose_complex(negative, power, one)), power)
    return power


cdef inline Pair log_of_size(Complex x) noexcept nogil:
    cdef Pair norm = pair_plus(exact_product(x.real, x.real), exact_product(x.imag, x.imag))
    norm = ordered_sum(norm.hi, norm.lo)
    cdef Pair log = precise_log(norm.hi, False)  # an ordinary lane is far from subnormal
    return Pair(0.5 * log.hi, 0.5 * (log.lo + norm.lo / norm.hi))


cdef inline Pair turned_back(double quarters, Pair angle) noexcept nogil:
    cdef Pair head = ordered_sum(splat(quarters * HALF_PI_HI), -angle.hi)
    return Pair(head.hi, head.lo + (quarters * HALF_PI_LO - angle.lo))


cdef inline Pair angle_of(Complex x) noexcept nogil:
    # atan(s / l) = atan(c) + atan(u), where c is s / l in eighths and u = (s - c l) / (l + c s).
    cdef Words steep = less(magnitude(x.real), magnitude(x.imag))
    cdef Doubles large = magnitude(choose(steep, x.imag, x.real))
    cdef Doubles small = magnitude(choose(steep, x.real, x.imag))
    cdef Doubles shifted = small / large + rounder(3)
    cdef Doubles c = shifted - rounder(3)
    cdef Doubles above = mul_add(-c, large, small), below = mul_add(c, small, large)
    cdef Doubles inverse = splat(1) / below
    cdef Doubles u = above * inverse
    cdef Doubles tail = mul_add(
        u * u * u, polynomial(u * u, ATAN, 5), mul_add(-u, below, above) * inverse
    )
    cdef Pair atan_c = look_up(&ANGLE_TABLE, shifted)
    cdef Pair angle = ordered_sum(atan_c.hi, u)
    angle = ordered_sum(angle.hi, angle.lo + (tail + atan_c.lo))
    angle = choose_pair(steep, turned_back(1, angle), angle)
    angle = choose_pair(less(x.real, splat(0)), turned_back(2, angle), angle)
    return Pair(flipped(angle.hi, sign_of(x.imag)), flipped(angle.lo, sign_of(x.imag)))


cdef inline Doubles flipped(Doubles x, Words sign) noexcept nogil:
    return from_bits(bits(x) ^ sign)


cdef inline Complex unit_at(Pair angle) noexcept nogil:
    """cos + i sin, for angles up to 2**20."""
    cdef Doubles shifted = mul_add(angle.hi, splat(INVERSE_HALF_PI), rounder(0))
    cdef Doubles quarters = shifted - rounder(0)
    cdef Pair r = exact_sum(
        mul_add(-quarters, splat(HALF_PI_HI), angle.hi),  # exact
        mul_add(-quarters, splat(HALF_PI_LO), angle.lo),
    )
    cdef Pair square = pair_squared(r)
    cdef Pair head = ordered_sum(splat(1), -0.5 * square.hi)
    cdef Doubles sine = r.hi + mul_add(
        r.hi * square.hi, polynomial(square.hi, SINE, 7), r.lo * head.hi
    )
    cdef Doubles cosine = head.hi + mul_add(
        square.hi * square.hi, polynomial(square.hi, COSINE, 6), head.lo - 0.5 * square.lo
    )
    cdef Words odd = -(bits(shifted) & 1)
    return Complex(
        flipped(choose(odd, sine, cosine), (bits(shifted) + 1) >> 1 << 63),
        flipped(choose(odd, cosine, sine), bits(shifted) >> 1 << 63),
    )


cdef struct Planes:
    double real[COMPLEX_TILE]
    double imag[COMPLEX_TILE]


cdef void separate(Planes* planes, const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        planes.real[i], planes.imag[i] = values[2 * i], values[2 * i + 1]


cdef inline Complex load_complex(const Planes* planes, Py_ssize_t at) noexcept nogil:
    return Complex(load(planes.real + at), load(planes.imag + at))


cdef inline void store_complex(Planes* planes, Py_ssize_t at, Complex z) noexcept nogil:
    store(planes.real + at, z.real)
    store(planes.imag + at, z.imag)


cdef void general_complex_powers(
    Planes* powers, const Planes* bases, const Planes* exponents, Py_ssize_t count
) noexcept nogil:
    """exp(y log x), or a NaN real part in the lanes that are not ordinary."""
    cdef Planes log_hi, log_lo
    cdef Py_ssize_t block, at
    cdef Complex x, y, hi, lo
    cdef Pair size, angle, growth, turn
    cdef Doubles largest, length
    cdef Words ordinary, unturned
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        x = load_complex(bases, at)
        size, angle = log_of_size(x), angle_of(x)
        largest = magnitude(x.real) + magnitude(x.imag)
        ordinary = is_moderate(largest * largest)
        store_complex(&log_hi, at, Complex(from_bits(bits(size.hi) | ~ordinary), angle.hi))
        store_complex(&log_lo, at, Complex(size.lo, angle.lo))
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        y = load_complex(exponents, at)
        hi, lo = load_complex(&log_hi, at), load_complex(&log_lo, at)
        size, angle = Pair(hi.real, lo.real), Pair(hi.imag, lo.imag)
        growth = pair_plus(pair_times(size, y.real), pair_times(angle, -y.imag))
        turn = pair_plus(pair_times(size, y.imag), pair_times(angle, y.real))
        ordinary = (
            less(magnitude(growth.hi), splat(700))
            & less(magnitude(turn.hi) + magnitude(y.real) + magnitude(y.imag), splat(two_to(20)))
        )
        length = from_bits(bits(normal_exp(growth)) | ~ordinary)
        x = unit_at(turn)
        unturned = equal(turn.hi, splat(0)) & equal(x.imag, splat(0))
        x.imag = choose(unturned, turn.hi, x.imag)  # keeps a zero's sign
        store_complex(powers, at, Complex(length * x.real, length * x.imag))


cdef void natural_complex_powers(
    Sink sink, const double* x, int n, Py_ssize_t count
) noexcept nogil:
    """The bits of `complex_powers`, for one whole exponent from 2 to 99."""
    cdef Py_ssize_t block, at
    cdef Complex base, power, one = Complex(splat(1), splat(0))
    cdef Doubles first, second
    cdef Words is_zero
    cdef int bit
    for block in range(blocks_in(count, LANES)):
        at = 2 * block_start(block, count, LANES)
        read_ahead(<const char*>(x + at), 2 * VECTOR_BYTES)
        first, second = load(x + at), load(x + at + LANES)
        base = Complex(even_lanes(first, second), odd_lanes(first, second))
        is_zero = equal(base.real, splat(0)) & equal(base.imag, splat(0))
        if n <= 3:
            power = times(base, base) if n == 2 else times(base, times(base, base))
        else:
            power = times(one, base) if n & 1 else one
            for bit in range(1, top_bit(n) + 1):
                base = times(base, base)
                if n >> bit & 1:
                    power = times(power, base)
        first = from_bits(bits(power.real) & ~is_zero)
        second = from_bits(bits(power.imag) & ~is_zero)
        emit(<double*>sink.data + at, even_lanes(first, second), sink.streams)
        emit(<double*>sink.data + at + LANES, odd_lanes(first, second), sink.streams)


cdef int unusual_complex_power(double* power, const double* x, const double* y) noexcept nogil:
    if x[0] == 0 and x[1] == 0:
        power[0] = power[1] = 0 if isgreater(y[0], 0) else NAN
        return 0 if power[0] == 0 else INVALID
    (<double complex*>power)[0] = cpow((<double complex*>x)[0], (<double complex*>y)[0])
    return 0


cdef inline Words multiplies(Complex x, Complex y) noexcept nogil:
    cdef Doubles zero = splat(0)
    return (
        equal(y.imag, zero)
        & exceeds(splat(100), magnitude(y.real))
        & equal(nearest(y.real), y.real)
        & (equal(y.real, zero) | ~(equal(x.real, zero) & equal(x.imag, zero)))
    )


cdef int complex_powers(
    double* target, const double* x, const double* y, Py_ssize_t count
) noexcept nogil:
    cdef Planes bases, exponents, powers
    cdef uint64_t multiplied[COMPLEX_TILE]
    cdef Py_ssize_t block, at
    cdef Words whole, others = bits(splat(0))
    cdef Complex power
    cdef int status = 0
    separate(&bases, x, count)
    separate(&exponents, y, count)
    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        whole = multiplies(load_complex(&bases, at), load_complex(&exponents, at))
        others |= ~whole
        store(multiplied + at, whole)
    if HAS_FMA and any_lane(others):
        general_complex_powers(&powers, &bases, &exponents, count)
    reset_float_state()

    for block in range(blocks_in(count, LANES)):
        at = block_start(block, count, LANES)
        whole = bits(load(multiplied + at))
        if any_lane(whole):
            power = whole_complex_power(
                load_complex(&bases, at), from_bits(whole & bits(load(exponents.real + at)))
            )
            store_complex(&powers, at, choose_complex(whole, power, load_complex(&powers, at)))
    for at in range(count):
        target[2 * at], target[2 * at + 1] = powers.real[at], powers.imag[at]
    if any_lane(others):
        for at in range(count):
            if (not HAS_FMA or powers.real[at] != powers.real[at]) and not multiplied[at]:
                status |= unusual_complex_power(target + 2 * at, x + 2 * at, y + 2 * at)
    return status
