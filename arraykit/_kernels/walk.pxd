cimport numpy as cnp
from libc.stdint cimport uintptr_t

from arraykit._kernels.kinds cimport Kind
from arraykit._kernels.team cimport Task


cdef enum:
    MAX_RANK = 64
    OUT = 0  # the result's place among the operands
    NO_AXIS = -1
    LONG_TILE = 8  # times an operation's usual capacity


cdef struct Operand:
    uintptr_t address
    double weight
    Kind kind
    unsigned char itemsize
    unsigned char swapped
    unsigned char direct  # aligned, in native order and contiguous within any tile
    unsigned char thin  # at most one element long on the seam, so any stride suits it there


cdef struct Tile:
    Py_ssize_t size
    Py_ssize_t origin[MAX_RANK]
    Py_ssize_t extent[MAX_RANK]


cdef class Table:
    cdef Operand[::1] operands
    cdef Py_ssize_t[:, ::1] strides  # by operand and axis
    cdef Py_ssize_t shape[MAX_RANK]
    cdef Py_ssize_t tile_shape[MAX_RANK]


cdef class Walk(Task):
    cdef Table table
    cdef Py_ssize_t count  # of operands, the result included
    cdef Py_ssize_t size
    cdef double bytes_moved
    cdef Py_ssize_t widest  # itemsize

    # Axes are numbered from the result's fastest.
    cdef int rank
    cdef Py_ssize_t* shape  # these two are the table's, which keeps a walk quick to allocate
    cdef Py_ssize_t* tile_shape
    cdef Py_ssize_t skew  # elements that the first tile lacks, so that the others are aligned
    cdef int seam  # the axis along which the inputs are joined, or NO_AXIS
    cdef Py_ssize_t seam_scale  # elements of that axis for one of the caller's

    cdef bint is_flat  # every operand is a clean vector or a single value
    cdef bint in_place  # an input is the result
    cdef bint streams  # the result is written past the cache
    cdef bint unbuffered  # tiles are longer than any buffer
    cdef bint dry  # nothing is written

    cdef int plan(self, cnp.ndarray out, list inputs, int seam=*, int form=*) except -1
    cdef bint plan_as_vectors(self, cnp.ndarray out, list inputs, int seam) noexcept
    cdef void plan_by_axes(self, cnp.ndarray out, list inputs, int seam, int form) noexcept
    cdef void reverse(self, int axis) noexcept
    cdef void set_mode(self, int fatal, int mode) noexcept
    cdef bint exceeds_cache(self) noexcept
    cdef bint is_well_within_cache(self) noexcept
    cdef void merge_axes(self) noexcept
    cdef Py_ssize_t lengthen(self, Py_ssize_t capacity, Py_ssize_t inputs) noexcept
    cdef int crossing_axis(self) noexcept
    cdef Py_ssize_t cut(self, Py_ssize_t capacity, Py_ssize_t row_limit) noexcept
    cdef int go(self, Py_ssize_t capacity, double cost, Py_ssize_t row_limit=*) except -1
    cdef int visit(self, const Tile* tile) noexcept nogil
