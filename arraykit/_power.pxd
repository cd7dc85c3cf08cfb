from arraykit._dtypes cimport level_of, level_of_types, promote, requested_for, wraps
from arraykit._kernels.arrays cimport Survey
from arraykit._operands cimport broadcast_shape, gather
from arraykit._results cimport check_out, check_out_shape, new_result, safe_target

cdef int BOOL, FLOAT, INTEGER


cdef _natural_dtype(Survey found)
cdef int _real_power(target, Survey found, given_exponent) except -1
cdef _integer_power(target, list inputs, bint wrap, bint in_place)
