# Many integer ranges, joined.

cdef enum:
    MILESTONE = 32  # ranges; only every so many have their place in the result recorded
    LONGEST_OVERRUN = 512  # bytes


@cython.final
cdef class RaggedRange(Walk):
    cdef const int64_t[::1] counts
    cdef const uint64_t[::1] starts
    cdef const int64_t[::1] milestones
    cdef uint64_t step
    cdef Kind kind
    cdef int vectors  # that are written at a time; enough for most pieces

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef char* run = destination(self, tile, self.kind, &buffer)
        if size_of(self.kind) == 4:
            fill_pieces(self, <uint32_t*>run, tile.origin[0], tile.size)
        else:
            fill_pieces(self, <uint64_t*>run, tile.origin[0], tile.size)
        pad(run, tile.size, size_of(self.kind))
        put(self, tile, self.kind, run)
        return 0


cdef void fill_pieces(
    RaggedRange walk, modular* run, Py_ssize_t origin, Py_ssize_t length
) noexcept nogil:
    """Each piece overruns into the next: a fixed number of stores is a branch well guessed."""
    cdef int size = sizeof(modular), lanes = VECTOR_BYTES // size, width = walk.vectors * lanes, v
    cdef Py_ssize_t milestone = piece_at(&walk.milestones[0], walk.milestones.shape[0], origin)
    cdef Py_ssize_t end = walk.milestones[milestone] - origin, piece, first, at
    cdef Py_ssize_t start_mask = -1 if walk.starts.shape[0] > 1 else 0
    cdef const int64_t* counts = &walk.counts[0]
    cdef const uint64_t* starts = &walk.starts[0]
    cdef uint64_t step = walk.step, value
    cdef modular offsets[VECTOR_BYTES]
    count_from(offsets, 0, <modular>step, lanes)
    cdef Words ramp = bits(load(offsets)), stride = in_each_lane(lanes * step, size), values
    for piece in range(milestone * MILESTONE, walk.counts.shape[0]):
        first, end = end, end + counts[piece]
        if end <= 0:
            continue
        if width == lanes and counts[piece] <= lanes and 0 <= first < length - lanes:
            value = starts[piece & start_mask]
            store(run + first, lanes_sum(ramp, in_each_lane(value, size), size))
            continue
        at = max(first, 0)
        value = starts[piece & start_mask] + (at - first) * step
        values = lanes_sum(ramp, in_each_lane(value, size), size)
        while at + width <= length:
            for v in range(LONGEST_OVERRUN // VECTOR_BYTES):
                store(run + at + v * lanes, values)
                values = lanes_sum(values, stride, size)
                if (v + 1) * lanes == width:
                    break
            at += width
            if at >= end:
                break
        else:
            value = starts[piece & start_mask] + (at - first) * step
            count_from(run + at, <modular>value, <modular>step, min(end, length) - at)
        if end >= length:
            break


cdef Span span_of_modest_ranges(
    const int64_t* starts, const int64_t* counts, Py_ssize_t pieces, int64_t step
) noexcept nogil:
    """The extremes of 0 and of elements that are known to fit int64."""
    cdef int64_t lowest = 0, highest = 0, first, last, has_elements
    cdef Py_ssize_t piece
    for piece in range(pieces):
        has_elements = -(<int64_t>(counts[piece] != 0))
        first = starts[piece] & has_elements
        last = (starts[piece] + (counts[piece] - 1) * step) & has_elements
        lowest, highest = min(lowest, min(first, last)), max(highest, max(first, last))
    return Span(lowest, highest)


cdef inline void include_range(
    Span* span, uint64_t start, bint is_signed, int64_t count, int64_t step
) noexcept nogil:
    cdef int128_t first = <int128_t><int64_t>start if is_signed else <int128_t>start
    cdef int128_t last = first + <int128_t>(count - 1) * step
    if step < 0:
        first, last = last, first
    if first < span.lowest and count:
        span.lowest = first
    if last > span.highest and count:
        span.highest = last


cdef bint are_modest(
    const uint64_t* starts, Py_ssize_t pieces, bint is_signed, uint64_t longest, int64_t step
) noexcept nogil:
    cdef int128_t limit = <int128_t>1 << 61, reach = <int128_t>longest * step
    return -limit < reach < limit and all_within(
        Span(-limit, limit), INT64 if is_signed else UINT64, <const char*>starts, pieces
    )


def measure_ragged_range(
    const int64_t[::1] counts not None,
    const uint64_t[::1] starts not None,
    bint signed_starts,
    int64_t step,
):
    """Return the milestones, the total and longest count, and the extremes of 0 and the elements.

    A single start serves all ranges. Return None if a count is negative or no array is so long.
    """
    cdef cnp.npy_intp size = blocks_in(counts.shape[0], MILESTONE)
    cdef cnp.ndarray milestones = cnp.PyArray_SimpleNew(1, &size, cnp.NPY_INT64)
    cdef Span span = Span(0, 0)
    cdef uint128_t total = 0
    cdef uint64_t longest = 0, part
    cdef Py_ssize_t pieces = counts.shape[0], milestone, first, piece
    with nogil:
        for milestone in range(size):
            (<int64_t*>milestones.data)[milestone] = <int64_t>total
            first, part = milestone * MILESTONE, 0
            for piece in range(first, min(first + MILESTONE, pieces)):
                part += <uint64_t>counts[piece]
                longest = max(longest, <uint64_t>counts[piece])
            total += part
        if starts.shape[0] == 1:
            include_range(&span, starts[0], signed_starts, longest, step)
        elif pieces and are_modest(&starts[0], pieces, signed_starts, longest, step):
            span = span_of_modest_ranges(<const int64_t*>&starts[0], &counts[0], pieces, step)
        else:
            for piece in range(pieces):
                include_range(&span, starts[piece], signed_starts, counts[piece], step)
    if longest > UINT64_MAX // MILESTONE or total > INT64_MAX:
        return None
    return milestones, total, longest, span.lowest, span.highest


def fill_ragged_range(
    cnp.ndarray out not None,
    const int64_t[::1] counts not None,
    const uint64_t[::1] starts not None,
    const int64_t[::1] milestones not None,
    Py_ssize_t longest,
    uint64_t step,
    bint signed_values,
):
    """Write starts[j] + i * step for each i below counts[j]. Return the status."""
    cdef RaggedRange walk = RaggedRange.__new__(RaggedRange)
    walk.plan(out, NO_INPUTS)
    walk.counts, walk.starts, walk.milestones, walk.step = counts, starts, milestones, step
    walk.kind = INT64 if signed_values else UINT64
    if is_integer(kind_at(walk, OUT)):
        walk.kind = kind_at(walk, OUT) if walk.widest >= 4 else INT32
    cdef Py_ssize_t usual = min(longest, 3 * (walk.size // max(counts.shape[0], 1)) + 1)
    cdef Py_ssize_t size = min(usual, <Py_ssize_t>LONGEST_OVERRUN // size_of(walk.kind))
    walk.vectors = blocks_in(size * size_of(walk.kind), VECTOR_BYTES)
    return walk.go(range_capacity(walk, walk.kind), 2.0 * counts.shape[0] / max(walk.size, 1))
