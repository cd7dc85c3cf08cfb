# The element types that the kernels know, and what a kernel can report.
cimport numpy as cnp


ctypedef unsigned char Kind

cdef enum:
    # The order is that of `_dtypes.NAMES`.
    BOOL
    INT8
    UINT8
    INT16
    UINT16
    INT32
    UINT32
    INT64
    UINT64
    FLOAT16
    BFLOAT16
    FLOAT32
    FLOAT64
    COMPLEX64
    COMPLEX128
    OTHER
    INT128  # internal: exact totals


cdef enum Status:
    # The floating-point events are numbered as NumPy's are.
    DIVIDE_BY_ZERO = 1
    FLOAT_OVERFLOW = 2
    INVALID = 8
    INTEGER_OVERFLOW = 16
    NEGATIVE_EXPONENT = 32
    TOO_COARSE = 64


cdef enum Mode:
    DRY = 1  # write nothing, and only learn the status
    RUNNING = 2  # the result is a running total, which Ctrl-C must not leave half done
    WATCH = 4  # report integer inputs that float64 cannot hold


cdef enum Pieces:
    STACKED = 1  # they lack the axis that they are joined along
    FLATTENED = 2  # each is a vector, or C-contiguous and taken as one


cdef inline bint is_integer(Kind kind) noexcept nogil:
    return kind <= UINT64 or kind == INT128


cdef inline bint is_signed(Kind kind) noexcept nogil:
    return kind in (INT8, INT16, INT32, INT64, INT128)


cdef inline bint is_complex(Kind kind) noexcept nogil:
    return kind in (COMPLEX64, COMPLEX128)


cdef inline Kind part_of(Kind kind) noexcept nogil:
    """The kind of a complex number's parts; any other kind itself."""
    return FLOAT32 if kind == COMPLEX64 else FLOAT64 if kind == COMPLEX128 else kind


cdef inline Py_ssize_t size_of(Kind kind) noexcept nogil:
    if kind in (BOOL, INT8, UINT8):
        return 1
    if kind in (INT16, UINT16, FLOAT16, BFLOAT16):
        return 2
    if kind in (INT32, UINT32, FLOAT32):
        return 4
    return 16 if kind in (COMPLEX128, INT128) else 8


cdef extern from "numpy/arrayobject.h":
    """
    /* Only some versions of ml_dtypes put the module before the name. */
    #define is_bfloat16(dtype) \
        (PyDataType_ELSIZE(dtype) == 2 && strstr((dtype)->typeobj->tp_name, "bfloat16") != NULL)
    """
    enum:
        NPY_HALF
        NPY_USERDEF

    bint is_bfloat16(cnp.dtype dtype)


cdef inline Kind kind_of(cnp.ndarray array) noexcept:
    return kind_of_dtype(<cnp.dtype>cnp.PyArray_DESCR(array))


cdef inline Kind kind_of_dtype(cnp.dtype dtype) noexcept:
    cdef int number = dtype.type_num
    if number <= cnp.NPY_ULONG:  # NumPy numbers these as we do, where a long has 64 bits
        return <Kind>number
    if number == cnp.NPY_FLOAT:
        return FLOAT32
    if number == cnp.NPY_DOUBLE:
        return FLOAT64
    if number == NPY_HALF:
        return FLOAT16
    if number == cnp.NPY_CFLOAT:
        return COMPLEX64
    if number == cnp.NPY_CDOUBLE:
        return COMPLEX128
    if number == cnp.NPY_LONGLONG:
        return INT64
    if number == cnp.NPY_ULONGLONG:
        return UINT64
    return BFLOAT16 if number >= NPY_USERDEF and is_bfloat16(dtype) else OTHER


cdef inline bint is_evenly_spaced(cnp.ndarray array, Py_ssize_t* spacing) noexcept:
    """Whether its elements, in C order, are a fixed number of bytes apart; if so, how many."""
    cdef Py_ssize_t elements = 1
    cdef int axis
    spacing[0] = cnp.PyArray_ITEMSIZE(array)
    for axis in range(array.ndim - 1, -1, -1):
        if array.shape[axis] > 1:
            if elements == 1:
                spacing[0] = array.strides[axis]
            elif array.strides[axis] != spacing[0] * elements:
                return False
            elements *= array.shape[axis]
    return True
