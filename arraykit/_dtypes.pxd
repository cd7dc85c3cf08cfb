cpdef requested(dtype, out)
cpdef requested_for(types, dtype, out)
cpdef bint wraps(overflow) except -1
