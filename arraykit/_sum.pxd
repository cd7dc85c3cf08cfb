from arraykit._dtypes cimport wraps
from arraykit._operands cimport gather, held_items
from arraykit._running cimport RunningSum
from arraykit._summation cimport result_dtype, write_sum


cpdef sum_of(arrays, weights, dtype, out, bint broadcast, bint skip_empty, bint wrap, bint mean)
