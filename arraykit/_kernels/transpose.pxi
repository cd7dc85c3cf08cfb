# Copying contiguous columns to contiguous rows.

cdef enum:
    MOST_INTERLEAVED = 4
    STRIP = 16  # bytes: the side of the squares that are transposed in registers
    FAR_APART = 1024  # bytes between columns, from which the processor does not foresee the next

ctypedef fused squares:
    Bytes16
    Words  # several side by side


cdef struct Columns:
    # Column i starts at `start + i * stride`, or else `stride` bytes into operand i.
    const char* start
    Py_ssize_t stride
    const Operand* operands


cdef inline const char* column_at(Columns columns, Py_ssize_t index) noexcept nogil:
    if columns.operands:
        return <const char*>columns.operands[index].address + columns.stride
    return columns.start + index * columns.stride


cdef void interleave_items(
    item* target, const char** sources, int ways, Py_ssize_t count
) noexcept nogil:
    cdef const item* a = <const item*>sources[0]
    cdef const item* b = <const item*>sources[1]
    cdef const item* c = <const item*>sources[min(2, ways - 1)]
    cdef const item* d = <const item*>sources[ways - 1]
    cdef Py_ssize_t i
    if ways == 2:
        for i in range(count):
            target[2 * i], target[2 * i + 1] = a[i], b[i]
    elif ways == 3:
        for i in range(count):
            target[3 * i], target[3 * i + 1], target[3 * i + 2] = a[i], b[i], c[i]
    else:
        for i in range(count):
            target[4 * i], target[4 * i + 1], target[4 * i + 2], target[4 * i + 3] = (
                a[i], b[i], c[i], d[i]
            )


cdef bint can_interleave(Py_ssize_t ways, Py_ssize_t size) noexcept nogil:
    return 2 <= ways <= MOST_INTERLEAVED and size in (1, 2, 4, 8)


cdef void interleave(
    char* target, Columns columns, int ways, Py_ssize_t count, Py_ssize_t size
) noexcept nogil:
    """Take items from a few columns in turn."""
    cdef const char* sources[MOST_INTERLEAVED]
    cdef int way
    for way in range(ways):
        sources[way] = column_at(columns, way)
    if size == 1:
        interleave_items(<uint8_t*>target, sources, ways, count)
    elif size == 2:
        interleave_items(<Item2*>target, sources, ways, count)
    elif size == 4:
        interleave_items(<Item4*>target, sources, ways, count)
    else:
        interleave_items(<Item8*>target, sources, ways, count)


cdef inline void transpose_squares(
    char* target, Py_ssize_t pitch, const char** sources, Py_ssize_t rows, int size, squares* lines
) noexcept nogil:
    cdef int side = STRIP // size, i, _
    cdef squares zipped[STRIP]
    cdef Py_ssize_t down, row
    for down in range(blocks_in(rows, side)):
        row = block_start(down, rows, side)
        for i in range(side):
            if squares is Words:
                lines[i] = load_strips(sources + i, side, row * size)
            else:
                lines[i] = load_bytes16(sources[i] + row * size)
        for _ in range(top_bit(side)):
            for i in range(side):
                if squares is Words:
                    zipped[i] = zip_wide(lines[i // 2], lines[(i + side) // 2], size, i % 2)
                else:
                    zipped[i] = zip_narrow(lines[i // 2], lines[(i + side) // 2], size, i % 2)
            for i in range(side):
                lines[i] = zipped[i]
        for i in range(side):
            store(target + (row + i) * pitch, lines[i])


cdef inline void transpose_strips(
    char* target, Py_ssize_t pitch, Columns source, Py_ssize_t rows, Py_ssize_t columns, int size,
    squares* lines,
) noexcept nogil:
    cdef const char* sources[VECTOR_BYTES]
    cdef int width = sizeof(squares) // size, i
    cdef Py_ssize_t strip, first
    for strip in range(blocks_in(columns, width)):
        first = max(block_start(strip, columns, width), 0)
        for i in range(width):
            sources[i] = column_at(source, min(first + i, columns - 1))
        if source.stride >= FAR_APART and not source.operands:
            for i in range(width):  # the next tile's
                ask_for(sources[i] + columns * source.stride, min(rows * size, 512))
        elif not source.operands:
            ask_for(sources[0] + 2 * READ_AHEAD, min(width * source.stride, <Py_ssize_t>FAR_APART))
        transpose_squares(target + first * size, pitch, sources, rows, size, lines)


cdef inline void transpose_items(
    char* target, Py_ssize_t pitch, Columns source, Py_ssize_t rows, Py_ssize_t columns, int size
) noexcept nogil:
    cdef Words wide[STRIP]
    cdef Bytes16 narrow[STRIP]
    if VECTOR_BYTES > STRIP and columns * size >= VECTOR_BYTES:
        transpose_strips(target, pitch, source, rows, columns, size, &wide[0])
    else:
        transpose_strips(target, pitch, source, rows, columns, size, &narrow[0])


cdef void transpose(
    char* target, Py_ssize_t pitch, Columns source, Py_ssize_t rows, Py_ssize_t columns,
    Py_ssize_t size,
) noexcept nogil:
    """A column must fill a STRIP. A row that does not overruns into what follows it."""
    if size == 1:
        transpose_items(target, pitch, source, rows, columns, 1)
    elif size == 2:
        transpose_items(target, pitch, source, rows, columns, 2)
    elif size == 4:
        transpose_items(target, pitch, source, rows, columns, 4)
    else:
        transpose_items(target, pitch, source, rows, columns, 8)


cdef inline bint is_worth_transposing(
    Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t size
) noexcept nogil:
    return size <= 8 and min(rows, columns) * size >= STRIP
