import cython

from arraykit._kernels.arrays cimport boundaries, rank_of, survey


cpdef checked_axis(axis, int rank)
cdef _shape(item)
cdef _checked_shape(shape, index)


@cython.locals(rank=int)
cpdef tuple boundaries_along(list items, axis)
