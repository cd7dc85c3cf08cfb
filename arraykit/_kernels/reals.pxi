# Real values of any kind, read as doubles, and rounded once as they are written.
# A bool byte is 0 or 1 by the time it gets here.

cdef enum:
    VECTORS = 4  # in a batch, which stays in registers
    BATCH = VECTORS * LANES


cdef inline Doubles round_to_format(Doubles x, int fraction_bits, int top) noexcept nogil:
    """Round once to a format whose exponents are 1 - top to top, by adding a large number."""
    cdef Doubles binade = from_bits(bits(x) & bits(splat(INFINITY)))
    binade = smaller(splat(two_to(top + 1)), larger(splat(two_to(1 - top)), binade))
    cdef double ratio = 1.5 * two_to(52 - fraction_bits)
    cdef Doubles rounded = mul_add(binade, splat(-ratio), mul_add(binade, splat(ratio), x))
    return from_bits(bits(rounded) | sign_of(x))  # which a result of zero has lost


cdef inline Doubles read_float16(const char* source) noexcept nogil:
    if HAS_FLOAT16:
        return from_float_bits(load_float16(source))
    cdef Words half = widen_words(load_uint16(source))
    cdef Doubles size = from_bits((half & 0x7fff) << 42) * two_to(1008)
    cdef Words special = ~less(size, splat(65536)) & bits(splat(INFINITY))
    return from_bits(bits(size) | special | (half >> 15 << 63))


cdef inline void write_float16(char* target, Doubles x, bint streams) noexcept nogil:
    cdef Words wide
    x = round_to_format(x, 10, 15)
    if HAS_FLOAT16:
        emit(target, to_float16(float_bits(x)), streams)
    else:
        # The first product overflows just when float16 does; the others move the bias to its own.
        wide = bits(x * two_to(1008) * two_to(-1008) * two_to(-1008))
        emit(target, low_halves(narrow_words((wide >> 42 & 0x7fff) | (wide >> 63 << 15))), streams)


cdef inline Doubles read_vector(Kind kind, const char* source) noexcept nogil:
    if kind == FLOAT64:
        return load(source)
    if kind == FLOAT32:
        return load_float32(source)
    if kind == FLOAT16:
        return read_float16(source)
    if kind == BFLOAT16:
        return from_float_bits(load_high_halves(source))
    if kind == INT8:
        return ints_to_doubles(load_int8(source))
    if kind == UINT8:
        return ints_to_doubles(load_uint8(source))
    if kind == INT16:
        return ints_to_doubles(load_int16(source))
    if kind == UINT16:
        return ints_to_doubles(load_uint16(source))
    if kind == INT32:
        return ints_to_doubles(load_int32(source))
    if kind == UINT32:
        return ints_to_doubles(load_int32(source) ^ 0x80000000U) + two_to(31)
    if kind == INT64:
        return load_int64(source)
    return load_uint64(source)


cdef inline void write_vector(Kind kind, char* target, Doubles x, bint streams) noexcept nogil:
    if kind == FLOAT64:
        emit(target, x, streams)
    elif kind == FLOAT32:
        emit(target, float_bits(x), streams)
    elif kind == FLOAT16:
        write_float16(target, x, streams)
    else:
        emit(target, low_halves(float_bits(round_to_format(x, 7, 127)) >> 16), streams)


cdef inline void write_vectors(
    Kind kind, Sink sink, Py_ssize_t at, const Doubles* batch
) noexcept nogil:
    cdef Py_ssize_t size = size_of(kind)
    cdef char* target = sink.data + at * size
    cdef int v
    if sink.streams:  # a branch between the vectors would keep their steps from interleaving
        for v in range(VECTORS):
            write_vector(kind, target + v * LANES * size, batch[v], True)
    else:
        for v in range(VECTORS):
            write_vector(kind, target + v * LANES * size, batch[v], False)


cdef inline void write_batch(
    Kind kind, Sink sink, Py_ssize_t at, const Doubles* batch
) noexcept nogil:
    if kind == FLOAT32:
        write_vectors(FLOAT32, sink, at, batch)
    elif kind == FLOAT64:
        write_vectors(FLOAT64, sink, at, batch)
    elif kind == FLOAT16:
        write_vectors(FLOAT16, sink, at, batch)
    else:
        write_vectors(BFLOAT16, sink, at, batch)
