from arraykit._kernels.arrays cimport boundaries, survey


cpdef checked_axis(axis, rank)
cdef _shape(item)
cpdef tuple boundaries_along(list items, axis)
