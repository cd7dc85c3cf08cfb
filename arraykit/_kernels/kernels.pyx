"""The kernels. This one source is built once for each instruction set."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from libc.math cimport (
    INFINITY,
    NAN,
    copysign,
    fabs,
    fabsf,
    floor,
    fma,
    ilogb,
    isfinite,
    nextafter,
    pow,
    rint,
    sqrt,
)
from libc.stdint cimport (
    INT64_MAX,
    UINT64_MAX,
    int8_t,
    int16_t,
    int32_t,
    int64_t,
    uint8_t,
    uint16_t,
    uint32_t,
    uint64_t,
    uintptr_t,
)
from libc.stdlib cimport abs
from libc.string cimport memchr, memcpy, memmove

from arraykit._kernels.kinds cimport *
from arraykit._kernels.lanes cimport *
from arraykit._kernels.system cimport raised_events, reset_float_state, stayed_in_range, watch_range
from arraykit._kernels.team cimport most_threads
from arraykit._kernels.walk cimport LONG_TILE, MAX_RANK, OUT, Operand, Tile, Walk

cnp.import_array()

# What every operation uses: from bytes, to values, to the tiles of a walk.
include "basics.pxi"
include "transpose.pxi"
include "copy.pxi"
include "reals.pxi"
include "terms.pxi"
include "convert.pxi"
include "spans.pxi"
include "tiles.pxi"
include "pairs.pxi"

include "lane_sums.pxi"
include "sum.pxi"
include "sum_float.pxi"
include "sum_integer.pxi"
include "range.pxi"
include "ragged.pxi"
include "join.pxi"

include "constants.pxi"
include "log_exp.pxi"
include "power_real.pxi"
include "power_special.pxi"
include "power_tabled.pxi"
include "power_float.pxi"
include "power_complex.pxi"
include "power_integer.pxi"
include "power.pxi"
include "look_up.pxi"
