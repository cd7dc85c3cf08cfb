cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t


cdef struct Description:  # DLPack's DLTensor
    char* data
    int32_t device_type, device_number, rank
    uint8_t type_code, type_bits
    uint16_t type_lanes
    int64_t* shape
    int64_t* strides  # in elements
    uint64_t offset


@cython.final
cdef class Lender:
    cdef readonly object array_type
    cdef void* exchange

    cdef bint describe(self, array, Description* found) noexcept
    cpdef double bytes_of_batch(self, arrays, double limit) except -1
    cpdef borrow(self, array, dtype, owner)
