import cython


cdef _each_weight(weights)
cpdef list weight_list(weights, Py_ssize_t count)


@cython.locals(total=double, weight=double)
cpdef double total_weight(list weights) except? -1


@cython.final
cdef class WeightStream:
    cdef object remaining

    cpdef weight_of(self, Py_ssize_t index)
    cpdef check_used_up(self, operands)
