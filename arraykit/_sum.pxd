import cython

from arraykit._dtypes cimport wraps
from arraykit._operands cimport gather, held_items
from arraykit._running cimport RunningSum
from arraykit._summation cimport result_dtype, write_sum
from arraykit._weights cimport WeightStream, total_weight, weight_list


cpdef sum_of(arrays, weights, dtype, out, bint broadcast, bint skip_empty, bint wrap, bint mean)


@cython.locals(index=Py_ssize_t)
cdef RunningSum _stream(arrays, weights, bint broadcast, bint skip_empty)
