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


cdef inline Words where_bit_is_set(Words exponents, int bit, Words x, int size) noexcept nogil:
    """x in the lanes whose exponent has the bit, and 1 in the others."""
    cdef Words selector = in_each_lane(<uint64_t>1 << bit, size)
    cdef Words clear = lanes_equal(exponents & selector, repeat(0), size)
    return (x & ~clear) | (in_each_lane(1, size) & clear)


cdef inline uint64_t any_bits(Words lanes, int size) noexcept nogil:
    """The lanes of `size` bytes, or-ed together."""
    cdef uint64_t words[LANES]
    cdef uint64_t merged = 0
    cdef int i
    store(words, lanes)
    for i in range(LANES):
        merged |= words[i]
    for i in range(1, 8 // size):
        merged |= merged >> 8 * size
    return merged & UINT64_MAX >> (64 - 8 * size)


cdef inline int modular_powers(
    Sink sink, const char* x, const char* y, uint64_t highest, Py_ssize_t count, int size
) noexcept nogil:
    """Square and multiply, from the top bit. Without `y`, every exponent is `highest`.

    Return how many bits, a sign included, are enough for every base read as signed.
    """
    cdef int vectors = min(4, BLOCK * size // VECTOR_BYTES), top = top_bit(highest | 1), bit, v
    cdef Py_ssize_t block, at, width = vectors * VECTOR_BYTES
    cdef Words bases[4]
    cdef Words exponents[4]
    cdef Words powers[4]
    cdef Words changes = repeat(0)  # where a base's bit differs from the one below
    for block in range(blocks_in(count * size, width)):
        at = block_start(block, count * size, width)
        read_ahead(x + at, width)
        for v in range(vectors):
            powers[v] = bases[v] = bits(load(x + at + v * VECTOR_BYTES))
            changes |= bases[v] ^ lanes_sum(bases[v], bases[v], size)
            if y:
                read_ahead(y + at + v * VECTOR_BYTES, VECTOR_BYTES)
                exponents[v] = bits(load(y + at + v * VECTOR_BYTES))
                powers[v] = where_bit_is_set(exponents[v], top, bases[v], size)
        for bit in range(top - 1, -1, -1):
            for v in range(vectors):
                powers[v] = lanes_product(powers[v], powers[v], size)
            if y:
                for v in range(vectors):
                    powers[v] = lanes_product(
                        powers[v], where_bit_is_set(exponents[v], bit, bases[v], size), size
                    )
            elif highest >> bit & 1:
                for v in range(vectors):
                    powers[v] = lanes_product(powers[v], bases[v], size)
        for v in range(vectors):
            emit(sink.data + at + v * VECTOR_BYTES, powers[v], sink.streams)
    return top_bit(any_bits(changes, size) | 1) + 1


cdef inline int powers_of_size(
    Sink sink, const char* x, const char* y, uint64_t highest, Py_ssize_t count, int size
) noexcept nogil:
    if y:
        return modular_powers(sink, x, y, highest, count, size)
    return modular_powers(sink, x, NULL, highest, count, size)


cdef Span integer_powers(
    Kind kind, Sink sink, Kind x_kind, const char* x, Kind y_kind, const char* y,
    Span exponents, Py_ssize_t count,
) noexcept nogil:
    """Write the powers, and return a span that holds the bases, with some to spare."""
    cdef int width
    cdef Buffer x_resized, y_resized, wide
    cdef Py_ssize_t size = size_of(kind), i
    cdef uint64_t highest = equivalent_exponent(<uint64_t>exponents.highest, size)
    cdef uint64_t* reduced = <uint64_t*>&wide
    if size_of(x_kind) != size:
        x = converted(kind, x_kind, x, count, &x_resized)
    if exponents.lowest == exponents.highest and highest:
        y = NULL
    elif highest != exponents.highest:
        resize(reduced, y_kind, y, count)
        for i in range(count):
            reduced[i] = equivalent_exponent(reduced[i], size)
        y_kind, y = UINT64, wide.bytes
    if y and size_of(y_kind) != size:
        y = converted(kind, y_kind, y, count, &y_resized)
    if size == 1:
        width = powers_of_size(sink, x, y, highest, count, 1)
    elif size == 2:
        width = powers_of_size(sink, x, y, highest, count, 2)
    elif size == 4:
        width = powers_of_size(sink, x, y, highest, count, 4)
    else:
        width = powers_of_size(sink, x, y, highest, count, 8)
    if size_of(x_kind) > size or not is_signed(x_kind):
        return span_of_kind(x_kind)  # the lanes read as signed were not the bases
    cdef int128_t reach = <int128_t>1 << (width - 1)
    return Span(-reach, reach - 1)
