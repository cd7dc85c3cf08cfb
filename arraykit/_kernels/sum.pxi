# Sums. Operands are read side by side in groups; each group starts from the total so far.

cdef enum:
    GROUP = 8  # more streams than this defeat the prefetcher
    GATHER_BUFFERS = 4
    LONGEST_TILE = 1 << 24  # elements times operands, so that Ctrl-C is heard


cdef struct Term:
    const char* data
    double weight
    Kind kind
    bint unweighted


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
        cdef double weight
        for index in range(1, self.count):
            if count == GROUP or used >= GATHER_BUFFERS:
                status |= self.add_group(terms, count, length, Sink(<char*>&totals[turn], False))
                terms[0] = Term(<char*>&totals[turn], 1, self.kind, True)
                count, used, turn = 1, 0, 1 - turn
            fetched = fetch(self, index, tile, &gathered[used])
            used += fetched == gathered[used].bytes
            weight = self.table.operands[index].weight
            terms[count] = Term(fetched, weight, kind_at(self, index), weight == 1)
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

    cdef inline Sink last_sink(self, const Tile* tile, Kind kind, Buffer* buffer) noexcept nogil:
        """In place is safe for whole blocks: each is read before it is written, and only once."""
        cdef const Operand* out = &self.table.operands[OUT]
        if self.in_place and not self.dry and out.direct and out.kind == kind != INT128:
            if tile.size % BLOCK == 0:
                return Sink(box_of(self, OUT, tile.origin).data, False)
        return sink_for(self, tile, kind, buffer)

    cdef int finish(
        self, const Term* terms, int count, const Tile* tile, Buffer* buffer
    ) noexcept nogil:
        """Add the last group, and put the result."""
        return 0
