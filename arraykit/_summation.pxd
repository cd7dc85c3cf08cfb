from arraykit._dtypes cimport requested_for
from arraykit._kernels.arrays cimport Survey
from arraykit._results cimport check_out, check_out_shape, new_result, safe_target


cpdef result_dtype(types, bint scaled, dtype, out)
cdef _add_exactly(target, list arrays, bint wrap, bint in_place)
cpdef write_sum(Survey found, tuple shape, dtype, out, weights, divisor, bint wrap, bint streamed)
