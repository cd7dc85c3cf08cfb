import cython

from arraykit._dtypes cimport level_of, level_of_types
from arraykit._kernels.arrays cimport dtype_of, element_count, is_like, itemsize_of, survey
from arraykit._operands cimport broadcast_shape, gather
from arraykit._results cimport new_result
from arraykit._summation cimport add_to, result_dtype, write_sum

cdef int COMPLEX, FLOAT, RUNNING, WATCH, _SMALL_TOTAL


@cython.final
cdef class RunningSum:
    cdef public object total
    cdef object spare
    cdef public int types
    cdef public Py_ssize_t count
    cdef public double weight
    cdef public bint broadcast, weighted, coarse

    cpdef bint is_small(self) except -1

    @cython.locals(types=int, level=int, weighted=bint, factor=double)
    cpdef add(self, item, weight, Py_ssize_t index, bint keep_total=*)
    cdef _grown_shape(self, operand, index)
    cdef _new_total(self, terms, shape, dtype)

    @cython.locals(held=int, size=int)
    cdef _add_exactly(self, operand, shape)

    @cython.locals(mode=int, status=int)
    cdef _add_floats(self, operand, double weight, shape, int level, bint keep_total)
    cpdef result(self, bint mean, dtype, out, bint wrap, bint last=*)
