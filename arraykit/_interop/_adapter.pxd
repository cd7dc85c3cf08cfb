from arraykit._interop._small_joins cimport small_join
from arraykit._interop._torch cimport Tensors
from arraykit._operands cimport held_items

cdef tuple _LIBRARIES
cdef dict _MODULES


cdef bint _any_from(str module, str kind, values) except -1
cdef bint _any_labelled(values) except -1
cdef bint _any_lazy(values) except -1
cdef dict _by_keyword(tuple extras, tuple names, dict options)
cdef tuple _with_first(str name, tuple arguments, dict options)
cdef _collection(arrays, Tensors tensors, bint may_stream)
