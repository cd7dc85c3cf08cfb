cdef _as_ndarray(torch, tensor, name)
cpdef unwrapped(value, name)


cdef class Tensors:
    cdef public bint seen

    cpdef unwrap(self, value, name)
    cpdef wrap(self, result)
    cdef _option(self, value, name)
