# Converting contiguous elements from one kind to another.

cdef void widen_halves(Sink sink, Kind kind, const char* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block, at, i
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        read_ahead(source + 2 * at, 2 * BLOCK)
        for i in range(BLOCK // (2 * LANES)):
            if kind == FLOAT16:
                emit(sink.data + 4 * at, floats_from_float16(source + 2 * at), sink.streams)
            else:  # a lane's upper half is empty, so no bit crosses to the next
                emit(sink.data + 4 * at, load_as_int32(source + 2 * at, 2, 0) << 16, sink.streams)
            at += 2 * LANES


cdef void narrow_to_float16(Sink sink, const char* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block, at, i
    cdef Floats values
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        read_ahead(source + 4 * at, 4 * BLOCK)
        for i in range(BLOCK // (2 * LANES)):
            values = load_like(no_floats(), source + 4 * at)
            emit(sink.data + 2 * at, floats_to_float16(values), sink.streams)
            at += 2 * LANES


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
    cdef Term only = Term(source, 1, source_kind, READ_AHEAD)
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
    add_reals(&only, 1, count, 1, kind, sink)


cdef void convert_to_complex(
    Kind kind, char* target, Kind source_kind, const char* source, Py_ssize_t count
) noexcept nogil:
    cdef Buffer real_parts
    cdef Py_ssize_t i
    if source_kind != part_of(kind):
        convert_to_real(part_of(kind), Sink(<char*>&real_parts, False), source_kind, source, count)
        source = real_parts.bytes
    if kind == COMPLEX64:
        for i in range(count):
            (<float*>target)[2 * i], (<float*>target)[2 * i + 1] = (<float*>source)[i], 0
    else:
        for i in range(count):
            (<double*>target)[2 * i], (<double*>target)[2 * i + 1] = (<double*>source)[i], 0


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
