cpdef empty(tuple shape, dtype, axes=*)
