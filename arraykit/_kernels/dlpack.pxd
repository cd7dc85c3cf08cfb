cimport cython


@cython.final
cdef class Lender:
    cdef readonly object array_type
    cdef void* exchange

    cpdef borrow(self, array, dtype, owner)
