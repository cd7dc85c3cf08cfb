# The small pieces from which all loops are made.

cdef enum:
    BLOCK = 64  # elements; every run that a kernel sees is at least this long
    CACHE_LINE = 64
    READ_AHEAD = 2048  # bytes: about what one core takes in while memory answers

ctypedef fused reals:
    Doubles
    Floats

ctypedef fused integer:
    int8_t
    uint8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t
    int128_t

# Arithmetic modulo 2**bits is the same for signed and unsigned values.
ctypedef fused modular:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    uint128_t

ctypedef fused item:
    uint8_t
    Item2
    Item4
    Item8
    Item16


cdef struct Sink:
    char* data
    bint streams  # the run is whole cache lines of a large result, and will not be read back


cdef inline void ask_for(const char* source, Py_ssize_t size) noexcept nogil:
    cdef int line
    for line in range(blocks_in(size, CACHE_LINE)):
        prefetch(source + line * CACHE_LINE)


cdef inline void read_ahead(const char* source, Py_ssize_t size) noexcept nogil:
    """Ask for what follows these bytes. A loop that computes has too few loads in flight."""
    ask_for(source + READ_AHEAD, size)


# The last block of a run overlaps the one before it, so no loop needs a scalar remainder.
cdef inline Py_ssize_t blocks_in(Py_ssize_t count, Py_ssize_t length) noexcept nogil:
    return (count + length - 1) // length


cdef inline Py_ssize_t block_start(
    Py_ssize_t block, Py_ssize_t count, Py_ssize_t length
) noexcept nogil:
    return min(block * length, count - length)


cdef inline Py_ssize_t skew_for(
    const char* target, Py_ssize_t count, Py_ssize_t length, Py_ssize_t size
) noexcept nogil:
    """Elements by which to move all blocks but the first back, so that stores are aligned."""
    return <uintptr_t>target % VECTOR_BYTES // size % length if count >= 8 * length else 0


cdef inline Py_ssize_t skewed_start(
    Py_ssize_t block, Py_ssize_t count, Py_ssize_t length, Py_ssize_t skew
) noexcept nogil:
    return min(max(block * length - skew, 0), count - length)


cdef inline double two_to(int exponent) noexcept nogil:
    cdef uint64_t pattern = <uint64_t>(exponent + 1023) << 52
    cdef double value
    memcpy(&value, &pattern, sizeof(double))
    return value


cdef inline uint64_t bits_of(double value) noexcept nogil:
    cdef uint64_t pattern
    memcpy(&pattern, &value, sizeof(double))
    return pattern


cdef inline int exponent_in(uint64_t pattern) noexcept nogil:
    return <int>(pattern << 1 >> 53) - 1023


cdef inline Words in_each_lane(uint64_t value, int size) noexcept nogil:
    cdef uint64_t lane = UINT64_MAX >> (64 - 8 * size)
    return repeat((value & lane) * (UINT64_MAX // lane))


cdef inline Words sign_of(reals x) noexcept nogil:
    return bits(x) & bits(like(x, -0.0))


cdef inline reals magnitude(reals x) noexcept nogil:
    return bits_like(x, bits(x) & ~bits(like(x, -0.0)))


cdef inline int top_bit(uint64_t n) noexcept nogil:
    return 63 - leading_zeros(n)
