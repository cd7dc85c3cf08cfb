"""Allocation of results, with a cache of large freed blocks.

Touching fresh pages costs more than filling them. Large results are therefore allocated through
a NumPy handler that keeps their blocks when they are freed. NumPy's default handler still owns
the memory, so huge pages work as usual.
"""

cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcpy, memmove, memset, strcpy
from posix.mman cimport MADV_FREE, madvise
from posix.resource cimport RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit, rlimit
from posix.unistd cimport usleep

from arraykit._kernels.system cimport *

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void* ctx, size_t size) noexcept nogil
        void* (*calloc)(void* ctx, size_t count, size_t size) noexcept nogil
        void* (*realloc)(void* ctx, void* block, size_t size) noexcept nogil
        void (*free)(void* ctx, void* block, size_t size) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char name[127]
        unsigned char version
        PyDataMemAllocator allocator

    void* PyDataMem_DefaultHandler
    object PyDataMem_SetHandler(object handler)
    object PyArray_NewFromDescr(
        void* type, cnp.dtype stolen, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides,
        void* data, int flags, void* base,
    )
    char PyArray_Type


cdef extern from * nogil:
    """
    static __thread int in_large_batch;
    """
    bint in_large_batch  # this thread is making many results that are large together


include "blocks.pxi"

cdef PyDataMem_Handler handler
strcpy(handler.name, "arraykit")
handler.version = 1
handler.allocator = PyDataMemAllocator(NULL, allocate, allocate_zeros, reallocate, release)
cdef object handler_capsule = PyCapsule_New(&handler, "mem_handler", NULL)


def set_capacity(size_t size):
    global capacity
    capacity = size


def cached_bytes():
    return kept_bytes


def release_all():
    lock()
    empty_and_unlock()


@cython.final
cdef class Batch:
    """Within this context, results that come to `size` bytes in all count as one."""

    cdef bint is_large, outer

    def __cinit__(self, double size):
        self.is_large = size >= LARGE

    def __enter__(self):
        global in_large_batch
        self.outer, in_large_batch = in_large_batch, self.is_large

    def __exit__(self, *exception):
        global in_large_batch
        in_large_batch = self.outer


cpdef empty(tuple shape, dtype, axes=None):
    """A new array. `axes` lists its axes from the slowest; the default is C order."""
    cdef cnp.npy_intp extents[64]
    cdef cnp.npy_intp strides[64]
    cdef cnp.npy_intp* order = NULL if axes is None else &strides[0]
    cdef int axis, rank = len(shape)
    cdef size_t size = (<cnp.dtype?>dtype).itemsize
    if rank > 64:
        raise ValueError(f"the result would have {rank} dimensions, but NumPy allows 64")
    for axis in range(rank):
        extents[axis] = shape[axis]
    # If `size` wraps around, NumPy refuses the shape.
    if axes is None:
        for axis in range(rank):
            size *= extents[axis]
    else:
        for axis in reversed(axes):
            strides[axis] = size
            size *= extents[axis] or 1
    return new_array(<cnp.dtype>dtype, rank, extents, order, size)


cpdef empty_vector(Py_ssize_t length, dtype):
    cdef size_t size = <size_t>length * (<cnp.dtype?>dtype).itemsize
    return new_array(<cnp.dtype>dtype, 1, <cnp.npy_intp*>&length, NULL, size)


cdef object new_array(
    cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides, size_t size
):
    previous = None
    cdef bint is_worth_keeping = size >= LARGE or (size >= MEDIUM and in_large_batch)
    if is_worth_keeping and size <= capacity and not address_space_is_limited():
        previous = PyDataMem_SetHandler(handler_capsule)
    try:
        Py_INCREF(dtype)
        return PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, strides, NULL, 0, NULL)
    finally:
        if previous is not None:
            PyDataMem_SetHandler(previous)
