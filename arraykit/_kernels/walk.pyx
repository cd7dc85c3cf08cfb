"""The one walk over a result and any number of strided, broadcast inputs.

A walk sorts the axes by the result's strides, merges those that all operands allow, and cuts
what remains into tiles: boxes of a few thousand elements. An operation subclasses `Walk` and
says in `visit` what is done to one tile.
"""

cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_DECREF, Py_INCREF
from cython.view cimport array as owned_array
from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, labs, malloc

from arraykit._kernels.kinds cimport (
    BOOL,
    DRY,
    FLATTENED,
    INT128,
    OTHER,
    RUNNING,
    STACKED,
    is_evenly_spaced,
    kind_of,
)
from arraykit._kernels.system cimport atomic_swap, raised_events
from arraykit._kernels.team cimport most_threads

cnp.import_array()

include "table.pxi"

cdef enum:
    CACHE_LINE = 64
    BYTES_PER_NANOSECOND = 100  # what one core moves within its cache
    FEWEST_CROSSED_ROWS = 8
    TILE_MULTIPLE = 64  # elements; keeps the tiles of a row aligned alike

cdef Py_ssize_t streaming_threshold = 0


def stream_from(Py_ssize_t size):
    """Set the bytes of operands and result from which the result is written past the cache."""
    global streaming_threshold
    streaming_threshold = size


cdef int sort_axes(cnp.ndarray out, int seam, int* axes) noexcept:
    """List the axes that matter, from the fastest, and return how many there are."""
    cdef int axis, place, rank = 0
    for axis in range(out.ndim - 1, -1, -1):
        if out.shape[axis] == 1 and axis != seam:
            continue
        place = rank
        while place and labs(out.strides[axes[place - 1]]) > labs(out.strides[axis]):
            axes[place] = axes[place - 1]
            place -= 1
        axes[place] = axis
        rank += 1
    return rank


cdef inline Py_ssize_t describe(Operand* operand, cnp.ndarray array) noexcept:
    """Note how the array's elements are stored, and return their size."""
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(array)
    cdef Kind kind = kind_of(array)
    cdef bint swapped = cnp.PyArray_ISBYTESWAPPED(array) and itemsize > 1
    operand.address = <uintptr_t>array.data
    operand.kind = INT128 if kind == OTHER else kind  # validation lets no other dtype through
    operand.itemsize, operand.swapped = itemsize, swapped
    operand.direct = cnp.PyArray_ISALIGNED(array) and not swapped
    return itemsize


cdef inline Py_ssize_t elements_from(cnp.ndarray array, int first_axis) noexcept:
    cdef Py_ssize_t elements = 1
    cdef int axis
    for axis in range(first_axis, array.ndim):
        elements *= array.shape[axis]
    return elements


cdef inline Py_ssize_t ceiling_ratio(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return 1 if a <= b else (a + b - 1) // b


@cython.no_gc
cdef class Walk(Task):
    cdef int plan(
        self, cnp.ndarray out, list inputs, int seam=NO_AXIS, int form=0
    ) except -1:
        """Describe the operands, which the caller has validated and keeps alive.

        Inputs broadcast against `out`, or are its pieces along the axis `seam`, in the
        `form` of a `Pieces`.
        """
        self.count = len(inputs) + 1
        self.table = take_table(self.count, max(out.ndim, 1))
        self.shape, self.tile_shape = self.table.shape, self.table.tile_shape
        self.is_flat = self.plan_as_vectors(out, inputs, seam)
        if not self.is_flat:
            self.plan_by_axes(out, inputs, seam, form)
        return 0

    cdef bint plan_as_vectors(self, cnp.ndarray out, list inputs, int seam) noexcept:
        """The usual case, for a third of the work: clean arrays in C order, and single values."""
        cdef Py_ssize_t size = elements_from(out, 0), index, elements, itemsize, widest = 0
        cdef double bytes_moved = 0
        cdef int at_out = 0
        cdef cnp.ndarray array
        cdef Operand* operand
        if seam != NO_AXIS and elements_from(out, seam) != size:
            return False
        for index in range(self.count):
            array = out if index == OUT else <cnp.ndarray>inputs[index - 1]
            operand, elements = &self.table.operands[index], elements_from(array, 0)
            itemsize = describe(operand, array)
            if not (operand.direct and cnp.PyArray_IS_C_CONTIGUOUS(array)):
                return False
            if elements != size and seam == NO_AXIS:
                if elements != 1:
                    return False
                operand.direct = False
            self.table.strides[index, 0] = itemsize if operand.direct else 0
            widest = max(widest, itemsize)
            bytes_moved += elements * itemsize
            at_out += array.data == out.data
        self.rank, self.size, self.shape[0] = 1, size, size
        self.seam = NO_AXIS if seam == NO_AXIS else 0
        self.seam_scale = elements_from(out, seam + 1)
        self.widest, self.in_place, self.bytes_moved = widest, at_out > 1, bytes_moved
        return True

    cdef void plan_by_axes(self, cnp.ndarray out, list inputs, int seam, int form) noexcept:
        cdef int axes[MAX_RANK]
        cdef int rank = sort_axes(out, seam, axes), place, axis
        cdef Py_ssize_t index, extent, held, widest = 0
        cdef Py_ssize_t* strides
        cdef double bytes_moved = 0
        cdef bint in_place = False
        cdef cnp.ndarray array
        cdef Operand* operand

        self.rank = max(rank, 1)
        self.size = self.shape[0] = self.seam_scale = 1
        self.seam = NO_AXIS
        for place in range(rank):
            self.shape[place] = out.shape[axes[place]]
            self.size *= self.shape[place]
            if axes[place] == seam:
                self.seam = place

        for index in range(self.count):
            array = out if index == OUT else <cnp.ndarray>inputs[index - 1]
            operand, strides = &self.table.operands[index], &self.table.strides[index, 0]
            strides[0] = held = describe(operand, array)
            widest = max(widest, held)
            in_place |= index != OUT and array.data == out.data
            if form == FLATTENED:
                is_evenly_spaced(array, strides)
                bytes_moved += cnp.PyArray_NBYTES(array)
                continue
            for place in range(rank):
                axis = axes[place]
                if form == STACKED and index != OUT:
                    axis = NO_AXIS if axis == seam else axis - (axis > seam)
                else:
                    axis -= out.ndim - array.ndim
                extent = 1 if axis < 0 else array.shape[axis]
                strides[place] = 0 if extent == 1 else array.strides[axis]
                held *= extent
                if axes[place] == seam:
                    operand.thin = extent <= 1
            bytes_moved += held
        self.widest, self.in_place, self.bytes_moved = widest, in_place, bytes_moved
        for place in range(rank if seam == NO_AXIS and inputs else 0):  # where order is no matter
            if self.table.strides[OUT, place] < 0:
                self.reverse(place)
        if self.rank > 1:
            self.merge_axes()

    cdef void reverse(self, int axis) noexcept:
        cdef Py_ssize_t index, stride
        for index in range(self.count):
            stride = self.table.strides[index, axis]
            self.table.operands[index].address += stride * (self.shape[axis] - 1)
            self.table.strides[index, axis] = -stride

    cdef void set_mode(self, int fatal, int mode) noexcept:
        self.fatal = fatal
        self.dry = mode & DRY
        self.uninterruptible = mode & RUNNING and self.in_place

    cdef bint exceeds_cache(self) noexcept:
        return self.bytes_moved >= streaming_threshold

    cdef bint is_well_within_cache(self) noexcept:
        return 3 * self.bytes_moved < streaming_threshold

    cdef void merge_axes(self) noexcept:
        cdef int last = 0, axis, seam = self.seam
        cdef Py_ssize_t index, stride
        cdef bint merges
        for axis in range(1, self.rank):
            merges = axis - 1 != seam
            for index in range(self.count):
                stride = self.table.strides[index, axis]
                if axis == seam and self.table.operands[index].thin:
                    continue
                if not merges or stride != self.table.strides[index, last] * self.shape[last]:
                    merges = False
                    break
            if merges:
                if axis == seam:
                    self.seam_scale = self.shape[last]
                self.shape[last] *= self.shape[axis]
            else:
                last += 1
                self.shape[last] = self.shape[axis]
                for index in range(self.count):
                    self.table.strides[index, last] = self.table.strides[index, axis]
            if axis == seam:
                self.seam = last
        self.rank = last + 1

    cdef Py_ssize_t lengthen(self, Py_ssize_t capacity, Py_ssize_t inputs) noexcept:
        """A larger capacity, if the result and the first `inputs` can be used where they lie.

        An operation may ask this if it then needs no buffer of its own. In place, only
        `one_pass_sink` takes none.
        """
        cdef Py_ssize_t index
        cdef Operand* operand
        if self.size <= capacity or self.rank > 1 or self.dry:
            return capacity
        for index in range(inputs + 1):
            operand = &self.table.operands[index]
            if not operand.direct or self.table.strides[index, 0] != operand.itemsize:
                return capacity
            if operand.kind == BOOL:
                return capacity
        self.unbuffered = True
        return max(capacity, min(LONG_TILE * capacity, self.size // most_threads() + TILE_MULTIPLE))

    cdef int crossing_axis(self) noexcept:
        """The fastest axis of some input that is laid out across the result, or 0."""
        cdef Py_ssize_t index, least, stride
        cdef int axis, fastest = 0
        for index in range(1, self.count):
            least = labs(self.table.strides[index, 0])
            for axis in range(1, self.rank):
                stride = labs(self.table.strides[index, axis])
                if 0 < stride < least:
                    least, fastest = stride, axis
            if fastest:
                break
        return fastest

    cdef Py_ssize_t cut(self, Py_ssize_t capacity, Py_ssize_t row_limit) noexcept:
        """Choose the shape of a tile, and return the number of tiles."""
        cdef int axis, across = self.crossing_axis() if self.rank > 1 else 0
        cdef Py_ssize_t room = capacity, tiles = 1, limit, parts, side = TILE_MULTIPLE // 2
        if across:
            # Nearly square tiles use whole cache lines of both layouts.
            while 2 * side * side <= capacity:
                side *= 2
            if self.shape[0] * FEWEST_CROSSED_ROWS <= capacity:
                side = self.shape[0]  # whole rows need no gathering
            self.tile_shape[across] = min(
                self.shape[across], max(capacity // min(self.shape[0], side), 1)
            )
            room //= self.tile_shape[across]
        for axis in range(self.rank):
            if axis == 0 or axis != across:
                limit = min(room, row_limit) if axis == 0 else room
                self.tile_shape[axis] = min(self.shape[axis], limit)
                if axis == 0 and self.shape[0] > limit >= TILE_MULTIPLE:
                    # Equal parts leave no sliver at the end of each row.
                    parts = ceiling_ratio(self.shape[0], limit & -TILE_MULTIPLE)
                    parts += parts & (self.rank == 1)  # an even number is shared evenly
                    limit = ceiling_ratio(self.shape[0], parts)
                    self.tile_shape[0] = (limit + TILE_MULTIPLE - 1) & -TILE_MULTIPLE
                if axis + 1 < self.rank:
                    room //= self.tile_shape[axis]
        if self.rank == 1 and self.size > 2 * capacity:
            self.skew = self.table.operands[OUT].address % CACHE_LINE
            self.skew //= self.table.operands[OUT].itemsize
            self.skew %= self.tile_shape[0]
        for axis in range(self.rank):
            tiles *= ceiling_ratio(self.shape[axis] + self.skew, self.tile_shape[axis])
        return tiles

    cdef int go(self, Py_ssize_t capacity, double cost, Py_ssize_t row_limit=0) except -1:
        """Visit tiles of at most `capacity` elements, return their status, and end the walk.

        `cost` is the nanoseconds of arithmetic for an element of the result. A tile spans at
        most `row_limit` elements of the fastest axis.
        """
        if self.size == 0:
            give_back(self.table)
            return 0
        cdef Py_ssize_t tiles = self.cut(capacity, row_limit or capacity)
        cdef Py_ssize_t index, span, gathered = 0
        cdef int axis
        cdef bint whole
        cdef Operand* operand
        for index in range(0 if self.is_flat else self.count):
            operand = &self.table.operands[index]
            span, whole = operand.itemsize, True
            for axis in range(self.rank):
                if self.tile_shape[axis] > 1:
                    operand.direct &= whole and self.table.strides[index, axis] == span
                span *= self.shape[axis]
                whole &= self.tile_shape[axis] == self.shape[axis]
            gathered += not operand.direct and labs(self.table.strides[index, 0]) != 0
        self.streams = self.exceeds_cache() and not self.in_place
        cost += 0.2 * (gathered if self.seam == NO_AXIS else min(gathered, 1))
        cdef int status = self.run(
            tiles, max(self.size * cost, self.bytes_moved * (1.0 / BYTES_PER_NANOSECOND))
        )
        give_back(self.table)
        return status

    cdef int work(self, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        cdef Tile tile
        cdef Py_ssize_t corner[MAX_RANK]
        cdef Py_ssize_t rest = first, along, _
        cdef int axis, status = 0
        for axis in range(self.rank):
            corner[axis] = -self.skew
            if rest:
                along = ceiling_ratio(self.shape[axis] + self.skew, self.tile_shape[axis])
                corner[axis] += rest % along * self.tile_shape[axis]
                rest //= along

        for _ in range(first, last):
            tile.size = 1
            for axis in range(self.rank):
                tile.origin[axis] = max(corner[axis], 0)
                tile.extent[axis] = (
                    min(corner[axis] + self.tile_shape[axis], self.shape[axis]) - tile.origin[axis]
                )
                tile.size *= tile.extent[axis]
            status |= self.visit(&tile)
            if status & self.fatal:
                break
            for axis in range(self.rank):
                corner[axis] += self.tile_shape[axis]
                if corner[axis] < self.shape[axis]:
                    break
                corner[axis] = 0
        return status | raised_events()

    cdef int visit(self, const Tile* tile) noexcept nogil:
        """Compute one tile of the result, and return its status. Subclasses do."""
        return 0
