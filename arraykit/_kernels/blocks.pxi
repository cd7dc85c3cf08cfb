# The cache of freed blocks.
#
# A kept block is marked as reclaimable, so that the kernel can take its pages. Marking them and
# dirtying them again takes half as long as filling them, so a block that a loop keeps coming back
# for is marked only once it has been idle for a moment, by a thread that then ends.

cdef enum:
    LARGE = 32 << 20  # bytes; glibc reuses smaller blocks itself
    MEDIUM = 256 << 10  # but it gives them back to the system when many are freed at once
    SLOTS = 1024
    HUGE_PAGE = 2 << 20
    PAGE = 64 << 10  # a multiple of any ordinary page
    HEADER = 64  # keeps the data aligned to a cache line
    MOMENT = 50_000_000  # nanoseconds
    LOOP = 3  # reuses in a row, each within a moment


# A block's data starts a header after a page's boundary, and a large block's after a huge page's:
# marking a huge page reclaimable takes as long as marking a small one. The header holds the Block
# while the data is in use.
cdef struct Block:
    void* address
    size_t size
    int64_t freed_at
    int quick_reuses
    bint is_marked


cdef Block kept[SLOTS]  # oldest first
cdef int kept_count = 0
cdef size_t kept_bytes = 0, capacity = 0
cdef pthread_mutex_t mutex
cdef pthread_t marker
cdef bint has_marker = False, is_marking = False, is_forking = False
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
    cdef Block block = Block(NULL, size_class(size), 0, 0, False)
    cdef int slot
    lock()
    for slot in range(kept_count - 1, -1, -1):
        if kept[slot].size == block.size:
            block = take(slot)
            block.quick_reuses = min(block.quick_reuses + 1, <int>LOOP)
            block.quick_reuses *= nanoseconds() - block.freed_at < MOMENT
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


cdef bint mark(Block* block) noexcept nogil:
    block.is_marked = madvise(header_in(block[0]), block.size, MADV_FREE) == 0
    return block.is_marked


cdef void* mark_idle_blocks(void* argument) noexcept nogil:
    global is_marking
    cdef int slot = 0
    cdef int64_t wait
    lock()
    while slot < kept_count:
        wait = kept[slot].freed_at + MOMENT - nanoseconds()
        if kept[slot].is_marked:
            slot += 1
        elif wait > 0 and not is_forking:
            unlock()
            usleep(wait // 1000)
            lock()
            slot = 0
        elif not mark(&kept[slot]):
            discard(take(slot))
    is_marking = False
    unlock()
    return NULL


cdef bint will_be_marked() noexcept nogil:
    """Start the marking thread, unless it is at work. The caller holds the lock."""
    global has_marker, is_marking
    if not (is_marking or is_forking):
        if has_marker:
            pthread_join(marker, NULL)
        has_marker = is_marking = pthread_create(&marker, NULL, mark_idle_blocks, NULL) == 0
    return is_marking


cdef void release(void* context, void* data, size_t size) noexcept nogil:
    global kept_count, kept_bytes
    if not data:
        return
    cdef Block block = block_of(data)
    cdef size_t allowed = 0 if address_space_is_limited() else capacity
    block.freed_at, block.is_marked = nanoseconds(), False
    lock()
    cdef bint keep = MEDIUM <= block.size <= allowed and (
        (block.quick_reuses == LOOP and will_be_marked()) or mark(&block)
    )
    shrink_to(allowed - block.size if keep else allowed)
    if keep:
        kept[kept_count] = block
        kept_count += 1
        kept_bytes += block.size
    unlock()
    if not keep:
        discard(block)


cdef void before_fork() noexcept nogil:
    """End the marking thread, since Python warns of a fork beside other threads."""
    global is_forking, has_marker
    lock()
    cdef bint must_join = has_marker
    is_forking, has_marker = True, False
    unlock()
    if must_join:
        pthread_join(marker, NULL)
    lock()


cdef void after_fork_in_parent() noexcept nogil:
    global is_forking
    is_forking = False
    unlock()


cdef void after_fork_in_child() noexcept nogil:
    """A child would copy kept pages on its first write, which is no faster than fresh ones."""
    global is_forking, is_marking
    is_forking = is_marking = False
    empty_and_unlock()


pthread_mutex_init(&mutex, NULL)
pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child)
