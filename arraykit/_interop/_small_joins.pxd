import cython

from arraykit._kernels.dlpack cimport Lender

cdef dict _MODULES
cdef Py_ssize_t _ROW_COST, _SMALL_BATCH, _SMALL_TENSOR


@cython.locals(lender=Lender, limit=double, work=double)
cpdef small_join(tensors, axis, out, bint stacked)
