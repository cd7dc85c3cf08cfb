import cython

from arraykit._kernels.arrays cimport Survey, broadcast, survey

cdef int UNSUPPORTED


@cython.locals(found=Survey)
cpdef Survey gather(items, names=*)
cpdef as_array(value, name)
cpdef double as_float(value, name) except? -1
cpdef held_items(items, name)
cpdef broadcast_shape(list arrays, names=*)
