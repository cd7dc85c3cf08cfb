import cython

from arraykit._dtypes cimport level_of_types, promote
from arraykit._interop._torch cimport Tensors
from arraykit._kernels.arrays cimport survey
from arraykit._operands cimport gather, held_items
from arraykit._running cimport RunningSum
from arraykit._sum cimport sum_of
from arraykit._weights cimport WeightStream, weight_list

cdef int BOOL, FLOAT, UNSUPPORTED


@cython.final
cdef class _LeafTotal:
    cdef RunningSum running
    cdef Tensors tensors


cdef _kept_dtype(int types, bint mean)
cdef _sum_of_leaves(leaves, weights, bint mean)
cdef _as_leaf(result, Tensors tensors)


@cython.locals(place=Py_ssize_t, total=_LeafTotal)
cdef _add_leaves(structure, list totals, list leaves, weight)
cdef _final_leaf(_LeafTotal total, bint mean)
