# Weighted sums in float64, from left to right, rounded once.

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
cdef class FloatSum(Sum):
    cdef double divisor
    cdef bint watches_integers

    cdef int prepare(self, Term* term, Py_ssize_t length, Buffer* buffer) noexcept nogil:
        cdef Buffer products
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
            # Weighed while it is real, as in a stream that has yet to meet a complex operand.
            add_reals(term, 1, length, 1, FLOAT64, Sink(<char*>&products, False))
            convert_to_complex(COMPLEX128, <char*>buffer, FLOAT64, products.bytes, length)
            term[0] = Term(<char*>buffer, 1, COMPLEX128, 0)
        return TOO_COARSE if coarse else 0

    cdef void add_parts(
        self, const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, Sink total
    ) noexcept nogil:
        cdef Term parts[MOST_TERMS]
        cdef int term
        if count == 2 and divisor == 1 and part_of(kind) == FLOAT32:
            if terms[0].kind == terms[1].kind == kind and terms[0].weight == terms[1].weight == 1:
                add_float32_pair(total, terms, length * size_of(kind) // sizeof(float))
                return
        if self.kind == FLOAT64:
            add_reals(terms, count, length, divisor, kind, total)
            return
        for term in range(count):
            parts[term] = terms[term]
            parts[term].kind = part_of(terms[term].kind)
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
        cdef Sink total = one_pass_sink(self, tile, kind, buffer, delays_writes=True)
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
    walk.kind = COMPLEX128 if is_complex(kind_at(walk, OUT)) else FLOAT64
    walk.divisor = divisor
    walk.watches_integers = mode & WATCH
    cdef Kind last = kind_at(walk, walk.count - 1)
    cdef bint is_mixed = False  # so that `add_reals` needs its buffer
    for index in range(1, walk.count):
        walk.table.operands[index].weight = 1.0 if weights is None else <double>weights[index - 1]
        if index > 1 or kind_at(walk, 1) != walk.kind or walk.table.operands[1].weight != 1:
            is_mixed |= kind_at(walk, index) != last
    cdef bint converts = is_mixed or last == INT128 or is_complex(last) != is_complex(walk.kind)
    walk.prepares = converts or walk.watches_integers
    return walk.add_up(0.005 * size_of(walk.kind), converts or is_integer(kind_at(walk, OUT)))
