from arraykit._dtypes cimport level_of_types
from arraykit._kernels.arrays cimport survey
from arraykit._operands cimport gather
from arraykit._results cimport new_result
from arraykit._summation cimport result_dtype, write_sum

cdef int COMPLEX, FLOAT, RUNNING, WATCH


cdef class RunningSum:
    cdef public object total
    cdef public int types
    cdef public Py_ssize_t count
    cdef public double weight
    cdef public bint broadcast, weighted, coarse

    cpdef add(self, item, weight, index, bint keep_total=*)
    cdef _terms(self, operand)
    cdef _add_exactly(self, operand, shape)
    cdef _add_floats(self, operand, weight, shape, int level, bint keep_total)
