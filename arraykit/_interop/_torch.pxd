import cython

from arraykit._dtypes cimport level_of
from arraykit._kernels.dlpack cimport Lender

cdef int COMPLEX, _ROW_COST
cdef Py_ssize_t _SMALL_BATCH, _SMALL_TENSOR
cdef dict _MODULES


cdef _as_ndarray(torch, tensor, name)
cpdef unwrapped(value, name)


@cython.locals(lender=Lender, limit=double, work=double)
cpdef small_join(tensors, axis, out, bint stacked)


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
