from arraykit._kernels.arrays cimport boundaries, survey


cpdef checked_axis(axis, int rank)
cdef _shape(item)
cdef _checked_shape(shape, index)
cpdef tuple boundaries_along(list items, axis)
