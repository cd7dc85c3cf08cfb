from arraykit._dtypes cimport level_of, requested_for, wraps
from arraykit._kernels.arrays cimport Survey
from arraykit._operands cimport broadcast_shape, gather
from arraykit._results cimport check_out, check_out_shape, new_result, safe_target

cdef int FLOAT, INTEGER


cdef int _real_power(target, Survey found, given_exponent) except -1
cdef _integer_power(target, list inputs, bint wrap, bint in_place)
