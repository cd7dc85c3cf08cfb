"""Allocation of results, with a cache of large freed blocks.

Touching fresh pages costs more than filling them. Large results are therefore allocated through
a NumPy handler that keeps their blocks when they are freed. NumPy's default handler still owns
the memory, so huge pages work as usual.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uintptr_t
from libc.string cimport memmove, strcpy
from posix.mman cimport MADV_FREE, madvise
from posix.resource cimport RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit, rlimit
from posix.unistd cimport _SC_PAGESIZE, sysconf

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
    object new_array "PyArray_NewFromDescr"(
        void* type, cnp.dtype stolen, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides,
        void* data, int flags, void* base,
    )
    char PyArray_Type


cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_mutex_t:
        pass

    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
    int pthread_atfork(void (*)() noexcept nogil, void (*)() noexcept nogil,
                       void (*)() noexcept nogil)


cdef enum:
    LARGE = 32 << 20  # bytes; glibc reuses smaller blocks itself
    SLOTS = 64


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


cdef size_t size_class(size_t size) noexcept nogil:
    """Round up by at most a sixteenth, so that results of nearly one size share blocks."""
    cdef size_t unit = 1
    while size >= LARGE and unit <= size >> 5:
        unit <<= 1
    return (size + unit - 1) & ~(unit - 1)


cdef bint address_space_is_limited() noexcept nogil:
    cdef rlimit space, data
    getrlimit(RLIMIT_AS, &space)
    getrlimit(RLIMIT_DATA, &data)
    return space.rlim_cur != RLIM_INFINITY or data.rlim_cur != RLIM_INFINITY


cdef void* take(int slot) noexcept nogil:
    global kept_count, kept_bytes
    cdef void* address = kept[slot].address
    kept_bytes -= kept[slot].size
    kept_count -= 1
    memmove(&kept[slot], &kept[slot + 1], (kept_count - slot) * sizeof(Block))
    return address


cdef void shrink_to(size_t allowed) noexcept nogil:
    cdef size_t size
    while kept_bytes > allowed or kept_count == SLOTS:
        size = kept[0].size
        default.free(default.ctx, take(0), size)


cdef void empty_and_unlock() noexcept nogil:
    shrink_to(0)
    unlock()


cdef void* allocate(void* context, size_t size) noexcept nogil:
    cdef void* address = NULL
    cdef int slot
    size = size_class(size)
    lock()
    for slot in range(kept_count - 1, -1, -1):
        if kept[slot].size == size:
            address = take(slot)
            break
    unlock()
    if not address:
        address = default.malloc(default.ctx, size)
    if not address:
        lock()
        empty_and_unlock()
        address = default.malloc(default.ctx, size)
    return address


cdef void* allocate_zeros(void* context, size_t count, size_t size) noexcept nogil:
    return default.calloc(default.ctx, size_class(count * size), 1)


cdef void* reallocate(void* context, void* address, size_t size) noexcept nogil:
    return default.realloc(default.ctx, address, size_class(size))


cdef bint make_reclaimable(void* address, size_t size) noexcept nogil:
    cdef uintptr_t page = sysconf(_SC_PAGESIZE)
    cdef uintptr_t start = (<uintptr_t>address + page - 1) & ~(page - 1)
    cdef uintptr_t end = (<uintptr_t>address + size) & ~(page - 1)
    return madvise(<void*>start, end - start, MADV_FREE) == 0


cdef void release(void* context, void* address, size_t size) noexcept nogil:
    global kept_count, kept_bytes
    size = size_class(size)
    cdef size_t allowed = 0 if address_space_is_limited() else capacity
    cdef bint keep = address and LARGE <= size <= allowed and make_reclaimable(address, size)
    lock()
    shrink_to(allowed - size if keep else allowed)
    if keep:
        kept[kept_count] = Block(address, size)
        kept_count += 1
        kept_bytes += size
    unlock()
    if not keep:
        default.free(default.ctx, address, size)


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


def empty(tuple shape not None, cnp.dtype dtype not None, axes=None):
    """A new array. `axes` lists its axes from the slowest; the default is C order."""
    cdef cnp.npy_intp extents[64]
    cdef cnp.npy_intp strides[64]
    cdef int axis, rank = len(shape)
    cdef size_t size = dtype.itemsize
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

    previous = None
    if LARGE <= size <= capacity and not address_space_is_limited():
        previous = PyDataMem_SetHandler(handler_capsule)
    try:
        Py_INCREF(dtype)
        return new_array(
            &PyArray_Type, dtype, rank, extents, NULL if axes is None else &strides[0], NULL, 0, NULL
        )
    finally:
        if previous is not None:
            PyDataMem_SetHandler(previous)
