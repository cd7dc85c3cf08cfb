from arraykit._events cimport events_may_raise
from arraykit._interop._torch cimport unwrapped
from arraykit._running cimport RunningSum


cdef bint _add(RunningSum running, array, weight) except -1
