from arraykit._dtypes cimport level_of
from arraykit._kernels.dlpack cimport borrow

cdef int COMPLEX


cdef _borrowed(torch, value)
cdef _as_ndarray(torch, tensor, name)
cpdef unwrapped(value, name)


cdef class Tensors:
    cdef public bint seen

    cpdef unwrap(self, value, name)
    cpdef list unwrap_each(self, values)
    cpdef wrap(self, result)
    cpdef call(self, function, arguments, dict options)
    cdef _option(self, value, name)
