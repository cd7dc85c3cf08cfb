cimport cython


@cython.final
cdef class Survey:
    cdef readonly list arrays
    cdef readonly int types  # a bit for each kind and each of WEAK_TYPES
    cdef readonly bint complete  # every item is an ndarray now
    cdef readonly bint flat  # every array is C-contiguous
    cdef readonly bint has_scalars  # some item is a scalar or 0-d
    cdef object model  # the first array that is not 0-d
    cdef bint shapes_differ

    cpdef common_shape(self)
    cdef object add_scalar(self, value)


cpdef int type_bit(dtype) except -1
cpdef Survey survey(items)
cpdef dtype_of(array)
cpdef int itemsize_of(array) except -1
cpdef Py_ssize_t element_count(array) except -1
cpdef bint is_like(item, model, int types) noexcept
cpdef broadcast(list items)
cpdef list axes_like(list arrays, int rank, bint joined, int new_axis)
cpdef tuple near(out, list arrays)
cpdef bint is_writable_block(array) except -1
cpdef int rank_of(item) except -1
cpdef bint is_run(array) except -1
cpdef boundaries(list items, int axis)
cpdef unit_boundaries(Py_ssize_t pieces)
cpdef tuple joined_shape(first, int axis, edges)
