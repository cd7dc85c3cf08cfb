# Vector types are declared to Cython as scalars, so that C's own operators act on every lane.
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "lanes.h" nogil:
    enum:
        VECTOR_BYTES
        LANES  # doubles in a vector
        HAS_AVX512
        HAS_FMA
        HAS_FLOAT16

    ctypedef double Doubles
    ctypedef float Floats  # twice as many lanes
    ctypedef uint64_t Words  # also a mask: all ones in the lanes where a comparison holds
    ctypedef uint32_t HalfWords  # as many lanes as Doubles
    ctypedef uint16_t QuarterWords  # likewise; only for `emit`
    ctypedef uint8_t Bytes16

    # Cython tells fused types apart by their stand-ins; these two are not the 64-bit types'.
    ctypedef long long int128_t
    ctypedef unsigned long uint128_t

    # Elements of a given size at any address.
    ctypedef uint16_t Item2
    ctypedef uint32_t Item4
    ctypedef uint64_t Item8
    ctypedef uint128_t Item16

    ctypedef struct Buffer:  # aligned to a cache line
        char bytes[16384]

    # These take Floats as well as Doubles.
    Doubles load_like(Doubles model, const void* source)
    void store(void* target, Doubles value)
    Doubles like(Doubles model, double value)  # `value` in every lane of the model's type
    Words bits(Doubles value)
    Doubles bits_like(Doubles model, Words value)
    Words less(Doubles a, Doubles b)  # raises "invalid" on NaN
    Words unordered(Doubles a, Doubles b)  # either is NaN
    Words equal(Doubles a, Doubles b)
    Doubles choose(Words mask, Doubles if_set, Doubles otherwise)
    Doubles smaller(Doubles limit, Doubles value)  # a NaN value passes through
    Doubles larger(Doubles limit, Doubles value)  # likewise
    Doubles mul_add(Doubles a, Doubles b, Doubles c)  # rounds once where HAS_FMA
    Doubles square_root(Doubles value)
    Doubles nearest(Doubles value)  # whole number, ties to even

    Floats no_floats()  # zeros, as a model for the above
    Doubles load(const void* source)
    bint any_lane(Words mask)
    Doubles splat(double value)
    Doubles from_bits(Words value)
    Doubles even_lanes(Doubles a, Doubles b)  # a0 b0 a2 b2 ...
    Doubles odd_lanes(Doubles a, Doubles b)  # a1 b1 a3 b3 ...
    # By the low four bits, in 16 rows of two: stored by column if HAS_AVX512, else by row.
    void look_up_row(const double* table, Words index, Doubles* left, Doubles* right)

    # Only where HAS_AVX512.
    Doubles avx512_exponent(Doubles value)
    Doubles avx512_significand(Doubles value)
    Floats avx512_look_up(const float* table, Words index)  # by the low five bits of 32
    Words avx512_least(Words a, Words b)  # of unsigned 32-bit lanes
    # Four bits of `responses` for each class of x (quiet NaN, signalling NaN, 0, 1, -inf, inf,
    # negative, positive) keep the value (0) or replace it.
    Floats avx512_fix_up(Floats value, Floats x, Words responses)
    Doubles avx512_clamp(Doubles value, Doubles limit)
    Doubles avx512_scale(Doubles value, Doubles exponent)  # an infinite one overrides a NaN value
    Floats avx512_fraction(Floats value)  # less its nearest whole number; 0 for an infinity
    Floats avx512_largest(Floats a, Floats b)  # of their magnitudes, ignoring NaN

    # Conversions of LANES elements.
    HalfWords load_int8(const void* source)
    HalfWords load_uint8(const void* source)
    HalfWords load_int16(const void* source)
    HalfWords load_uint16(const void* source)
    HalfWords load_high_halves(const void* source)  # 16 bits into the top of each lane
    HalfWords load_int32(const void* source)
    Doubles load_int64(const void* source)
    Doubles load_uint64(const void* source)
    Doubles load_float32(const void* source)
    HalfWords load_float16(const void* source)  # as float32's bits; only where HAS_FLOAT16
    QuarterWords to_float16(HalfWords float_bits)  # likewise
    QuarterWords low_halves(HalfWords value)  # of lanes below 2**16
    Doubles ints_to_doubles(HalfWords value)  # the lanes are signed
    HalfWords float_bits(Doubles value)  # rounds to float32
    Doubles from_float_bits(HalfWords value)
    Words widen_words(HalfWords value)
    HalfWords narrow_words(Words value)
    Words load_as_int32(const void* source, int size, bint is_signed)  # twice as many, of 1 or 2
    Floats floats_from_float16(const void* source)  # only where HAS_FLOAT16
    HalfWords floats_to_float16(Floats value)  # likewise; only for `emit`

    Bytes16 load_bytes16(const void* source)
    Words load_strips(const char** sources, int step, Py_ssize_t at)  # 16 bytes of every step-th
    Bytes16 zip_narrow(Bytes16 a, Bytes16 b, int itemsize, bint high)  # a0 b0 a1 b1 ...
    Words zip_wide(Words a, Words b, int itemsize, bint high)  # likewise, in each 16 bytes
    void emit(void* target, Doubles value, bint streams)  # aligned and past the cache if `streams`
    void prefetch(const void* address)

    # Integers in lanes of 1, 2, 4 or 8 bytes, modulo 2**bits.
    Words lanes_sum(Words a, Words b, int size)
    Words lanes_product(Words a, Words b, int size)
    Words lanes_equal(Words a, Words b, int size)
    Words repeat(uint64_t word)

    uint16_t swap16 "__builtin_bswap16"(uint16_t value)
    uint32_t swap32 "__builtin_bswap32"(uint32_t value)
    uint64_t swap64 "__builtin_bswap64"(uint64_t value)
    int leading_zeros "__builtin_clzll"(uint64_t value)
