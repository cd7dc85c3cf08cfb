import cython

from arraykit._dtypes cimport level_of
from arraykit._kernels.dlpack cimport Lender

cdef int COMPLEX
cdef dict _MODULES


cdef _storage_of(tensor)
cdef _as_ndarray(torch, tensor, name)
cpdef unwrapped(value, name)


@cython.final
cdef class Tensors:
    cdef public bint seen
    cdef Lender _lender
    cdef object _own_dtype, _dtype
    cdef bint _may_borrow

    cpdef unwrap(self, value, name)
    cdef _borrowed(self, value)
    cpdef unwrap_briefly(self, value, name)
    cpdef list unwrap_each(self, values)
    cpdef wrap(self, result)
    cpdef call(self, function, arguments, dict options)
    cdef _option(self, value, name)
