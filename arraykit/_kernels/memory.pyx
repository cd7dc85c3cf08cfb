"""Allocation of results, with a cache of large freed blocks.

Touching fresh pages costs more than filling them. Large results are therefore allocated through
a NumPy handler that keeps their blocks when they are freed. NumPy's default handler still owns
the memory, so huge pages work as usual.
"""

cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy, memmove, memset, strcpy
from posix.mman cimport MADV_FREE, madvise
from posix.resource cimport RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit, rlimit

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void* ctx, size_t size) noexcept nogil
        void* (*calloc)(void* ctx, size_t count, size_t size) noexcept nogil
        void* (*realloc)(void* ctx, void* block, size_t size) noexcept nogil
        void (*free)(void* ctx, void* block, size_t size) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char name[127]
        unsigned char version
        PyDataMemAllocator allocator

    void* PyDataMem_DefaultHandler
    object PyDataMem_SetHandler(object handler)
    object PyArray_NewFromDescr(
        void* type, cnp.dtype stolen, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides,
        void* data, int flags, void* base,
    )
    char PyArray_Type


cdef extern from "<pthread.h>" nogil:
    """
    static __thread int in_large_batch;
    """
    bint in_large_batch  # this thread is making many results that are large together

    ctypedef struct pthread_mutex_t:
        pass

    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
    int pthread_atfork(void (*)() noexcept nogil, void (*)() noexcept nogil,
                       void (*)() noexcept nogil)


cdef enum:
    LARGE = 32 << 20  # bytes; glibc reuses smaller blocks itself
    MEDIUM = 256 << 10  # but it gives them back to the system when many are freed at once
    SLOTS = 1024
    HUGE_PAGE = 2 << 20
    PAGE = 64 << 10  # a multiple of any ordinary page
    HEADER = 64  # keeps the data aligned to a cache line


# A block's data starts a header after a page's boundary, and a large block's after a huge page's:
# marking a huge page reclaimable takes as long as marking a small one. The header holds the Block
# while the data is in use.
cdef struct Block:
    void* address
    size_t size


cdef Block kept[SLOTS]  # oldest first
cdef int kept_count = 0
cdef size_t kept_bytes = 0, capacity = 0
cdef pthread_mutex_t mutex
cdef PyDataMemAllocator default = (
    <PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")
).allocator


cdef void lock() noexcept nogil:
    pthread_mutex_lock(&mutex)


cdef void unlock() noexcept nogil:
    pthread_mutex_unlock(&mutex)


cdef inline size_t page_for(size_t size) noexcept nogil:
    return HUGE_PAGE if size >= LARGE else PAGE


cdef size_t size_class(size_t size) noexcept nogil:
    """Round up to pages and by up to a sixteenth, so that like results share blocks."""
    cdef size_t unit = page_for(size)
    while unit <= size >> 5:
        unit <<= 1
    return (size + unit - 1) & ~(unit - 1)


cdef inline size_t padded_size(Block block) noexcept nogil:
    return block.size + page_for(block.size) + HEADER


cdef inline Block* header_in(Block block) noexcept nogil:
    cdef uintptr_t page = page_for(block.size)
    return <Block*>((<uintptr_t>block.address + page - 1) & ~(page - 1))


cdef inline Block block_of(void* data) noexcept nogil:
    return (<Block*>(<char*>data - HEADER))[0]


cdef void discard(Block block) noexcept nogil:
    default.free(default.ctx, block.address, padded_size(block))


cdef bint address_space_is_limited() noexcept nogil:
    cdef rlimit space, data
    getrlimit(RLIMIT_AS, &space)
    getrlimit(RLIMIT_DATA, &data)
    return space.rlim_cur != RLIM_INFINITY or data.rlim_cur != RLIM_INFINITY


cdef Block take(int slot) noexcept nogil:
    global kept_count, kept_bytes
    cdef Block block = kept[slot]
    kept_bytes -= block.size
    kept_count -= 1
    memmove(&kept[slot], &kept[slot + 1], (kept_count - slot) * sizeof(Block))
    return block


cdef void shrink_to(size_t allowed) noexcept nogil:
    while kept_bytes > allowed or kept_count == SLOTS:
        discard(take(0))


cdef void empty_and_unlock() noexcept nogil:
    shrink_to(0)
    unlock()


cdef void* allocate(void* context, size_t size) noexcept nogil:
    cdef Block block = Block(NULL, size_class(size))
    cdef int slot
    lock()
    for slot in range(kept_count - 1, -1, -1):
        if kept[slot].size == block.size:
            block = take(slot)
            break
    unlock()
    if not block.address:
        block.address = default.malloc(default.ctx, padded_size(block))
    if not block.address:
        lock()
        empty_and_unlock()
        block.address = default.malloc(default.ctx, padded_size(block))
    if not block.address:
        return NULL
    header_in(block)[0] = block
    return <char*>header_in(block) + HEADER


cdef void* allocate_zeros(void* context, size_t count, size_t size) noexcept nogil:
    cdef void* data = allocate(context, count * size)
    return memset(data, 0, count * size) if data else NULL


cdef void* reallocate(void* context, void* data, size_t size) noexcept nogil:
    cdef void* moved = allocate(context, size)
    if moved and data:
        memcpy(moved, data, min(size, block_of(data).size))
        release(context, data, 0)
    return moved


cdef void release(void* context, void* data, size_t size) noexcept nogil:
    global kept_count, kept_bytes
    if not data:
        return
    cdef Block block = block_of(data)
    cdef size_t allowed = 0 if address_space_is_limited() else capacity
    cdef bint keep = (
        MEDIUM <= block.size <= allowed
        and madvise(header_in(block), block.size, MADV_FREE) == 0
    )
    lock()
    shrink_to(allowed - block.size if keep else allowed)
    if keep:
        kept[kept_count] = block
        kept_count += 1
        kept_bytes += block.size
    unlock()
    if not keep:
        discard(block)


cdef PyDataMem_Handler handler
strcpy(handler.name, "arraykit")
handler.version = 1
handler.allocator = PyDataMemAllocator(NULL, allocate, allocate_zeros, reallocate, release)
cdef object handler_capsule = PyCapsule_New(&handler, "mem_handler", NULL)

pthread_mutex_init(&mutex, NULL)
# A child would copy kept pages on its first write, which is no faster than fresh ones.
pthread_atfork(lock, unlock, empty_and_unlock)


def set_capacity(size_t size):
    global capacity
    capacity = size


def cached_bytes():
    return kept_bytes


def release_all():
    lock()
    empty_and_unlock()


@cython.final
cdef class Batch:
    """Within this context, results that come to `size` bytes in all count as one."""

    cdef bint is_large, outer

    def __cinit__(self, double size):
        self.is_large = size >= LARGE

    def __enter__(self):
        global in_large_batch
        self.outer, in_large_batch = in_large_batch, self.is_large

    def __exit__(self, *exception):
        global in_large_batch
        in_large_batch = self.outer


cpdef empty(tuple shape, dtype, axes=None):
    """A new array. `axes` lists its axes from the slowest; the default is C order."""
    cdef cnp.npy_intp extents[64]
    cdef cnp.npy_intp strides[64]
    cdef cnp.npy_intp* order = NULL if axes is None else &strides[0]
    cdef int axis, rank = len(shape)
    cdef size_t size = (<cnp.dtype?>dtype).itemsize
    if rank > 64:
        raise ValueError(f"the result would have {rank} dimensions, but NumPy allows 64")
    for axis in range(rank):
        extents[axis] = shape[axis]
    # If `size` wraps around, NumPy refuses the shape.
    if axes is None:
        for axis in range(rank):
            size *= extents[axis]
    else:
        for axis in reversed(axes):
            strides[axis] = size
            size *= extents[axis] or 1
    return new_array(<cnp.dtype>dtype, rank, extents, order, size)


cpdef empty_vector(Py_ssize_t length, dtype):
    cdef size_t size = <size_t>length * (<cnp.dtype?>dtype).itemsize
    return new_array(<cnp.dtype>dtype, 1, <cnp.npy_intp*>&length, NULL, size)


cdef object new_array(
    cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides, size_t size
):
    previous = None
    cdef bint is_worth_keeping = size >= LARGE or (size >= MEDIUM and in_large_batch)
    if is_worth_keeping and size <= capacity and not address_space_is_limited():
        previous = PyDataMem_SetHandler(handler_capsule)
    try:
        Py_INCREF(dtype)
        return PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, strides, NULL, 0, NULL)
    finally:
        if previous is not None:
            PyDataMem_SetHandler(previous)
