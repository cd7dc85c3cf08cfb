# Sums. Operands are read side by side in groups; each group starts from the total so far.

cdef enum:
    GROUP = 8  # more streams than this defeat the prefetcher
    GATHER_BUFFERS = 4
    LONGEST_TILE = 1 << 24  # elements times operands, so that Ctrl-C is heard


cdef struct Term:
    const char* data
    double weight
    Kind kind


@cython.no_gc
cdef class Sum(Walk):
    cdef Kind kind  # of the running total

    cdef int add_up(self, double cost_of_term, bint converts) except -1:
        cdef Py_ssize_t capacity = capacity_for(max(self.widest, size_of(self.kind)))
        capacity = min(capacity, max(LONGEST_TILE // self.count, <Py_ssize_t>BLOCK))
        if self.count - 1 <= GROUP and not converts:
            capacity = self.lengthen(capacity, self.count - 1)
        return self.go(capacity, cost_of_term * self.count)

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer gathered[GATHER_BUFFERS + 1]
        cdef Buffer totals[2]
        cdef Term terms[GROUP]
        cdef Py_ssize_t index, length = run_length(tile)
        cdef int count = 0, used = 0, turn = 0, status = 0
        cdef const char* fetched
        for index in range(1, self.count):
            if count == GROUP or used >= GATHER_BUFFERS:
                status |= self.add_group(terms, count, length, Sink(<char*>&totals[turn], False))
                terms[0] = Term(<char*>&totals[turn], 1, self.kind)
                count, used, turn = 1, 0, 1 - turn
            fetched = fetch(self, index, tile, &gathered[used])
            used += fetched == gathered[used].bytes
            terms[count] = Term(
                fetched, self.table.operands[index].weight, self.table.operands[index].kind
            )
            status |= self.prepare(&terms[count], length, &gathered[used])
            used += terms[count].data != fetched
            count += 1
        return status | self.finish(terms, count, tile, &totals[turn])

    cdef int prepare(self, Term* term, Py_ssize_t length, Buffer* buffer) noexcept nogil:
        """Check a term, and convert it into `buffer` if `add_group` cannot read it."""
        return 0

    cdef int add_group(
        self, const Term* terms, int count, Py_ssize_t length, Sink total
    ) noexcept nogil:
        return 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        """Add the last group, and put the result."""
        return 0


cdef void add_reals(
    const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, Sink sink
) noexcept nogil:
    cdef Doubles totals[VECTORS]
    cdef Doubles batch[VECTORS]
    cdef Py_ssize_t block, at
    cdef int term, v
    cdef double weight
    for block in range(blocks_in(length, BATCH)):
        at = block_start(block, length, BATCH)
        for v in range(VECTORS):
            totals[v] = splat(-0.0)
        for term in range(count):
            read_batch(terms[term].kind, terms[term].data, at, batch)
            weight = terms[term].weight
            for v in range(VECTORS):
                totals[v] = totals[v] + batch[v] * weight
        if divisor != 1:
            for v in range(VECTORS):
                totals[v] = totals[v] / splat(divisor)
        write_batch(kind, sink, at, totals)


cdef void widen_totals(
    double* target, const int128_t* totals, Py_ssize_t count, Kind kind
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        if kind == COMPLEX128:
            target[2 * i], target[2 * i + 1] = totals[i], 0
        else:
            target[i] = totals[i]


cdef int round_to_integers(double* values, Py_ssize_t count) noexcept nogil:
    """Replace doubles by the nearest int64s, if float64 tells those from their neighbours."""
    cdef Py_ssize_t block, i
    cdef Doubles whole
    for block in range(blocks_in(count, LANES)):
        i = block_start(block, count, LANES)
        whole = nearest(load(values + i))
        if any_lane(~less(magnitude(whole), splat(two_to(53)))):
            return TOO_COARSE
        store(values + i, whole)
    for i in range(count):
        (<int64_t*>values)[i] = <int64_t>values[i]
    return 0


@cython.final
@cython.no_gc
cdef class FloatSum(Sum):
    cdef double divisor
    cdef bint watches_integers

    cdef int prepare(self, Term* term, Py_ssize_t length, Buffer* buffer) noexcept nogil:
        cdef int64_t exact = (<int64_t>1 << 53) - 1
        cdef bint coarse = (
            self.watches_integers
            and is_integer(term.kind)
            and term.weight != 0
            and not all_within(Span(-exact, exact), term.kind, term.data, length)
        )
        if term.kind == INT128:
            widen_totals(<double*>buffer, <const int128_t*>term.data, length, self.kind)
            term.data, term.kind = buffer.bytes, self.kind
        elif self.kind == COMPLEX128 and not is_complex(term.kind):
            term.data = converted(COMPLEX128, term.kind, term.data, length, buffer)
            term.kind = COMPLEX128
        return TOO_COARSE if coarse else 0

    cdef void add_parts(
        self, const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, Sink total
    ) noexcept nogil:
        cdef Term parts[GROUP]
        cdef int term
        if self.kind == FLOAT64:
            add_reals(terms, count, length, divisor, kind, total)
            return
        for term in range(count):
            parts[term] = Term(terms[term].data, terms[term].weight, part_of(terms[term].kind))
        add_reals(parts, count, 2 * length, divisor, part_of(kind), total)

    cdef int add_group(
        self, const Term* terms, int count, Py_ssize_t length, Sink total
    ) noexcept nogil:
        self.add_parts(terms, count, length, 1, self.kind, total)
        return 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        cdef Py_ssize_t length = run_length(tile)
        cdef Kind result = kind_at(self, OUT)
        cdef Kind kind = FLOAT64 if is_integer(result) else result
        cdef Sink total = sink_for(self, tile, kind, buffer)
        cdef int status = 0
        self.add_parts(terms, count, length, self.divisor, kind, total)
        if is_integer(result):
            kind = INT64
            status = round_to_integers(<double*>total.data, length)
            status = status or overflow_into(result, kind, total.data, length)
        if not status & self.fatal:
            put(self, tile, kind, total.data)
        return status


def add_floats(
    cnp.ndarray out not None,
    list inputs not None,
    list weights,
    double divisor,
    int fatal,
    int mode,
):
    """Write the inputs' weighted sum in float64, over `divisor`. Return the status."""
    cdef FloatSum walk = FloatSum.__new__(FloatSum)
    cdef Py_ssize_t index
    walk.plan(out, inputs)
    walk.set_mode(fatal, mode)
    for index in range(len(inputs)):
        walk.table.operands[index + 1].weight = 1.0 if weights is None else <double>weights[index]
    walk.kind = COMPLEX128 if is_complex(kind_at(walk, OUT)) else FLOAT64
    walk.divisor = divisor
    walk.watches_integers = mode & WATCH
    return walk.add_up(
        0.004 * size_of(walk.kind), is_integer(kind_at(walk, OUT)) or walk.widest > 8 or walk.kind != FLOAT64
    )


cdef inline bint add_in_lanes(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, bint is_signed
) noexcept nogil:
    """Add modulo 2**bits, and return whether any partial sum wrapped around."""
    cdef int vectors = min(4, BLOCK * size // VECTOR_BYTES), term, v
    cdef Py_ssize_t block, at, width = vectors * VECTOR_BYTES
    cdef Words totals[4]
    cdef Words a, b, wrapped = repeat(0)
    for block in range(blocks_in(length * size, width)):
        at = block_start(block, length * size, width)
        read_ahead(terms[0].data + at, width)
        for v in range(vectors):
            totals[v] = bits(load(terms[0].data + at + v * VECTOR_BYTES))
        for term in range(1, count):
            read_ahead(terms[term].data + at, width)
            for v in range(vectors):
                a, b = totals[v], bits(load(terms[term].data + at + v * VECTOR_BYTES))
                totals[v] = lanes_sum(a, b, size)
                # The top bit of each of these tells an overflow.
                if is_signed:
                    wrapped |= (a ^ totals[v]) & (b ^ totals[v])
                else:
                    wrapped |= (a & b) | ((a | b) & ~totals[v])
        for v in range(vectors):
            emit(sink.data + at + v * VECTOR_BYTES, totals[v], sink.streams)
    wrapped &= in_each_lane(<uint64_t>1 << (8 * size - 1), size)
    return any_lane(~lanes_equal(wrapped, repeat(0), 8))


cdef inline bint add_of_size(
    Sink sink, const Term* terms, int count, Py_ssize_t length, int size, Kind kind
) noexcept nogil:
    if is_signed(kind):
        return add_in_lanes(sink, terms, count, length, size, True)
    return add_in_lanes(sink, terms, count, length, size, False)


cdef void add_widest(int128_t* target, const Term* terms, int count, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t i
    cdef int term
    memcpy(target, terms[0].data, length * sizeof(int128_t))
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
        cdef Sink total = sink_for(self, tile, self.kind, buffer)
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
        converts |= kind_at(walk, index) != walk.kind
    return walk.add_up(0.5 * (walk.kind == INT128), converts)
