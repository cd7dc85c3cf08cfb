cdef bint _is_time(value) except -1
cpdef bint involves_time(start, stop, step, dtype, out) except -1
