# Many integer ranges, joined.

@cython.final
cdef class RaggedRange(Walk):
    cdef const int64_t[::1] boundaries
    cdef const uint64_t[:] starts
    cdef uint64_t step
    cdef Kind kind

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        if size_of(self.kind) == 4:
            fill_pieces(self, <uint32_t*>&buffer, tile.origin[0], tile.size)
        else:
            fill_pieces(self, <uint64_t*>&buffer, tile.origin[0], tile.size)
        pad(buffer.bytes, tile.size, size_of(self.kind))
        put(self, tile, self.kind, buffer.bytes)
        return 0


cdef enum:
    OVERRUN = 4 * VECTOR_BYTES


cdef void fill_pieces(
    RaggedRange walk, modular* run, Py_ssize_t origin, Py_ssize_t count
) noexcept nogil:
    """Each piece overruns into the next: a fixed number of stores is a branch well guessed."""
    cdef int width = OVERRUN // sizeof(modular)
    cdef Py_ssize_t piece = piece_at(&walk.boundaries[0], walk.boundaries.shape[0] - 1, origin)
    cdef Py_ssize_t at = 0, end
    cdef modular step = <modular>walk.step
    cdef modular value
    while at < count:
        end = min(walk.boundaries[piece + 1] - origin, count)
        value = <modular>walk.starts[piece if walk.starts.shape[0] > 1 else 0]
        value += <modular>(origin + at - walk.boundaries[piece]) * step
        while True:
            count_from(run + at, value, step, width)
            at += width
            if at >= end:
                break
            value += width * step
        at = end
        piece += 1


def measure_ragged_range(
    const int64_t[:] counts not None,
    const uint64_t[:] starts not None,
    bint signed_starts,
    int64_t step,
    int64_t[::1] boundaries not None,
):
    """Write the running sums of the counts, and return the least and greatest of 0 and
    the elements. A single start serves all ranges.

    Return None if a count is negative or the total passes int64.
    """
    cdef int128_t first, last, total = 0, lowest = 0, highest = 0
    cdef int64_t count, signs = 0
    cdef uint64_t start
    cdef Py_ssize_t piece
    with nogil:
        boundaries[0] = 0
        for piece in range(counts.shape[0]):
            count = counts[piece]
            signs |= count
            total += count
            boundaries[piece + 1] = <int64_t>total
            start = starts[piece if starts.shape[0] > 1 else 0]
            first = <int128_t><int64_t>start if signed_starts else <int128_t>start
            last = first + <int128_t>(count - 1) * step
            if step < 0:
                first, last = last, first
            if first < lowest and count:
                lowest = first
            if last > highest and count:
                highest = last
    return None if signs < 0 or total > INT64_MAX else (lowest, highest)


def fill_ragged_range(
    cnp.ndarray out not None,
    const int64_t[::1] boundaries not None,
    const uint64_t[:] starts not None,
    uint64_t step,
    bint signed_values,
):
    """Write starts[j] + i * step from each boundary j on. Return the status."""
    cdef RaggedRange walk = RaggedRange.__new__(RaggedRange)
    walk.plan(out, NO_INPUTS)
    walk.boundaries, walk.starts, walk.step = boundaries, starts, step
    walk.kind = INT64 if signed_values else UINT64
    if is_integer(kind_at(walk, OUT)) and walk.widest <= 4:
        walk.kind = kind_at(walk, OUT) if walk.widest == 4 else INT32
    return walk.go(
        (sizeof(Buffer) - OVERRUN) // max(walk.widest, size_of(walk.kind)),
        3.0 * boundaries.shape[0] / max(walk.size, 1),
    )
