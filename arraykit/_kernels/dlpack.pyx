"""Borrowed views of other libraries' arrays, through DLPack's C interface.

This takes less than half the time of their own conversions, which counts where operands are many.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_Clear
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t

cnp.import_array()

# The layouts of DLPack's version 1.
cdef enum:
    MAJOR_VERSION = 1
    CPU = 1
    MAX_RANK = 64


cdef struct Exchange:
    uint32_t major_version, minor_version
    void* older_version
    void* owning_conversions[3]
    int (*describe)(void* array, Description* description) noexcept


@cython.final
cdef class Lender:
    """Borrows from the arrays of one type."""

    def __cinit__(self, array_type):
        self.array_type = array_type
        capsule = getattr(array_type, "__dlpack_c_exchange_api__", None)
        if capsule is not None:
            exchange = <Exchange*>PyCapsule_GetPointer(capsule, "dlpack_exchange_api")
            if exchange.major_version == MAJOR_VERSION and exchange.describe:
                self.exchange = exchange

    cdef bint describe(self, array, Description* found) noexcept:
        """Return whether the array is of the lender's type, and has data in main memory."""
        if not self.exchange or type(array) is not self.array_type:
            return False
        if (<Exchange*>self.exchange).describe(<void*>array, found):
            PyErr_Clear()
            return False
        return found.device_type == CPU and found.data != NULL and found.rank <= MAX_RANK

    cpdef double bytes_of_batch(self, arrays, double limit) except -1:
        """The size of arrays in C order, of one dtype and rank; for others, more than `limit`."""
        cdef Description first, found
        cdef double total = 0, size
        cdef int axis
        if not self.describe(arrays[0], &first):
            return INFINITY
        for array in arrays:
            if total > limit or not self.describe(array, &found) or found.rank != first.rank:
                return INFINITY
            if found.type_code != first.type_code or found.type_bits != first.type_bits:
                return INFINITY
            size = found.type_bits // 8
            for axis in range(found.rank):
                if axis and found.strides[axis] > found.strides[axis - 1]:
                    return INFINITY
                size *= found.shape[axis]
            total += size
        return total

    cpdef borrow(self, array, dtype, owner):
        """A read-only ndarray on the memory of a CPU array of this dtype, or else None.

        It keeps the `owner` of that memory alive, but does not stop it from being resized.
        """
        cdef Description found
        if not self.describe(array, &found):
            return None
        cdef cnp.npy_intp strides[MAX_RANK]
        cdef int axis
        for axis in range(found.rank):
            strides[axis] = found.strides[axis] * (found.type_bits // 8)
        view = cnp.PyArray_New(
            cnp.ndarray, found.rank, <cnp.npy_intp*>found.shape, (<cnp.dtype?>dtype).type_num,
            strides, found.data + found.offset, 0, 0, None,
        )
        cnp.set_array_base(view, owner)
        return view
