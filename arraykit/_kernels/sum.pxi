# Sums. Operands are read side by side in groups; each group starts from the total so far.

cdef enum:
    GATHER_BUFFERS = 4
    LONGEST_TILE = 1 << 24  # elements times operands, so that Ctrl-C is heard
    WORTH_SHARING = 1 << 18  # likewise; from here on even a short result is cut up for the team
    MOST_NARROW = 1 << 15  # 16-bit operands whose sum is sure to fit int32


cdef inline void add_narrow_of(
    Kind kind, char* target, const Term* terms, int count, Py_ssize_t length
) noexcept nogil:
    cdef Words totals[4]
    cdef const char* source
    cdef bint resumes = terms[0].kind == INT32
    cdef Py_ssize_t block, at, size = size_of(kind)
    cdef int lanes = 2 * LANES, term, v
    cdef Words last[4]  # of the total so far, before the block that overlaps them changes them
    for v in range(4 if resumes else 0):
        last[v] = bits(load(terms[0].data + 4 * (length - (4 - v) * lanes)))
    for block in range(blocks_in(length, 4 * lanes)):
        at = block_start(block, length, 4 * lanes)
        source = <const char*>last if at == length - 4 * lanes else terms[0].data + 4 * at
        for v in range(4):
            totals[v] = bits(load(source + v * VECTOR_BYTES)) if resumes else repeat(0)
        for term in range(MOST_TERMS):
            if resumes + term == count:
                break
            source = terms[resumes + term].data + at * size
            read_ahead(source, 4 * lanes * size)
            for v in range(4):
                totals[v] = lanes_sum(
                    totals[v], load_as_int32(source + v * lanes * size, size, is_signed(kind)), 4
                )
        for v in range(4):
            store(target + 4 * (at + v * lanes), totals[v])


cdef void add_narrow(char* target, const Term* terms, int count, Py_ssize_t length) noexcept nogil:
    """Add 8-bit or 16-bit terms of one kind in int32. The first may be the total so far."""
    cdef Kind kind = terms[count - 1].kind
    if kind == INT8:
        add_narrow_of(INT8, target, terms, count, length)
    elif kind == INT16:
        add_narrow_of(INT16, target, terms, count, length)
    elif kind == UINT16:
        add_narrow_of(UINT16, target, terms, count, length)
    else:
        add_narrow_of(UINT8, target, terms, count, length)


cdef class Sum(Walk):
    cdef Kind kind  # of the running total
    cdef bint adds_narrow  # the inputs are first added up in int32, which is exact
    cdef bint prepares  # some input may need `prepare`
    cdef int lead

    cdef bint has_narrow_inputs(self) noexcept:
        cdef Kind kind = kind_at(self, 1)
        cdef Py_ssize_t index
        if not 2 < self.count <= MOST_NARROW:
            return False
        if not (kind <= UINT16 and size_of(kind) < size_of(self.kind)):
            return False
        for index in range(1, self.count):
            if kind_at(self, index) != kind or self.table.operands[index].weight != 1:
                return False
        return True

    cdef int best_lead(self) noexcept:
        """How far ahead to ask for each operand's data, by a rule fitted to measurements.

        The more streams, the more the processor's own prefetcher does. It is too late for main
        memory where elements are narrow or groups take short turns.
        """
        cdef int streams = min(max(self.count - 1, 2), <Py_ssize_t>GROUP)
        if self.in_place and self.count == 3:  # the total's own lines come unasked
            return 4 * READ_AHEAD
        if self.table.operands[self.count - 1].itemsize < 4:
            return READ_AHEAD
        if self.count > MOST_TERMS and not self.unbuffered and self.exceeds_cache():
            return READ_AHEAD
        return 8 * READ_AHEAD // (streams * streams)

    cdef int add_up(self, double cost_of_term, bint needs_buffers) except -1:
        self.adds_narrow = self.has_narrow_inputs()
        cdef Py_ssize_t capacity = capacity_for(
            max(self.widest, size_of(self.kind), 4 * self.adds_narrow)
        )
        if not needs_buffers:
            capacity = self.lengthen(capacity, self.count - 1)
        capacity = min(capacity, max(LONGEST_TILE // self.count, <Py_ssize_t>BLOCK))
        if self.count > MOST_TERMS and self.size * self.count > WORTH_SHARING:
            capacity = min(capacity, max(self.size // most_threads(), 3 * BLOCK) + BLOCK)
        self.lead = self.best_lead()
        return self.go(capacity, cost_of_term * self.count)

    cdef int visit(self, const Tile* tile) noexcept nogil:
        # The last two hold the total and the result. A long tile's total takes them all, for then
        # nothing is gathered or converted, and the result is written where it lies.
        cdef Buffer buffers[LONG_TILE]
        cdef bint is_long = self.unbuffered and tile.size >= BLOCK
        cdef Buffer* total = &buffers[0 if is_long else LONG_TILE - 2]
        cdef Term terms[MOST_TERMS]
        cdef Py_ssize_t index, length = run_length(tile)
        cdef int count = 0, used = 0, status = 0
        cdef bint has_total = False  # the first term is the sum of the groups before
        cdef const char* fetched
        cdef const Operand* operand
        for index in range(1, self.count):
            if count == GROUP + has_total or used >= GATHER_BUFFERS:
                status |= self.fold(terms, count, length, total)
                count, used, has_total = 1, 0, True
            fetched = fetch(self, index, tile, &buffers[used])
            used += fetched == buffers[used].bytes
            operand = &self.table.operands[index]
            terms[count] = Term(fetched, operand.weight, operand.kind, self.lead)
            if self.prepares and not self.adds_narrow:
                status |= self.prepare(&terms[count], length, &buffers[used])
                used += terms[count].data != fetched
            count += 1
        if self.adds_narrow:
            self.fold(terms, count, length, total)
            status = self.prepare(terms, length, buffers)
            count = 1
        return status | self.finish(terms, count, tile, &buffers[LONG_TILE - 1])

    cdef int fold(self, Term* terms, int count, Py_ssize_t length, Buffer* total) noexcept nogil:
        """Replace a group by its sum, as the first term."""
        cdef int status = 0
        if self.adds_narrow:
            add_narrow(<char*>total, terms, count, length)
        else:
            status = self.add_group(terms, count, length, Sink(<char*>total, False))
        terms[0] = Term(<char*>total, 1, INT32 if self.adds_narrow else self.kind, 0)
        return status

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
