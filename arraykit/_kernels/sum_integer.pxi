# Integer sums: modulo 2**bits, with a report of whether that made a difference.

cdef inline Words add_block(
    Words* totals, int vectors, const Term* terms, int count, Py_ssize_t at, int size,
    bint is_signed,
) noexcept nogil:
    """Return lanes whose top bit tells an overflow."""
    cdef Words a, b, wrapped = repeat(0)
    cdef const char* source = terms[0].data + at
    cdef int term, v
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
            totals[v] = lanes_sum(a, b, size)
            if is_signed:
                wrapped |= (a ^ totals[v]) & (b ^ totals[v])
            else:
                wrapped |= (a & b) | ((a | b) & ~totals[v])
    return wrapped


cdef inline bint add_in_lanes(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, bint is_signed,
    int vectors,
) noexcept nogil:
    """Add modulo 2**bits, and return whether any partial sum wrapped around.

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
            wrapped |= add_block(totals, vectors, terms, count, at, size, is_signed)
        if block:
            for v in range(vectors):
                emit(sink.data + pending_at + v * VECTOR_BYTES, pending[v], sink.streams)
    wrapped &= in_each_lane(<uint64_t>1 << (8 * size - 1), size)
    return any_lane(~lanes_equal(wrapped, repeat(0), 8))


cdef inline bint add_of_size(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, Kind kind
) noexcept nogil:
    cdef bint is_short = BLOCK * size < 4 * VECTOR_BYTES and length * size < 4 * VECTOR_BYTES
    if is_short:
        return add_in_lanes(sink, terms, count, length, size, is_signed(kind), 1)
    if is_signed(kind):
        return add_in_lanes(sink, terms, count, length, size, True, 4)
    return add_in_lanes(sink, terms, count, length, size, False, 4)


cdef void add_widest(
    int128_t* target, const Term* terms, int count, Py_ssize_t length
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int term
    memmove(target, terms[0].data, length * sizeof(int128_t))
    for term in range(1, count):
        for i in range(length):
            target[i] += (<const int128_t*>terms[term].data)[i]


@cython.final
@cython.no_gc
cdef class IntegerSum(Sum):
    cdef int prepare(self, Term* term, Py_ssize_t length, Buffer* buffer) noexcept nogil:
        cdef int status = overflow_into(self.kind, term.kind, term.data, length)
        if size_of(term.kind) != size_of(self.kind):
            term.data = converted(self.kind, term.kind, term.data, length, buffer)
        return status

    cdef int add_group(
        self, const Term* terms, int count, Py_ssize_t length, Sink total
    ) noexcept nogil:
        cdef Py_ssize_t size = size_of(self.kind)
        cdef bint wrapped = False
        if size == 1:
            wrapped = add_of_size(total, terms, count, length, 1, self.kind)
        elif size == 2:
            wrapped = add_of_size(total, terms, count, length, 2, self.kind)
        elif size == 4:
            wrapped = add_of_size(total, terms, count, length, 4, self.kind)
        elif size == 8:
            wrapped = add_of_size(total, terms, count, length, 8, self.kind)
        else:
            add_widest(<int128_t*>total.data, terms, count, length)
        return INTEGER_OVERFLOW if wrapped else 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        cdef Py_ssize_t length = run_length(tile)
        cdef Sink total = one_pass_sink(self, tile, self.kind, buffer, delays_writes=True)
        cdef int status = self.add_group(terms, count, length, total)
        status |= overflow_into(kind_at(self, OUT), self.kind, total.data, length)
        put(self, tile, self.kind, total.data)
        return status


def add_integers(
    cnp.ndarray out not None, list inputs not None, int least_itemsize, int fatal, int mode
):
    """Write the inputs' sum modulo 2**bits, and return the status.

    Totals are kept in the result's kind, or in a signed one of 8 or 16 bytes if `least_itemsize`
    asks for that. INTEGER_OVERFLOW means that an input or a partial sum did not fit it, or that
    the total does not fit the result.
    """
    cdef IntegerSum walk = IntegerSum.__new__(IntegerSum)
    walk.plan(out, inputs)
    walk.set_mode(fatal, mode)
    walk.kind = UINT8 if kind_at(walk, OUT) == BOOL else kind_at(walk, OUT)
    if least_itemsize > size_of(walk.kind):
        walk.kind = INT64 if least_itemsize == 8 else INT128
    cdef bint converts = False
    cdef Py_ssize_t index
    for index in range(walk.count):
        walk.table.operands[index].weight = 1
        converts |= kind_at(walk, index) != walk.kind
    walk.prepares = converts
    return walk.add_up(0.5 * (walk.kind == INT128), converts or walk.kind == INT128)
