# Ranges. Each element is computed from its index, so nothing accumulates.

cdef inline void count_from(modular* target, modular first, modular step, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        target[i] = first + <modular>i * step


cdef inline void count_run(
    Sink sink, modular first, modular step, Py_ssize_t count
) noexcept nogil:
    cdef int size = sizeof(modular), lanes = VECTOR_BYTES // size
    cdef modular values[VECTOR_BYTES]
    cdef Py_ssize_t vector
    count_from(values, first, step, lanes)
    cdef Words current = bits(load(values)), stride = in_each_lane(lanes * <uint64_t>step, size)
    for vector in range(count // lanes):
        emit(sink.data + vector * VECTOR_BYTES, current, sink.streams)
        current = lanes_sum(current, stride, size)
    store(values, current)
    cdef Py_ssize_t rest = count * size & (VECTOR_BYTES - 1)
    memcpy(sink.data + count * size - rest, values, rest)


@cython.final
cdef class IntegerRange(Walk):
    cdef uint64_t start, step
    cdef Kind kind

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef Sink sink = sink_for(self, tile, self.kind, &buffer)
        cdef uint64_t first = self.start + tile.origin[0] * self.step
        cdef Py_ssize_t size = size_of(self.kind)
        if size == 1:
            count_run(sink, <uint8_t>first, <uint8_t>self.step, tile.size)
        elif size == 2:
            count_run(sink, <uint16_t>first, <uint16_t>self.step, tile.size)
        elif size == 4:
            count_run(sink, <uint32_t>first, <uint32_t>self.step, tile.size)
        else:
            count_run(sink, <uint64_t>first, <uint64_t>self.step, tile.size)
        pad(sink.data, tile.size, size)
        put(self, tile, self.kind, sink.data)
        return 0


cdef list NO_INPUTS = []


cdef Py_ssize_t range_capacity(Walk walk, Kind kind) noexcept:
    cdef Py_ssize_t capacity = capacity_for(max(walk.widest, size_of(kind)))
    return walk.lengthen(capacity, 0) if kind == kind_at(walk, OUT) else capacity


def fill_integer_range(cnp.ndarray out not None, start, step):
    """Write start + i * step modulo 2**bits; as int64 first if `out` is floating."""
    cdef IntegerRange walk = IntegerRange.__new__(IntegerRange)
    walk.plan(out, NO_INPUTS)
    walk.start = PyLong_AsUnsignedLongLongMask(start)
    walk.step = PyLong_AsUnsignedLongLongMask(step)
    walk.kind = kind_at(walk, OUT) if is_integer(kind_at(walk, OUT)) else INT64
    return walk.go(range_capacity(walk, walk.kind), 0)


cdef double[8] LANE_NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7]


cdef bint is_exact_in_float32(double start, double step, Py_ssize_t count) noexcept:
    """Whether each element and difference is a whole number of units, and at most 2**24."""
    cdef double reach = max(fabs(start), fabs(start + (count - 1) * step), fabs((count - 1) * step))
    if not two_to(-100) < reach < two_to(100):
        return False
    cdef double unit = two_to(ilogb(nextafter(reach, 0)) - 23)
    return start / unit == floor(start / unit) and step / unit == floor(step / unit)


cdef void count_in_float32(Sink sink, double first, double step, Py_ssize_t count) noexcept nogil:
    cdef float leading[2 * LANES]
    cdef Py_ssize_t block, at, v
    for at in range(2 * LANES):
        leading[at] = first + at * step
    cdef Floats lanes = load_like(no_floats(), leading)
    cdef Floats stride = like(lanes, 2 * LANES * step), value
    for block in range(blocks_in(count, BLOCK)):
        at = block_start(block, count, BLOCK)
        value = lanes + like(lanes, at * step)
        for v in range(BLOCK // (2 * LANES)):
            emit(sink.data + at * sizeof(float) + v * VECTOR_BYTES, value, sink.streams)
            value = value + stride


@cython.final
cdef class FloatRange(Walk):
    cdef double start, step
    cdef Kind kind
    cdef bint exact_in_float32

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef Doubles batch[VECTORS]
        cdef Kind kind = self.kind
        cdef Sink sink = sink_for(self, tile, kind, &buffer)
        cdef Py_ssize_t length = run_length(tile), block, at
        cdef Doubles first, last = splat(tile.origin[0] + tile.size - 1)
        cdef double start = self.start, step = self.step
        cdef int v
        if self.exact_in_float32 and tile.size >= BLOCK:
            count_in_float32(sink, start + tile.origin[0] * step, step, length)
            put(self, tile, kind, sink.data)
            return 0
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
            write_batch(kind, sink, at, batch)
        put(self, tile, kind, sink.data)
        return 0


def fill_float_range(cnp.ndarray out not None, double start, double step):
    """Write start + i * step, computed in float64. Return the status."""
    cdef FloatRange walk = FloatRange.__new__(FloatRange)
    walk.plan(out, NO_INPUTS)
    walk.start, walk.step = start, step
    if kind_at(walk, OUT) == FLOAT32 and walk.size > 4 * BLOCK:
        walk.exact_in_float32 = is_exact_in_float32(start, step, walk.size)
    walk.kind = FLOAT64 if is_complex(kind_at(walk, OUT)) else kind_at(walk, OUT)
    return walk.go(range_capacity(walk, walk.kind), 0.0 if walk.exact_in_float32 else 0.04)


def count_steps(double start, double stop, double step):
    """Split stop - start into a whole number of steps and a remainder, which is exact.

    Return the number, and the remainder as a rounded value and what the rounding lost.
    """
    cdef Pair span = exact_sum(splat(stop), splat(-start))
    cdef double steps = rint(first_lane(span.hi) / step)
    cdef Pair rest = exact_sum(splat(fma(-steps, step, first_lane(span.hi))), span.lo)
    return steps, first_lane(rest.hi), first_lane(rest.lo)
