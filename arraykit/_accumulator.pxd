from arraykit._events cimport events_may_raise
from arraykit._interop._torch cimport Tensors, unwrapped
from arraykit._running cimport RunningSum


cdef _add(RunningSum running, Tensors tensors, array, weight)
