# Moving elements between strided layouts, whatever they mean. Strides are in bytes.


cdef inline void copy_ends(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t part
) noexcept nogil:
    memcpy(target, source, part)
    memcpy(target + size - part, source + size - part, part)


cdef inline void copy_vectors(char* target, const char* source, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at = 0
    while at < size - VECTOR_BYTES:
        store(target + at, load(source + at))
        at += VECTOR_BYTES
    store(target + size - VECTOR_BYTES, load(source + size - VECTOR_BYTES))


cdef inline void copy_bytes(char* target, const char* source, Py_ssize_t size) noexcept nogil:
    """memcpy, without the cost of a call for short runs."""
    if size > 1024:
        memcpy(target, source, size)
    elif size >= VECTOR_BYTES:
        copy_vectors(target, source, size)
    elif size >= 32:
        copy_ends(target, source, size, 32)
    elif size >= 16:
        copy_ends(target, source, size, 16)
    elif size >= 8:
        copy_ends(target, source, size, 8)
    elif size >= 4:
        copy_ends(target, source, size, 4)
    elif size >= 2:
        copy_ends(target, source, size, 2)
    elif size:
        target[0] = source[0]


cdef void stream_bytes(char* target, const char* source, Py_ssize_t size) noexcept nogil:
    """memcpy that writes whole cache lines past the cache."""
    cdef Py_ssize_t at = min(<Py_ssize_t>(-<uintptr_t>target % CACHE_LINE), size)
    cdef Py_ssize_t end = size - (size - at) % CACHE_LINE
    copy_bytes(target, source, at)
    while at < end:
        read_ahead(source + at, VECTOR_BYTES)
        emit(target + at, load(source + at), True)
        at += VECTOR_BYTES
    copy_bytes(target + end, source + end, size - end)


cdef inline void take_every(
    item* target, const item* source, Py_ssize_t step, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t block, at, i, length = 8 * CACHE_LINE // sizeof(item)
    if count < length:
        for i in range(count):
            target[i] = source[i * step]
        return
    for block in range(blocks_in(count, length)):
        at = block_start(block, count, length)
        ask_for(
            <const char*>(source + at * step) + (READ_AHEAD if step > 0 else -READ_AHEAD),
            8 * CACHE_LINE * (step if step > 0 else 1),
        )
        for i in range(length):
            target[at + i] = source[(at + i) * step]


cdef inline void copy_strided(
    item* target, Py_ssize_t target_stride, const char* source, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, _
    for _ in range(count // 4):
        for i in range(4):
            memcpy(<char*>target + i * target_stride, source + i * stride, sizeof(item))
        target = <item*>(<char*>target + 4 * target_stride)
        source += 4 * stride
    for i in range(count % 4):
        memcpy(<char*>target + i * target_stride, source + i * stride, sizeof(item))


cdef void copy_items(
    item* target, Py_ssize_t target_stride, const char* source, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t size = sizeof(item), i
    cdef item value
    cdef const item* items = <const item*>source
    if target_stride != size:
        copy_strided(target, target_stride, source, stride, count)
    elif stride == size:
        copy_bytes(<char*>target, source, count * size)
    elif stride == 0:
        value = items[0]
        for i in range(count):
            target[i] = value
    elif stride == -size:  # the compiler vectorises a constant step
        take_every(target, items, -1, count)
    elif stride == 2 * size:
        take_every(target, items, 2, count)
    elif stride == 3 * size:
        take_every(target, items, 3, count)
    elif stride == 4 * size:
        take_every(target, items, 4, count)
    else:
        copy_strided(target, size, source, stride, count)


cdef inline void copy_short_runs(
    char* target, Py_ssize_t target_stride, const char* source, Py_ssize_t stride,
    Py_ssize_t count, Py_ssize_t size, Py_ssize_t part,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        prefetch(source + i * stride + READ_AHEAD)
        copy_ends(target + i * target_stride, source + i * stride, size, part)


cdef void copy_line(
    char* target,
    Py_ssize_t target_stride,
    const char* source,
    Py_ssize_t stride,
    Py_ssize_t count,
    Py_ssize_t size,
) noexcept nogil:
    """Copy `count` runs of `size` bytes."""
    cdef Py_ssize_t i
    if size == 1:
        copy_items(<uint8_t*>target, target_stride, source, stride, count)
    elif size == 2:
        copy_items(<Item2*>target, target_stride, source, stride, count)
    elif size == 4:
        copy_items(<Item4*>target, target_stride, source, stride, count)
    elif size == 8:
        copy_items(<Item8*>target, target_stride, source, stride, count)
    elif size == 16:
        copy_items(<Item16*>target, target_stride, source, stride, count)
    elif stride == 0 and target_stride == size:
        copy_bytes(target, source, size)
        i = 1
        while i < count:
            copy_bytes(target + i * size, target, min(i, count - i) * size)
            i *= 2
    elif size > 64:
        for i in range(count):
            if stride == size <= 1024:
                read_ahead(source + i * stride, size)
            elif size <= 512:  # a narrow tile of long rows; the next lies beside it
                ask_for(source + i * stride + 2 * size, size)
            copy_bytes(target + i * target_stride, source + i * stride, size)
    elif size > 32:
        copy_short_runs(target, target_stride, source, stride, count, size, 32)
    elif size > 16:
        copy_short_runs(target, target_stride, source, stride, count, size, 16)
    elif size > 8:
        copy_short_runs(target, target_stride, source, stride, count, size, 8)
    elif size > 4:
        copy_short_runs(target, target_stride, source, stride, count, size, 4)
    elif size:
        copy_short_runs(target, target_stride, source, stride, count, size, 2)


cdef inline void spread_items(
    char* target, const char* source, Py_ssize_t stride, Py_ssize_t rows, Py_ssize_t width, int size
) noexcept nogil:
    cdef Py_ssize_t row, v, vectors = blocks_in(width, VECTOR_BYTES)
    cdef Py_ssize_t with_room = max(rows + 1 - blocks_in(vectors * VECTOR_BYTES, width), 0)
    cdef uint64_t value = 0
    for row in range(with_room):
        memcpy(&value, source + row * stride, size)
        store(target + row * width, in_each_lane(value, size))
        for v in range(1, vectors):
            store(target + row * width + v * VECTOR_BYTES, in_each_lane(value, size))
    for row in range(with_room, rows):
        copy_line(target + row * width, size, source + row * stride, 0, width // size, size)


cdef void spread(
    char* target, const char* source, Py_ssize_t stride, Py_ssize_t rows, Py_ssize_t columns,
    Py_ssize_t size,
) noexcept nogil:
    """Fill each of adjoining rows with its own item, by vectors that overrun into the next."""
    if size == 1:
        spread_items(target, source, stride, rows, columns, 1)
    elif size == 2:
        spread_items(target, source, stride, rows, 2 * columns, 2)
    elif size == 4:
        spread_items(target, source, stride, rows, 4 * columns, 4)
    else:
        spread_items(target, source, stride, rows, 8 * columns, 8)


cdef struct Plane:
    char* data
    Py_ssize_t row
    Py_ssize_t column


cdef void copy_plane(
    Plane target, Plane source, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    cdef bint is_packed = target.column == size and target.row == columns * size
    cdef bint crosswise = target.column == size and source.row == size and source.column != 0
    cdef Columns across = Columns(source.data, source.column, NULL)
    if target.column == size and source.column == size:
        copy_line(target.data, target.row, source.data, source.row, rows, columns * size)
    elif is_packed and source.row == size and can_interleave(columns, size):
        interleave(target.data, across, columns, rows, size)
    elif is_packed and source.column == 0 and columns > MOST_INTERLEAVED and size <= 8:
        spread(target.data, source.data, source.row, rows, columns, size)
    elif crosswise and is_worth_transposing(rows, columns, size):
        transpose(target.data, target.row, across, rows, columns, size)
    else:
        if columns < min(rows, 16):  # make the long side the inner loop
            target.row, target.column = target.column, target.row
            source.row, source.column = source.column, source.row
            rows, columns = columns, rows
        for i in range(rows):
            copy_line(
                target.data + i * target.row, target.column,
                source.data + i * source.row, source.column,
                columns, size,
            )


cdef struct Box:
    char* data
    const Py_ssize_t* strides


cdef void copy_planes(
    Box target, Box source, const Py_ssize_t* extent, int rank, Py_ssize_t size
) noexcept nogil:
    """Copy planes of the fastest axis that has a length, and the longest other one."""
    cdef Py_ssize_t position[MAX_RANK]
    cdef int axis, fastest = 0
    while extent[fastest] == 1 and fastest + 2 < rank:
        fastest += 1
    cdef int longest = fastest + 1
    for axis in range(fastest + 2, rank):
        position[axis - 1] = position[axis] = 0
        if extent[axis] > extent[longest]:
            longest = axis
    while True:
        copy_plane(
            Plane(target.data, target.strides[longest], target.strides[fastest]),
            Plane(source.data, source.strides[longest], source.strides[fastest]),
            extent[longest], extent[fastest], size,
        )
        for axis in range(fastest + 1, rank):
            if axis == longest:
                continue
            if position[axis] + 1 < extent[axis]:
                position[axis] += 1
                target.data += target.strides[axis]
                source.data += source.strides[axis]
                break
            target.data -= position[axis] * target.strides[axis]
            source.data -= position[axis] * source.strides[axis]
            position[axis] = 0
        else:
            return


cdef inline void copy_box(
    Box target, Box source, const Py_ssize_t* extent, int rank, Py_ssize_t size
) noexcept nogil:
    if rank > 1:
        copy_planes(target, source, extent, rank, size)
    elif target.strides[0] == size and source.strides[0] == size:
        copy_bytes(target.data, source.data, extent[0] * size)
    else:
        copy_line(target.data, target.strides[0], source.data, source.strides[0], extent[0], size)


cdef void swap_bytes(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t part
) noexcept nogil:
    """Reverse each `part` bytes of `size`. The target may be the source."""
    cdef Py_ssize_t i
    if part == 2:
        for i in range(size // 2):
            (<Item2*>target)[i] = swap16((<const Item2*>source)[i])
    elif part == 4:
        for i in range(size // 4):
            (<Item4*>target)[i] = swap32((<const Item4*>source)[i])
    else:
        for i in range(size // 8):
            (<Item8*>target)[i] = swap64((<const Item8*>source)[i])
