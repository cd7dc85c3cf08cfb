"""What the kernels take and return besides arrays, for the Python layer."""

cimport numpy as cnp

from arraykit._kernels cimport kinds

cnp.import_array()
cnp.import_ufunc()


cdef extern from "numpy/ufuncobject.h":
    int PyUFunc_GiveFloatingpointErrors(const char* name, int events) except -1


FLOAT_EVENTS = <int>(kinds.DIVIDE_BY_ZERO | kinds.FLOAT_OVERFLOW | kinds.INVALID)
INTEGER_OVERFLOW = <int>kinds.INTEGER_OVERFLOW
NEGATIVE_EXPONENT = <int>kinds.NEGATIVE_EXPONENT
TOO_COARSE = <int>kinds.TOO_COARSE

DRY = <int>kinds.DRY
RUNNING = <int>kinds.RUNNING
WATCH = <int>kinds.WATCH

STACKED = <int>kinds.STACKED
FLATTENED = <int>kinds.FLATTENED


def report_events(str function not None, int status):
    """Warn, raise or stay silent about the floating-point events, as `np.errstate` says."""
    PyUFunc_GiveFloatingpointErrors(function.encode(), status & <int>FLOAT_EVENTS)
