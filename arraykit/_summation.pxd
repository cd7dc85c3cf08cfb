import cython

from arraykit._dtypes cimport level_of, level_of_types, promote, requested_for
from arraykit._kernels.arrays cimport Survey
from arraykit._results cimport check_out, check_out_shape, new_result, safe_target

cdef int FLOAT, INTEGER


cpdef natural_dtype(int types, bint scaled)
cpdef result_dtype(int types, bint scaled, dtype, out)
cpdef bint add_to(total, list arrays, int mode) except -1
cdef _add_exactly(target, Survey found, bint wrap, bint in_place)


@cython.locals(status=int)
cpdef write_sum(Survey found, tuple shape, dtype, out, weights, divisor, bint wrap, bint streamed)
