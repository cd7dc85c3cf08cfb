from arraykit._kernels.arrays cimport Survey, axes_like, is_writable_block, near
from arraykit._kernels.memory cimport empty


cpdef new_result(Survey found, tuple shape, dtype)
cpdef check_out(out)
cpdef check_out_shape(out, shape, bint broadcasts=*)
cpdef tuple safe_target(out, list arrays, bint elementwise=*)
