import cython

from arraykit._events cimport events_may_raise
from arraykit._interop._torch cimport Tensors, unwrapped
from arraykit._running cimport RunningSum


@cython.final
cdef class _SharedSum:
    cdef readonly RunningSum running
    cdef readonly Tensors tensors
    cdef readonly object lock
    cdef object acquire, release

    @cython.locals(running=RunningSum, tensors=Tensors, held_tensors=bint, keep_total=bint)
    cpdef add(self, array, weight)
    cpdef read(self, bint mean, dtype, out, bint wrap)
