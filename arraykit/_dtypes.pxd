import cython

from arraykit._kernels.arrays cimport type_bit

cdef int _INTEGER_TYPES, _FLOAT_TYPES, _COMPLEX_TYPES
cdef unsigned int _SLOTS
cdef list _recent_promotions


cpdef int level_of_types(int types) except -1
cpdef int level_of(dtype) except -1


@cython.locals(known=int)
cpdef promote(int types)
cpdef requested(dtype, out)
cpdef requested_for(int types, dtype, out)
cpdef bint wraps(overflow) except -1
