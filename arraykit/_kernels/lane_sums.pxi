# The sum of a few runs in their own kind: integers modulo 2**bits, or two runs of float32.

cdef enum Arithmetic:
    UNSIGNED
    SIGNED
    FLOATING


cdef inline Words add_block(
    Words* totals, int vectors, const Term* terms, int count, Py_ssize_t at, int size,
    Arithmetic how,
) noexcept nogil:
    """Return lanes whose top bit tells an overflow."""
    cdef Words a, b, wrapped = repeat(0)
    cdef const char* source = terms[0].data + at
    cdef int term, v
    if terms[0].lead:
        ask_for(source + terms[0].lead, vectors * VECTOR_BYTES)
    for v in range(vectors):
        totals[v] = bits(load(source + v * VECTOR_BYTES))
    for term in range(1, MOST_TERMS):
        if term == count:
            break
        source = terms[term].data + at
        ask_for(source + terms[term].lead, vectors * VECTOR_BYTES)
        for v in range(vectors):
            a, b = totals[v], bits(load(source + v * VECTOR_BYTES))
            if how == FLOATING:
                totals[v] = bits(bits_like(no_floats(), a) + bits_like(no_floats(), b))
                continue
            totals[v] = lanes_sum(a, b, size)
            if how == SIGNED:
                wrapped |= (a ^ totals[v]) & (b ^ totals[v])
            else:
                wrapped |= (a & b) | ((a | b) & ~totals[v])
    return wrapped


cdef inline bint add_in_lanes(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, Arithmetic how,
    int vectors,
) noexcept nogil:
    """Return whether any partial sum of integers wrapped around.

    As in `add_batches`, a block is written after the next is read, so the sink may be a term.
    """
    cdef int v
    cdef Py_ssize_t block, at = 0, pending_at, width = vectors * VECTOR_BYTES
    cdef Py_ssize_t skew = skew_for(sink.data, length * size, width, 1) // size * size
    cdef Py_ssize_t blocks = blocks_in(length * size + skew, width)
    cdef Words totals[4]
    cdef Words pending[4]
    cdef Words wrapped = repeat(0)
    for v in range(vectors):
        totals[v] = repeat(0)
    for block in range(blocks + 1):
        pending_at = at
        for v in range(vectors):
            pending[v] = totals[v]
        if block < blocks:
            at = skewed_start(block, length * size, width, skew)
            wrapped |= add_block(totals, vectors, terms, count, at, size, how)
        if block:
            for v in range(vectors):
                emit(sink.data + pending_at + v * VECTOR_BYTES, pending[v], sink.streams)
    wrapped &= in_each_lane(<uint64_t>1 << (8 * size - 1), size)
    return any_lane(~lanes_equal(wrapped, repeat(0), 8))


cdef inline bint add_long_runs(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, Arithmetic how
) noexcept nogil:
    """Two terms, as in a stream, get a loop with constants for all that it would ask."""
    cdef Term pair[2]
    if count != 2 or sink.streams:
        return add_in_lanes(sink, terms, count, length, size, how, 4)
    pair[0], pair[1] = terms[0], terms[1]
    pair[0].lead *= pair[0].data != sink.data
    return add_in_lanes(Sink(sink.data, False), pair, 2, length, size, how, 4)


cdef inline bint add_of_size(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, Kind kind
) noexcept nogil:
    cdef Arithmetic how = SIGNED if is_signed(kind) else UNSIGNED
    if BLOCK * size < 4 * VECTOR_BYTES and length * size < 4 * VECTOR_BYTES:
        return add_in_lanes(sink, terms, count, length, size, how, 1)
    if how == SIGNED:
        return add_long_runs(sink, terms, count, length, size, SIGNED)
    return add_long_runs(sink, terms, count, length, size, UNSIGNED)


cdef void add_float32_pair(Sink sink, const Term* terms, Py_ssize_t length) noexcept nogil:
    """float64 has over twice the bits, so rounding one sum by way of it gives just these."""
    add_long_runs(sink, terms, 2, length, sizeof(float), FLOATING)
