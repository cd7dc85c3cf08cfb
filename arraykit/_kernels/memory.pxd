cpdef empty(tuple shape, dtype, axes=*)
cpdef empty_vector(Py_ssize_t length, dtype)
