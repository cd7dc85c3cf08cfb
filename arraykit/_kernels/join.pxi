# Joins. The walk tiles the result, and each tile takes its part of the pieces that cross it.

cdef enum:
    WORTH_A_COPY = 1024  # bytes
    MOST_ROWS = 64
    PIECES_AHEAD = 2
    MOST_DEPTH = 12  # rows; no more can be in the first cache at once, if their pitch is round


cdef void round_to_float32(
    float* target, Kind kind, const char* source, Py_ssize_t count
) noexcept nogil:
    """Round 64-bit integers once, as NumPy's casts do, and not by way of float64."""
    cdef Py_ssize_t i
    for i in range(count):
        target[i] = <float>(<int64_t*>source)[i] if kind == INT64 else <float>(<uint64_t*>source)[i]


@cython.final
cdef class Join(Walk):
    cdef const int64_t* boundaries  # acquiring a memoryview would cost a small join a tenth more
    cdef bint has_columns, has_runs
    cdef bint is_cached  # the result is rows of runs, well within the cache and written in situ
    cdef Py_ssize_t depth  # rows that `copy_runs` takes from a piece at a time

    cdef inline Py_ssize_t start_of(self, Py_ssize_t piece) noexcept nogil:
        return self.boundaries[piece] * self.seam_scale

    cdef bint pieces_are_columns(self) noexcept:
        """Whether the rows of the result are made of one item from each contiguous piece."""
        cdef Py_ssize_t pieces = self.count - 1, width = self.shape[0] // pieces, piece
        cdef Py_ssize_t itemsize = self.table.operands[OUT].itemsize
        if self.rank != 2 or self.seam != 0 or width * itemsize not in (1, 2, 4, 8):
            return False
        for piece in range(pieces):
            if (
                self.start_of(piece + 1) != (piece + 1) * width
                or not self.is_native(piece + 1)
                or self.table.strides[piece + 1, 1] != width * itemsize
                or (width > 1 and self.table.strides[piece + 1, 0] != itemsize)
            ):
                return False
        return True

    cdef bint pieces_are_runs(self, Py_ssize_t narrowest) noexcept:
        """Whether the result is a vector of plain runs, or rows of runs of over so many bytes."""
        cdef Py_ssize_t itemsize = self.table.operands[OUT].itemsize, piece
        if self.rank > 2 or self.seam != 0:
            return False
        if self.rank == 2 and self.shape[0] * itemsize <= narrowest * (self.count - 1):
            return False
        for piece in range(1, self.count):
            if not self.is_native(piece) or self.table.strides[piece, 0] != itemsize:
                return False
        return True

    cdef bint may_write_rows(self) noexcept:
        cdef const Operand* out = &self.table.operands[OUT]
        if self.rank != 2 or not out.direct or self.table.strides[OUT, 0] != out.itemsize:
            return False
        return self.is_well_within_cache()

    cdef Py_ssize_t rows_to_fill(self, Py_ssize_t size, Py_ssize_t most) noexcept:
        """How many rows of an average piece come to `size` bytes."""
        cdef Py_ssize_t rows = size * (self.count - 1) // (self.shape[0] * self.widest)
        return max(1, min(rows, self.shape[1], most))

    cdef inline bint is_native(self, Py_ssize_t index) noexcept nogil:
        return kind_at(self, index) == kind_at(self, OUT) and not self.table.operands[index].swapped

    cdef inline bint is_only_swapped(self, Py_ssize_t index) noexcept nogil:
        return kind_at(self, index) == kind_at(self, OUT) and self.table.operands[index].swapped

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer buffer
        cdef Kind kind = kind_at(self, OUT)
        cdef char* run = destination(self, tile, kind, &buffer)
        cdef int status = 0
        if self.is_cached:
            self.copy_runs(tile, box_of(self, OUT, tile.origin).data, self.table.strides[OUT, 1])
            return 0
        if self.has_runs:
            run = self.copy_runs(tile, run, tile.extent[0] * size_of(kind))
        elif not (self.has_columns and self.weave(tile, run)):
            status = self.assemble(tile, &run)
        put(self, tile, kind, run)
        return status

    cdef char* copy_runs(self, const Tile* tile, char* run, Py_ssize_t pitch) noexcept nogil:
        """Return where the tile now lies, which is in a piece if it needs no other."""
        cdef const int64_t* boundaries = self.boundaries
        cdef Py_ssize_t itemsize = self.table.operands[OUT].itemsize
        cdef Py_ssize_t scale = self.seam_scale * itemsize
        cdef Py_ssize_t start = tile.origin[0] * itemsize, end = start + tile.extent[0] * itemsize
        cdef Py_ssize_t first = piece_at(boundaries, self.count - 1, start // scale)
        cdef Py_ssize_t rows = tile.extent[1] if self.rank == 2 else 1, top = 0, stride = 0
        cdef Py_ssize_t row, piece, at, size
        cdef char* target
        cdef char* source
        while top < rows:
            piece, at, target = first, start, run + top * pitch
            while at < end:
                source = <char*>self.table.operands[piece + 1].address
                source += at - boundaries[piece] * scale
                piece += 1
                size = min(boundaries[piece] * scale, end) - at
                if self.rank == 2:
                    stride = self.table.strides[piece, 1]
                    source += (tile.origin[1] + top) * stride
                if self.is_cached:
                    for row in range(min(self.depth, rows - top)):
                        copy_bytes(target + row * pitch, source + row * stride, size)
                elif size == tile.size * itemsize:
                    return source
                else:
                    if self.rank == 2:
                        read_ahead(source, min(size, <Py_ssize_t>WORTH_A_COPY))
                    copy_bytes(target, source, size)
                target, at = target + size, at + size
            top += self.depth
        return run

    cdef bint weave(self, const Tile* tile, char* run) noexcept nogil:
        """Copy pieces that are columns several at a time, if the tile's shape allows that."""
        cdef Py_ssize_t size = self.table.strides[1, 1], width = self.start_of(1)
        cdef Py_ssize_t rows = tile.extent[1], columns = tile.extent[0] // width, i
        cdef const Operand* first = &self.table.operands[tile.origin[0] // width + 1]
        cdef Columns source = Columns(NULL, tile.origin[1] * size, first)
        if can_interleave(columns, size):
            interleave(run, source, columns, rows, size)
            return True
        # A row that is shorter than a strip overruns: with over four columns, into three rows.
        cdef Py_ssize_t last_rows = 3 if columns * size < STRIP else 0, pitch = columns * size
        rows -= last_rows
        if columns < MOST_INTERLEAVED or rows * size < STRIP:
            return False
        transpose(run, pitch, source, rows, columns, size)
        run, source.stride = run + rows * pitch, source.stride + rows * size
        for i in range(columns if last_rows else 0):
            copy_line(run + i * size, pitch, column_at(source, i), size, last_rows, size)
        return True

    cdef int assemble(self, const Tile* tile, char** run) noexcept nogil:
        """Copy the pieces to the run, or point it at a piece that is the whole tile."""
        cdef Py_ssize_t strides[MAX_RANK]
        cdef Py_ssize_t itemsize = self.table.operands[OUT].itemsize
        cdef Py_ssize_t number_size = size_of(part_of(kind_at(self, OUT)))
        cdef int seam = self.seam, rank = self.rank, axis, status = 0
        cdef Py_ssize_t at = tile.origin[seam], end = at + tile.extent[seam]
        cdef Py_ssize_t piece = piece_at(self.boundaries, self.count - 1, at // self.seam_scale)
        cdef Box source, target = packed_box(run[0], strides, tile, rank, itemsize)
        cdef Tile part
        for axis in range(rank):
            part.origin[axis], part.extent[axis] = tile.origin[axis], tile.extent[axis]
        while at < end:
            part.origin[seam] = at - self.start_of(piece)
            part.extent[seam] = min(self.start_of(piece + 1), end) - at
            piece += 1
            if part.extent[seam] == 0:
                continue
            source = box_of(self, piece, part.origin)
            if seam < rank - 1 and piece + PIECES_AHEAD < self.count:
                part.origin[seam] = 0
                ask_for(box_of(self, piece + PIECES_AHEAD, part.origin).data, 8 * CACHE_LINE)
            if rank == 1 and self.is_only_swapped(piece) and source.strides[0] == itemsize:
                swap_bytes(target.data, source.data, part.extent[0] * itemsize, number_size)
            elif not self.is_native(piece):
                part.size = tile.size // tile.extent[seam] * part.extent[seam]
                status |= self.cast(piece, &part, source, target)
            elif part.extent[seam] == tile.extent[seam] and self.table.operands[piece].direct:
                run[0] = source.data
            else:
                copy_box(target, source, part.extent, rank, itemsize)
            at += part.extent[seam]
            target.data += part.extent[seam] * strides[seam]
        return status

    cdef int cast(self, Py_ssize_t index, const Tile* part, Box source, Box target) noexcept nogil:
        cdef Buffer gathered, narrowed, recast
        cdef Py_ssize_t strides[MAX_RANK]
        cdef Kind kind = kind_at(self, OUT), source_kind = kind_at(self, index)
        cdef Py_ssize_t length = run_length(part), size = size_of(kind)
        cdef bint is_a_run = self.rank == 1 and part.size >= BLOCK
        cdef const char* values = source.data
        cdef int status = 0
        if not (is_a_run and self.table.operands[index].direct and source_kind != BOOL):
            values = gather(self, index, part, source, &gathered)
        if is_integer(kind):
            status = overflow_into(kind, source_kind, values, length)
        if part_of(kind) == FLOAT32 and source_kind in (INT64, UINT64):
            round_to_float32(<float*>&narrowed, source_kind, values, length)
            source_kind, values = FLOAT32, narrowed.bytes
        if is_a_run and kind != source_kind:
            convert(kind, Sink(target.data, False), source_kind, values, length)
            return status
        values = converted(kind, source_kind, values, length, &recast)
        source = packed_box(<char*>values, strides, part, self.rank, size)
        copy_box(target, source, part.extent, self.rank, size)
        return status


def join(
    cnp.ndarray out not None,
    list pieces not None,
    cnp.ndarray boundaries not None,
    int axis,
    int form,
    int fatal,
):
    """Copy the pieces to `out`, each from its boundary along `axis`. Return the status.

    The boundaries are a contiguous vector of int64.
    """
    cdef Join walk = Join.__new__(Join)
    walk.plan(out, pieces, axis, form)
    walk.set_mode(fatal, 0)
    if walk.size == 0:
        return walk.go(1, 0)  # which only gives the table back
    walk.boundaries = <const int64_t*>boundaries.data
    walk.has_columns = walk.pieces_are_columns()
    walk.is_cached = walk.may_write_rows() and walk.pieces_are_runs(CACHE_LINE // 2)
    walk.has_runs = walk.is_cached or walk.pieces_are_runs(2 * CACHE_LINE)
    walk.depth = 1

    # Where pieces are narrow, a tile takes several rows of each rather than one row of more. From
    # main memory, runs are copied in the result's order, which the processor foresees. In the
    # cache it must not: it would carry the step between pieces on, into another thread's rows.
    cdef Py_ssize_t capacity = capacity_for(walk.widest), rows = 1, parts = len(pieces)
    if walk.seam == 0 and walk.rank > 1:
        parts *= walk.size // walk.shape[0] // (16 if walk.has_columns else 1)
        if walk.is_cached:
            walk.depth = rows = walk.rows_to_fill(sizeof(Buffer), MOST_DEPTH)
            capacity = max(capacity, min(rows * walk.shape[0], LONG_TILE * capacity))
        elif not walk.has_runs:
            rows = walk.rows_to_fill(WORTH_A_COPY, MOST_ROWS)
    if walk.has_runs and not (walk.in_place or walk.exceeds_cache()):
        capacity = walk.lengthen(capacity, 0)
    # Handing the descriptions of tiny pieces to another core costs more than copying them.
    walk.stays_serial = walk.bytes_moved < WORTH_A_COPY * len(pieces)
    cdef double cost = 1.0 * (parts + 3 * len(pieces)) / walk.size
    return walk.go(capacity, cost, capacity // rows)
