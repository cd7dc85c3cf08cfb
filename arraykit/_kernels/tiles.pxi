# Reading and writing a tile of an operand as one contiguous, native run of elements.
#
# Data that is such a run already is used where it lies; the rest goes through a buffer. A tile
# shorter than BLOCK is padded with copies of its first element, which raise no events of their
# own. Unless it asks for that, a kernel never writes to one of its inputs, so it may redo
# an element.

cdef inline Py_ssize_t run_length(const Tile* tile) noexcept nogil:
    return max(tile.size, <Py_ssize_t>BLOCK)


cdef inline Kind kind_at(Walk walk, Py_ssize_t index) noexcept nogil:
    return walk.table.operands[index].kind


cdef inline Py_ssize_t capacity_for(Py_ssize_t itemsize) noexcept nogil:
    return sizeof(Buffer) // itemsize


cdef inline Box box_of(Walk walk, Py_ssize_t index, const Py_ssize_t* origin) noexcept nogil:
    cdef Box box = Box(<char*>walk.table.operands[index].address, &walk.table.strides[index, 0])
    cdef int axis
    box.data += origin[0] * box.strides[0]
    for axis in range(1, walk.rank):
        box.data += origin[axis] * box.strides[axis]
    return box


cdef inline Box packed_box(
    char* data, Py_ssize_t* strides, const Tile* tile, int rank, Py_ssize_t itemsize
) noexcept nogil:
    cdef int axis
    strides[0] = itemsize
    for axis in range(1, rank):
        strides[axis] = strides[axis - 1] * tile.extent[axis - 1]
    return Box(data, strides)


cdef inline void pad(char* run, Py_ssize_t count, Py_ssize_t itemsize) noexcept nogil:
    if count < BLOCK:
        copy_line(run + count * itemsize, itemsize, run, 0, BLOCK - count, itemsize)


cdef const char* gather(
    Walk walk, Py_ssize_t index, const Tile* tile, Box source, Buffer* buffer
) noexcept nogil:
    cdef const Operand* operand = &walk.table.operands[index]
    cdef Py_ssize_t strides[MAX_RANK]
    cdef Py_ssize_t size = operand.itemsize, count = run_length(tile), i
    cdef char* run = buffer.bytes
    cdef const char* raw = source.data
    if not (operand.swapped and walk.rank == 1 and source.strides[0] == size):
        raw = run
        copy_box(
            packed_box(run, strides, tile, walk.rank, size), source, tile.extent, walk.rank, size
        )
    if operand.swapped:
        swap_bytes(run, raw, tile.size * size, size_of(part_of(operand.kind)))
    pad(run, tile.size, size)
    if operand.kind == BOOL:
        for i in range(count):
            run[i] = run[i] != 0
    return run


cdef inline const char* fetch(
    Walk walk, Py_ssize_t index, const Tile* tile, Buffer* buffer
) noexcept nogil:
    """The operand's elements in this tile, in its own kind."""
    cdef const Operand* operand = &walk.table.operands[index]
    cdef Box source = box_of(walk, index, tile.origin)
    if operand.direct and tile.size >= BLOCK and operand.kind != BOOL:
        return source.data
    return gather(walk, index, tile, source, buffer)


cdef inline const char* converted(
    Kind kind, Kind source_kind, const char* source, Py_ssize_t count, Buffer* buffer
) noexcept nogil:
    if kind == source_kind:
        return source
    convert(kind, Sink(<char*>buffer, False), source_kind, source, count)
    return buffer.bytes


cdef inline char* destination(
    Walk walk, const Tile* tile, Kind kind, Buffer* buffer
) noexcept nogil:
    """Where to compute this tile of the result as `kind`, before calling `put`."""
    cdef const Operand* out = &walk.table.operands[OUT]
    if walk.in_place or walk.dry or tile.size < BLOCK or (walk.streams and not walk.unbuffered):
        return buffer.bytes
    return box_of(walk, OUT, tile.origin).data if out.direct and out.kind == kind else buffer.bytes


cdef inline Sink sink_for(Walk walk, const Tile* tile, Kind kind, Buffer* buffer) noexcept nogil:
    """As `destination`, for a kernel that can write past the cache by itself."""
    cdef const Operand* out = &walk.table.operands[OUT]
    cdef char* data
    if walk.streams and not walk.dry and out.direct and out.kind == kind and tile.size % BLOCK == 0:
        data = box_of(walk, OUT, tile.origin).data
        if <uintptr_t>data % CACHE_LINE == 0:
            return Sink(data, True)
    return Sink(destination(walk, tile, kind, buffer), False)


cdef inline Sink one_pass_sink(
    Walk walk, const Tile* tile, Kind kind, Buffer* buffer, bint delays_writes
) noexcept nogil:
    """As `sink_for`, for a kernel that reads each block once and before it writes that block.

    Such a kernel may write over its input if no blocks overlap, or if it writes each only after
    reading the next.
    """
    cdef const Operand* out = &walk.table.operands[OUT]
    if walk.in_place and not walk.dry and out.direct and out.kind == kind != INT128:
        if tile.size >= BLOCK and (delays_writes or tile.size % BLOCK == 0):
            return Sink(box_of(walk, OUT, tile.origin).data, False)
    return sink_for(walk, tile, kind, buffer)


cdef void put(Walk walk, const Tile* tile, Kind kind, const char* run) noexcept nogil:
    """Write a run of `kind` to this tile of the result, unless it is there already."""
    cdef const Operand* out = &walk.table.operands[OUT]
    cdef Box source, target = box_of(walk, OUT, tile.origin)
    cdef Py_ssize_t strides[MAX_RANK]
    cdef Py_ssize_t size = out.itemsize
    cdef Buffer buffer
    cdef Sink sink
    cdef char* finished = <char*>run
    if walk.dry:
        return
    if kind != out.kind:
        sink = sink_for(walk, tile, out.kind, &buffer)
        convert(out.kind, sink, kind, run, run_length(tile))
        finished = sink.data
    if finished == target.data:
        return
    if out.swapped:
        swap_bytes(buffer.bytes, finished, tile.size * size, size_of(part_of(out.kind)))
        finished = buffer.bytes
    if not out.direct:
        source = packed_box(finished, strides, tile, walk.rank, size)
        copy_box(target, source, tile.extent, walk.rank, size)
    elif walk.in_place and tile.size >= BLOCK:  # memcpy is slower on lines that were just read
        copy_vectors(target.data, finished, tile.size * size)
    elif walk.streams:
        stream_bytes(target.data, finished, tile.size * size)
    else:
        copy_bytes(target.data, finished, tile.size * size)


cdef Py_ssize_t piece_at(
    const int64_t* boundaries, Py_ssize_t pieces, Py_ssize_t position
) noexcept nogil:
    """The last of the pieces that starts at or before `position`."""
    cdef Py_ssize_t first = 0, half
    while pieces > 1:
        half = pieces // 2
        first += half if boundaries[first + half] <= position else 0
        pieces -= half
    return first
