# Converting contiguous elements from one kind to another. Real values travel as doubles.
# A bool byte is 0 or 1 by the time it gets here.

cdef enum:
    VECTORS = 4 + 4 * HAS_AVX512  # in a batch, which fits the registers twice
    BATCH = VECTORS * LANES


cdef inline Doubles round_to_format(Doubles x, int fraction_bits, int top) noexcept nogil:
    """Round once to a format whose exponents are 1 - top to top, by adding a large number."""
    cdef Doubles binade = from_bits(bits(x) & bits(splat(INFINITY)))
    binade = smaller(splat(two_to(top + 1)), larger(splat(two_to(1 - top)), binade))
    cdef Doubles large = binade * two_to(52 - fraction_bits)
    return from_bits(bits(magnitude(x) + large - large) | sign_of(x))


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


cdef inline void read_vectors(
    Kind kind, const char* data, Py_ssize_t at, Doubles* batch
) noexcept nogil:
    cdef int v
    read_ahead(data + at * size_of(kind), BATCH * size_of(kind))
    for v in range(VECTORS):
        batch[v] = read_vector(kind, data + (at + v * LANES) * size_of(kind))


cdef inline void write_vectors(
    Kind kind, Sink sink, Py_ssize_t at, const Doubles* batch
) noexcept nogil:
    cdef int v
    for v in range(VECTORS):
        write_vector(kind, sink.data + (at + v * LANES) * size_of(kind), batch[v], sink.streams)


# Choosing the kind once a batch costs next to nothing, and lets one loop serve every dtype.
cdef inline void read_batch(
    Kind kind, const char* data, Py_ssize_t at, Doubles* batch
) noexcept nogil:
    if kind == FLOAT32:
        read_vectors(FLOAT32, data, at, batch)
    elif kind == FLOAT64:
        read_vectors(FLOAT64, data, at, batch)
    elif kind == FLOAT16:
        read_vectors(FLOAT16, data, at, batch)
    elif kind == BFLOAT16:
        read_vectors(BFLOAT16, data, at, batch)
    elif kind == INT8:
        read_vectors(INT8, data, at, batch)
    elif kind in (BOOL, UINT8):
        read_vectors(UINT8, data, at, batch)
    elif kind == INT16:
        read_vectors(INT16, data, at, batch)
    elif kind == UINT16:
        read_vectors(UINT16, data, at, batch)
    elif kind == INT32:
        read_vectors(INT32, data, at, batch)
    elif kind == UINT32:
        read_vectors(UINT32, data, at, batch)
    elif kind == INT64:
        read_vectors(INT64, data, at, batch)
    else:
        read_vectors(UINT64, data, at, batch)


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


cdef void widen_halves(Sink sink, Kind kind, const char* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block, at, i
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        read_ahead(source + 2 * at, 2 * BLOCK)
        for i in range(BLOCK // LANES):
            if kind == FLOAT16:
                emit(sink.data + 4 * at, load_float16(source + 2 * at), sink.streams)
            else:
                emit(sink.data + 4 * at, load_high_halves(source + 2 * at), sink.streams)
            at += LANES


cdef void narrow_to_float16(Sink sink, const char* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block, at, i
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        read_ahead(source + 4 * at, 4 * BLOCK)
        for i in range(BLOCK // LANES):
            emit(sink.data + 2 * at, to_float16(load_int32(source + 4 * at)), sink.streams)
            at += LANES


cdef bint narrow_to_bfloat16(
    uint16_t* target, const uint32_t* source, Py_ssize_t count
) noexcept nogil:
    """Round the bits to nearest even. Return False if that overflows, which raises no event."""
    cdef uint32_t infinity = 0x7f800000, halfway_to_it = 0x7f7f8000, quiet = 0x400000
    cdef uint32_t size, rounded, overflows = 0
    cdef Py_ssize_t i
    for i in range(count):
        size = source[i] & 0x7fffffff
        overflows |= size - halfway_to_it < infinity - halfway_to_it
        rounded = source[i] + 0x7fffU + (source[i] >> 16 & 1U)
        target[i] = (source[i] | quiet if size > infinity else rounded) >> 16
    return not overflows


cdef void convert_to_real(
    Kind kind, Sink sink, Kind source_kind, const char* source, Py_ssize_t count
) noexcept nogil:
    cdef Doubles batch[VECTORS]
    cdef Py_ssize_t block, at
    # Between float32 and the 16-bit floats there is a shorter way than through doubles.
    if kind == FLOAT32 and (source_kind == BFLOAT16 or (source_kind == FLOAT16 and HAS_FLOAT16)):
        widen_halves(sink, source_kind, source, count)
        return
    if source_kind == FLOAT32 and kind == FLOAT16 and HAS_FLOAT16:
        narrow_to_float16(sink, source, count)
        return
    if source_kind == FLOAT32 and kind == BFLOAT16:
        if narrow_to_bfloat16(<uint16_t*>sink.data, <const uint32_t*>source, count):
            return
    for block in range(blocks_in(count, BATCH)):
        at = block_start(block, count, BATCH)
        read_batch(source_kind, source, at, batch)
        write_batch(kind, sink, at, batch)


cdef void convert_to_complex(
    Kind kind, char* target, Kind source_kind, const char* source, Py_ssize_t count
) noexcept nogil:
    cdef Buffer real_parts
    cdef Py_ssize_t i
    convert_to_real(part_of(kind), Sink(<char*>&real_parts, False), source_kind, source, count)
    if kind == COMPLEX64:
        for i in range(count):
            (<float*>target)[2 * i], (<float*>target)[2 * i + 1] = (<float*>&real_parts)[i], 0
    else:
        for i in range(count):
            (<double*>target)[2 * i], (<double*>target)[2 * i + 1] = (<double*>&real_parts)[i], 0


cdef void resize_from(modular* target, const integer* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    if sizeof(integer) == sizeof(modular):
        memcpy(target, source, count * sizeof(modular))
    else:
        for i in range(count):
            target[i] = <modular>source[i]


cdef void resize(modular* target, Kind kind, const char* source, Py_ssize_t count) noexcept nogil:
    """Convert integers modulo 2**bits."""
    if kind in (BOOL, UINT8):
        resize_from(target, <const uint8_t*>source, count)
    elif kind == INT8:
        resize_from(target, <const int8_t*>source, count)
    elif kind == INT16:
        resize_from(target, <const int16_t*>source, count)
    elif kind == UINT16:
        resize_from(target, <const uint16_t*>source, count)
    elif kind == INT32:
        resize_from(target, <const int32_t*>source, count)
    elif kind == UINT32:
        resize_from(target, <const uint32_t*>source, count)
    elif kind == INT64:
        resize_from(target, <const int64_t*>source, count)
    elif kind == UINT64:
        resize_from(target, <const uint64_t*>source, count)
    else:
        resize_from(target, <const int128_t*>source, count)


cdef void convert(
    Kind kind, Sink sink, Kind source_kind, const char* source, Py_ssize_t count
) noexcept nogil:
    """Convert without going down from complex to real to integer. Integers wrap around."""
    cdef char* target = sink.data
    if is_complex(kind) and not is_complex(source_kind):
        convert_to_complex(kind, target, source_kind, source, count)
    elif is_complex(kind):
        convert_to_real(part_of(kind), sink, part_of(source_kind), source, 2 * count)
    elif not is_integer(kind):
        convert_to_real(kind, sink, source_kind, source, count)
    elif size_of(kind) == 1:
        resize(<uint8_t*>target, source_kind, source, count)
    elif size_of(kind) == 2:
        resize(<uint16_t*>target, source_kind, source, count)
    elif size_of(kind) == 4:
        resize(<uint32_t*>target, source_kind, source, count)
    elif size_of(kind) == 8:
        resize(<uint64_t*>target, source_kind, source, count)
    else:
        resize(<uint128_t*>target, source_kind, source, count)
