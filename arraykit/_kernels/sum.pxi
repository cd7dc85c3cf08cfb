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

    cdef int add_up(self, double cost_of_term) except -1:
        cdef Py_ssize_t capacity = capacity_for(max(self.widest, size_of(self.kind)))
        capacity = min(capacity, max(LONGEST_TILE // self.count, <Py_ssize_t>BLOCK))
        return self.go(capacity, cost_of_term * self.count)

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer gathered[GATHER_BUFFERS + 1]
        cdef Buffer totals[2]
        cdef Term terms[GROUP + 1]
        cdef Py_ssize_t index, length = run_length(tile)
        cdef int count = 0, used = 0, turn = 0, status = 0
        cdef const char* fetched
        for index in range(1, self.count):
            if count > GROUP or used >= GATHER_BUFFERS:
                status |= self.add_group(terms, count, length, totals[turn].bytes)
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
        self, const Term* terms, int count, Py_ssize_t length, char* total
    ) noexcept nogil:
        return 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        """Add the last group, and put the result."""
        return 0


cdef void add_reals(
    const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, char* target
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
        write_batch(kind, target, at, totals)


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
        if self.kind == COMPLEX128:
            if not is_complex(term.kind):
                term.data = converted(COMPLEX128, term.kind, term.data, length, buffer)
                term.kind = COMPLEX128
        elif self.watches_integers and is_integer(term.kind) and term.weight != 0:
            if not all_within(Span(-exact, exact), term.kind, term.data, length):
                return TOO_COARSE
        return 0

    cdef void add_parts(
        self, const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, char* total
    ) noexcept nogil:
        cdef Term parts[GROUP + 1]
        cdef int term
        if self.kind == FLOAT64:
            add_reals(terms, count, length, divisor, kind, total)
            return
        for term in range(count):
            parts[term] = Term(terms[term].data, terms[term].weight, part_of(terms[term].kind))
        add_reals(parts, count, 2 * length, divisor, part_of(kind), total)

    cdef int add_group(
        self, const Term* terms, int count, Py_ssize_t length, char* total
    ) noexcept nogil:
        self.add_parts(terms, count, length, 1, self.kind, total)
        return 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        cdef Py_ssize_t length = run_length(tile)
        cdef Kind result = kind_at(self, OUT)
        cdef Kind kind = FLOAT64 if is_integer(result) else result
        cdef char* total = destination(self, tile, kind, buffer)
        cdef int status = 0
        self.add_parts(terms, count, length, self.divisor, kind, total)
        if is_integer(result):
            kind = INT64
            status = round_to_integers(<double*>total, length)
            status = status or overflow_into(result, kind, total, length)
        if not status & self.fatal:
            put(self, tile, kind, total)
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
        walk.table.operands[index + 1].weight = 1 if weights is None else weights[index]
    walk.kind = COMPLEX128 if is_complex(kind_at(walk, OUT)) else FLOAT64
    walk.divisor = divisor
    walk.watches_integers = mode & WATCH
    return walk.add_up(0.004 * size_of(walk.kind))


cdef inline bint add_integers_as(
    modular* target, const Term* terms, int count, Py_ssize_t length, bint is_signed
) noexcept nogil:
    """Add modulo 2**bits, and return whether any partial sum wrapped around."""
    cdef modular totals[BLOCK]
    cdef modular wrapped[BLOCK]
    cdef modular a, b, total, any_wrapped = 0
    cdef const modular* values
    cdef Py_ssize_t block, at
    cdef int term, i
    for i in range(BLOCK):
        wrapped[i] = 0
    for block in range(blocks_in(length, BLOCK)):
        at = block_start(block, length, BLOCK)
        values = <const modular*>terms[0].data + at
        for i in range(BLOCK):
            totals[i] = values[i]
        for term in range(1, count):
            values = <const modular*>terms[term].data + at
            for i in range(BLOCK):
                a, b = totals[i], values[i]
                total = totals[i] = a + b
                # The top bit of each of these tells an overflow.
                wrapped[i] |= (a ^ total) & (b ^ total) if is_signed else (a & b) | ((a | b) & ~total)
        for i in range(BLOCK):
            target[at + i] = totals[i]
    for i in range(BLOCK):
        any_wrapped |= wrapped[i]
    return any_wrapped >> (8 * sizeof(modular) - 1)


cdef bint add_integers_of(
    modular* target, const Term* terms, int count, Py_ssize_t length, Kind kind
) noexcept nogil:
    if is_signed(kind):
        return add_integers_as(target, terms, count, length, True)
    return add_integers_as(target, terms, count, length, False)


@cython.final
@cython.no_gc
cdef class IntegerSum(Sum):
    cdef int prepare(self, Term* term, Py_ssize_t length, Buffer* buffer) noexcept nogil:
        cdef int status = overflow_into(self.kind, term.kind, term.data, length)
        if size_of(term.kind) != size_of(self.kind):
            term.data = converted(self.kind, term.kind, term.data, length, buffer)
        return status

    cdef int add_group(
        self, const Term* terms, int count, Py_ssize_t length, char* total
    ) noexcept nogil:
        cdef Py_ssize_t size = size_of(self.kind)
        cdef bint wrapped
        if size == 1:
            wrapped = add_integers_of(<uint8_t*>total, terms, count, length, self.kind)
        elif size == 2:
            wrapped = add_integers_of(<uint16_t*>total, terms, count, length, self.kind)
        elif size == 4:
            wrapped = add_integers_of(<uint32_t*>total, terms, count, length, self.kind)
        elif size == 8:
            wrapped = add_integers_of(<uint64_t*>total, terms, count, length, self.kind)
        else:
            wrapped = add_integers_as(<uint128_t*>total, terms, count, length, True)
        return INTEGER_OVERFLOW if wrapped else 0

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        cdef Py_ssize_t length = run_length(tile)
        cdef char* total = destination(self, tile, self.kind, buffer)
        cdef int status = self.add_group(terms, count, length, total)
        status |= overflow_into(kind_at(self, OUT), self.kind, total, length)
        put(self, tile, self.kind, total)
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
    return walk.add_up(0.5 if walk.kind == INT128 else 0)
