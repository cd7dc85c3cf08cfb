# Integer sums: modulo 2**bits, with a report of whether that made a difference.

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
