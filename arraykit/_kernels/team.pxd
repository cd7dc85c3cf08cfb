cdef class Task:
    cdef int fatal  # status bits that make the remaining work pointless
    cdef bint stays_serial
    cdef bint uninterruptible

    cdef int work(self, Py_ssize_t first, Py_ssize_t last) noexcept nogil
    cdef int run(self, Py_ssize_t items, double cost) except -1


cdef int most_threads() noexcept
cpdef int size() noexcept
