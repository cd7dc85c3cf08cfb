# Ranges. Each element is computed from its index, so nothing accumulates.

cdef inline void count_from(modular* target, modular first, modular step, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        target[i] = first + <modular>i * step


cdef void count_run(
    modular* target, uint64_t first, uint64_t step, Py_ssize_t count
) noexcept nogil:
    cdef modular value = <modular>first
    cdef Py_ssize_t i
    for i in range(count):
        target[i] = value
        value += <modular>step


@cython.final
@cython.no_gc
cdef class IntegerRange(Walk):
    cdef uint64_t start, step
    cdef Kind kind

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef char* run = destination(self, tile, self.kind, &buffer)
        cdef uint64_t first = self.start + tile.origin[0] * self.step
        cdef Py_ssize_t size = size_of(self.kind), length = run_length(tile)
        if size == 1:
            count_run(<uint8_t*>run, first, self.step, length)
        elif size == 2:
            count_run(<uint16_t*>run, first, self.step, length)
        elif size == 4:
            count_run(<uint32_t*>run, first, self.step, length)
        else:
            count_run(<uint64_t*>run, first, self.step, length)
        pad(run, tile.size, size)
        put(self, tile, self.kind, run)
        return 0


cdef list NO_INPUTS = []


def fill_integer_range(cnp.ndarray out not None, start, step):
    """Write start + i * step modulo 2**bits; as int64 first if `out` is floating."""
    cdef IntegerRange walk = IntegerRange.__new__(IntegerRange)
    walk.plan(out, NO_INPUTS)
    walk.start = PyLong_AsUnsignedLongLongMask(start)
    walk.step = PyLong_AsUnsignedLongLongMask(step)
    walk.kind = kind_at(walk, OUT) if is_integer(kind_at(walk, OUT)) else INT64
    return walk.go(capacity_for(max(walk.widest, size_of(walk.kind))), 0)


cdef double[8] LANE_NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7]


@cython.final
@cython.no_gc
cdef class FloatRange(Walk):
    cdef double start, step

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef Doubles batch[VECTORS]
        cdef Kind kind = FLOAT64 if is_complex(kind_at(self, OUT)) else kind_at(self, OUT)
        cdef char* run = destination(self, tile, kind, &buffer)
        cdef Py_ssize_t length = run_length(tile), block, at
        cdef Doubles first, last = splat(tile.origin[0] + tile.size - 1)
        cdef double start = self.start, step = self.step
        cdef int v
        for block in range(blocks_in(length, BATCH)):
            at = block_start(block, length, BATCH)
            first = load(LANE_NUMBERS) + <double>(tile.origin[0] + at)
            for v in range(VECTORS):
                batch[v] = first + <double>(v * LANES)
            if tile.size < BLOCK:
                for v in range(VECTORS):
                    batch[v] = smaller(last, batch[v])
            for v in range(VECTORS):
                batch[v] = start + batch[v] * step
            write_batch(kind, run, at, batch)
        put(self, tile, kind, run)
        return 0


def fill_float_range(cnp.ndarray out not None, double start, double step):
    """Write start + i * step, computed in float64. Return the status."""
    cdef FloatRange walk = FloatRange.__new__(FloatRange)
    walk.plan(out, NO_INPUTS)
    walk.start, walk.step = start, step
    return walk.go(capacity_for(max(walk.widest, 8)), 0.04)


def count_steps(double start, double stop, double step):
    """Split stop - start into a whole number of steps and a remainder, which is exact.

    Return the number, and the remainder as a rounded value and what the rounding lost.
    """
    cdef Pair span = exact_sum(splat(stop), splat(-start))
    cdef double steps = rint(first_lane(span.hi) / step)
    cdef Pair rest = exact_sum(splat(fma(-steps, step, first_lane(span.hi))), span.lo)
    return steps, first_lane(rest.hi), first_lane(rest.lo)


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
