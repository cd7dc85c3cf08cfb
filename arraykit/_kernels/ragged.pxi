# Many integer ranges, joined.

cdef enum:
    MILESTONE = 32  # ranges; only every so many have their place in the result recorded
    OVERRUN = 4 * VECTOR_BYTES


@cython.final
cdef class RaggedRange(Walk):
    cdef const int64_t[:] counts
    cdef const uint64_t[:] starts
    cdef const int64_t[::1] milestones
    cdef uint64_t step
    cdef Kind kind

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
    cdef int width = OVERRUN // sizeof(modular)
    cdef Py_ssize_t milestone = piece_at(&walk.milestones[0], walk.milestones.shape[0], origin)
    cdef Py_ssize_t end = walk.milestones[milestone] - origin, piece, first, at
    cdef Py_ssize_t start_mask = -1 if walk.starts.shape[0] > 1 else 0
    cdef modular step = <modular>walk.step
    cdef modular value
    for piece in range(milestone * MILESTONE, walk.counts.shape[0]):
        first, end = end, end + walk.counts[piece]
        if end <= 0:
            continue
        at = max(first, 0)
        value = <modular>walk.starts[piece & start_mask] + <modular>(at - first) * step
        while at + width <= length:
            count_from(run + at, value, step, width)
            at, value = at + width, value + width * step
            if at >= end:
                break
        else:
            count_from(run + at, value, step, length - at)
        if end >= length:
            break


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


def measure_ragged_range(
    const int64_t[:] counts not None,
    const uint64_t[:] starts not None,
    bint signed_starts,
    int64_t step,
):
    """Return the milestones, the total count, and the least and greatest of 0 and the elements.

    A single start serves all ranges. Return None if a count is negative or the total passes int64.
    """
    cdef cnp.npy_intp size = blocks_in(counts.shape[0], MILESTONE)
    cdef cnp.ndarray milestones = cnp.PyArray_SimpleNew(1, &size, cnp.NPY_INT64)
    cdef Span span = Span(0, 0)
    cdef uint128_t total = 0
    cdef uint64_t longest = 0
    cdef Py_ssize_t milestone, first, piece
    with nogil:
        for milestone in range(size):
            (<int64_t*>milestones.data)[milestone] = <int64_t>total
            first = milestone * MILESTONE
            for piece in range(first, min(first + MILESTONE, counts.shape[0])):
                total += <uint64_t>counts[piece]
                longest = max(longest, <uint64_t>counts[piece])
        if starts.shape[0] == 1:
            include_range(&span, starts[0], signed_starts, longest, step)
        else:
            for piece in range(counts.shape[0]):
                include_range(&span, starts[piece], signed_starts, counts[piece], step)
    return None if total > INT64_MAX else (milestones, total, span.lowest, span.highest)


def fill_ragged_range(
    cnp.ndarray out not None,
    const int64_t[:] counts not None,
    const uint64_t[:] starts not None,
    const int64_t[::1] milestones not None,
    uint64_t step,
    bint signed_values,
):
    """Write starts[j] + i * step for each i below counts[j]. Return the status."""
    cdef RaggedRange walk = RaggedRange.__new__(RaggedRange)
    walk.plan(out, NO_INPUTS)
    walk.counts, walk.starts, walk.milestones, walk.step = counts, starts, milestones, step
    walk.kind = INT64 if signed_values else UINT64
    if is_integer(kind_at(walk, OUT)) and walk.widest <= 4:
        walk.kind = kind_at(walk, OUT) if walk.widest == 4 else INT32
    return walk.go(range_capacity(walk, walk.kind), 3.0 * counts.shape[0] / max(walk.size, 1))
