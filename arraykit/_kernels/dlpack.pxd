cpdef borrow(array, dtype)
