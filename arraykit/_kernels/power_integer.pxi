# Integer powers: computed modulo 2**bits, and checked against the bases that fit.

cdef enum:
    # From 64 on only the bases -1, 0 and 1 fit, and only the exponent's parity matters.
    DISTINCT_EXPONENTS = 66

cdef Span FITTING_BASES[<int>UINT64 + 1][DISTINCT_EXPONENTS]  # by kind and exponent


cdef int128_t integer_root(int128_t limit, int n) noexcept nogil:
    """The greatest r with r**n <= limit."""
    if n == 1:
        return limit
    cdef int128_t root = <int128_t>(pow(<double>limit, 1.0 / n) + 0.5), power = 1
    cdef int _
    for _ in range(n):
        power *= root
    return root - (power > limit)


cdef void tabulate_fitting_bases() noexcept nogil:
    cdef int kind, n
    cdef Span room
    cdef int128_t highest
    for kind in range(<int>UINT64 + 1):
        room = span_of_kind(<Kind>kind)
        FITTING_BASES[kind][0] = span_of_kind(INT128)
        for n in range(1, DISTINCT_EXPONENTS):
            highest = integer_root(room.highest, n)
            FITTING_BASES[kind][n] = Span(
                -integer_root(-room.lowest, n) if n % 2 else -highest, highest
            )


tabulate_fitting_bases()


cdef inline Span fitting_bases(Kind kind, uint64_t exponent) noexcept nogil:
    return FITTING_BASES[<int>kind][min(exponent, DISTINCT_EXPONENTS - 2 + (exponent & 1))]


cdef bint each_power_fits(
    Kind kind, Kind x_kind, const char* x, Kind y_kind, const char* y, Py_ssize_t count
) noexcept nogil:
    cdef Buffer wide_x, wide_y
    cdef Kind x_wide = UINT64 if x_kind == UINT64 else INT64
    cdef const int64_t* bases = <const int64_t*>converted(x_wide, x_kind, x, count, &wide_x)
    cdef const uint64_t* exponents = <const uint64_t*>converted(UINT64, y_kind, y, count, &wide_y)
    cdef int128_t base
    cdef Py_ssize_t i
    for i in range(count):
        base = <int128_t><uint64_t>bases[i] if x_wide == UINT64 else <int128_t>bases[i]
        if not holds(fitting_bases(kind, exponents[i]), Span(base, base)):
            return False
    return True


cdef bint all_powers_fit(Kind kind, Span bases, Span exponents) noexcept nogil:
    """True if the extremes alone prove it."""
    cdef uint64_t top = <uint64_t>exponents.highest
    if exponents.lowest < top and not holds(fitting_bases(kind, top - 1), bases):
        return False  # the exponent below has the other parity
    return holds(fitting_bases(kind, top), bases)


cdef inline uint64_t equivalent_exponent(uint64_t n, Py_ssize_t itemsize) noexcept nogil:
    """An exponent of `itemsize` bytes with the same powers modulo 2**bits.

    The powers of an odd base repeat with a period that divides 2**(bits - 1), and those of an
    even one have vanished by then.
    """
    cdef uint64_t period = <uint64_t>1 << (8 * itemsize - 1)
    return n if n < period else n % period + period


cdef void powers_by_one_exponent(
    modular* target, const modular* x, uint64_t n, Py_ssize_t count
) noexcept nogil:
    cdef modular powers[BLOCK]
    cdef Py_ssize_t block, at
    cdef int bit, i
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        for i in range(BLOCK):
            powers[i] = x[at + i]
        for bit in range(top_bit(n) - 1, -1, -1):
            for i in range(BLOCK):
                powers[i] *= powers[i]
            if n >> bit & 1:
                for i in range(BLOCK):
                    powers[i] *= x[at + i]
        for i in range(BLOCK):
            target[at + i] = powers[i]


cdef void powers_by_each_exponent(
    modular* target, const modular* x, const modular* y, uint64_t highest, Py_ssize_t count
) noexcept nogil:
    cdef modular powers[BLOCK]
    cdef modular squares[BLOCK]
    cdef modular selector
    cdef Py_ssize_t block, at
    cdef int bit, i
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        for i in range(BLOCK):
            squares[i] = x[at + i]
            powers[i] = squares[i] if y[at + i] & 1 else 1
        for bit in range(1, top_bit(highest | 1) + 1):
            selector = <modular>1 << bit
            for i in range(BLOCK):
                squares[i] *= squares[i]
                powers[i] *= squares[i] if y[at + i] & selector else 1
        for i in range(BLOCK):
            target[at + i] = powers[i]


cdef void modular_powers(
    modular* target, const char* x, Kind y_kind, const char* y, Span exponents, Py_ssize_t count
) noexcept nogil:
    cdef Buffer wide, narrow
    cdef uint64_t highest = equivalent_exponent(<uint64_t>exponents.highest, sizeof(modular))
    cdef uint64_t* reduced = <uint64_t*>&wide
    cdef Py_ssize_t i
    if exponents.lowest == exponents.highest and highest:
        powers_by_one_exponent(target, <const modular*>x, highest, count)
        return
    if highest != exponents.highest:
        resize(reduced, y_kind, y, count)
        for i in range(count):
            reduced[i] = equivalent_exponent(reduced[i], sizeof(modular))
        y_kind, y = UINT64, wide.bytes
    if size_of(y_kind) != sizeof(modular):
        resize(<modular*>&narrow, y_kind, y, count)
        y = narrow.bytes
    powers_by_each_exponent(target, <const modular*>x, <const modular*>y, highest, count)


cdef void integer_powers(
    Kind kind, char* target, Kind x_kind, const char* x, Kind y_kind, const char* y,
    Span exponents, Py_ssize_t count,
) noexcept nogil:
    cdef Buffer resized
    cdef Py_ssize_t size = size_of(kind)
    if size_of(x_kind) != size:
        x = converted(kind, x_kind, x, count, &resized)
    if size == 1:
        modular_powers(<uint8_t*>target, x, y_kind, y, exponents, count)
    elif size == 2:
        modular_powers(<uint16_t*>target, x, y_kind, y, exponents, count)
    elif size == 4:
        modular_powers(<uint32_t*>target, x, y_kind, y, exponents, count)
    else:
        modular_powers(<uint64_t*>target, x, y_kind, y, exponents, count)
