from arraykit._interop._torch cimport Tensors
from arraykit._operands cimport held_items

cdef tuple _SUMS, _JOINS, _LIBRARIES
cdef dict _MODULES


cdef bint _any_from(str module, str kind, values) except -1
cdef bint _any_labelled(values) except -1
cdef bint _any_lazy(values) except -1
cdef _call(function, str name, routed, tuple arguments, dict options)
cdef _collection(arrays, Tensors tensors, bint may_stream)
