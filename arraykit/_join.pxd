import cython

from arraykit._dtypes cimport level_of, level_of_types, promote
from arraykit._kernels.arrays cimport (
    Survey,
    axes_like,
    element_count,
    is_run,
    joined_shape,
    survey,
    unit_boundaries,
)
from arraykit._kernels.memory cimport empty
from arraykit._offsets cimport boundaries_along, checked_axis
from arraykit._operands cimport held_items
from arraykit._results cimport check_out, check_out_shape, safe_target

cdef int INTEGER_OVERFLOW, STACKED, UNSUPPORTED


cdef Survey _gather_pieces(arrays, bint weak_scalars, dtype, out, casting)


@cython.locals(fatal=int, status=int)
cdef _join(Survey found, tuple shape, edges, axis, bint stacked, out, dtype, casting)
cdef _kernel_dtype(Survey found, dtype, out, casting)
