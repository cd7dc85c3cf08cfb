import cython

from arraykit._dtypes cimport level_of, requested
from arraykit._kernels.memory cimport empty_vector
from arraykit._operands cimport as_float
from arraykit._results cimport check_out, check_out_shape
from arraykit._times cimport involves_time

cdef double _DOUBLE_EPSILON, _UNSHRINK


@cython.locals(own=double, number=double)
cdef tuple _as_number(value, name, double epsilon)
cdef _length(start, stop, step, num, bint endpoint, double epsilon)


@cython.locals(
    first=double, last=double, stride=double, largest=double,
    steps=double, rest=double, lost=double, slack=double, close=bint,
)
cdef _float_length(start, stop, step, bint endpoint, double epsilon)
cpdef range_result(length, dtype, out)
cpdef dtype_holding(lowest, highest, dtype)
cdef _integer_range(start, step, length, dtype, out)


@cython.locals(reach=double)
cdef _float_range(start, step, length, dtype, out)
