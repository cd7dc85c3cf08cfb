# The memory in which a walk describes its operands.

cdef enum:
    SPARE_OPERANDS = 512
    SPARE_RANK = 8


@cython.final
@cython.no_gc
cdef class Table:
    def __cinit__(self, Py_ssize_t count, int rank):
        cdef Operand* memory = <Operand*>malloc(count * sizeof(Operand))
        if not memory:
            raise MemoryError(f"cannot describe {count} operands")
        cdef owned_array operands = <Operand[:count]>memory
        operands.callback_free_data = free
        self.operands = operands
        self.strides = owned_array((count, rank), sizeof(Py_ssize_t), "l")


# Acquiring a memoryview takes as long as a small call, so small walks pass a table on.
cdef void* spare_table = <void*>None  # owns a reference
Py_INCREF(None)


cdef inline Table swap_spare(Table table):
    """Leave this table, or None, as the spare, and return the one before."""
    Py_INCREF(table)
    cdef void* previous = atomic_swap(&spare_table, <void*>table)
    table = <Table>previous
    Py_DECREF(table)
    return table


cdef inline Table take_table(Py_ssize_t count, int rank):
    if count > SPARE_OPERANDS or rank > SPARE_RANK:
        return Table(count, rank)
    cdef Table table = swap_spare(None)
    return Table(SPARE_OPERANDS, SPARE_RANK) if table is None else table


cdef inline void give_back(Table table) noexcept:
    if table.operands.shape[0] == SPARE_OPERANDS and table.strides.shape[1] == SPARE_RANK:
        swap_spare(table)
