/* Vector primitives: one name for what each instruction set spells differently.
   lanes.pxd says what each does. */
#pragma once
#include <stdint.h>
#include <string.h>

/* The kernels pass constants to `cdef inline` functions to specialise them. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#define PRIMITIVE static CYTHON_INLINE

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define X86(name) _mm_##name
#else
#define VECTOR_BYTES 16
#endif

#ifdef X86
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define LANES (VECTOR_BYTES / 8)
#define HAS_AVX512 (VECTOR_BYTES == 64)
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define HAS_FMA 1
#else
#define HAS_FMA 0
#endif

#define VECTOR(type, count) type __attribute__((vector_size((count) * sizeof(type))))
typedef VECTOR(double, LANES) Doubles;
typedef VECTOR(float, 2 * LANES) Floats;
typedef VECTOR(uint64_t, LANES) Words;
typedef VECTOR(uint32_t, LANES) HalfWords;
typedef VECTOR(float, LANES) HalfFloats;
typedef VECTOR(uint8_t, 16) Bytes16;

typedef __int128 int128_t __attribute__((aligned(8)));
typedef unsigned __int128 uint128_t __attribute__((aligned(8)));
typedef uint16_t Item2 __attribute__((aligned(1)));
typedef uint32_t Item4 __attribute__((aligned(1)));
typedef uint64_t Item8 __attribute__((aligned(1)));
typedef unsigned __int128 Item16 __attribute__((aligned(1)));
typedef struct { char bytes[16384]; } __attribute__((aligned(64))) Buffer;

#define LOAD(type, from) ({ type loaded_; memcpy(&loaded_, from, sizeof loaded_); loaded_; })
#define store(to, value) ({ __auto_type stored_ = (value); memcpy(to, &stored_, sizeof stored_); })
#define EACH_LANE(type, lane) \
    ({ type each_; for (unsigned i = 0; i < sizeof each_ / sizeof each_[0]; i++) each_[i] = lane; each_; })

/* Operations on Doubles and Floats alike. */
#define load(from) LOAD(Doubles, from)
#define load_like(model, from) LOAD(__typeof__(model), from)
#define no_floats() ((Floats){0})
#define splat(value) ((double)(value) - (Doubles){0})
#define like(model, value) _Generic(model, Floats: (float)(value) - (Floats){0}, default: splat(value))
#define bits(v) ((Words)(v))
#define from_bits(v) ((Doubles)(v))
#define bits_like(model, v) ((__typeof__(model))(v))
#define less(a, b) bits((a) < (b))
#define unordered(a, b) bits(((a) != (a)) | ((b) != (b)))
#define equal(a, b) bits((a) == (b))
PRIMITIVE Words blend(Words mask, Words a, Words b) { return (mask & a) | (~mask & b); }
#define choose(mask, a, b) bits_like(a, blend(mask, bits(a), bits(b)))
#define UNARY(name, for_floats, for_doubles) \
    PRIMITIVE Floats name##_floats(Floats v) { return for_floats; } \
    PRIMITIVE Doubles name##_doubles(Doubles v) { return for_doubles; }
#define square_root(v) _Generic(v, Floats: sqrt_floats, default: sqrt_doubles)(v)
#define nearest(v) _Generic(v, Floats: rint_floats, default: rint_doubles)(v)

#ifdef X86
UNARY(sqrt, X86(sqrt_ps)(v), X86(sqrt_pd)(v))
#define even_lanes(a, b) X86(unpacklo_pd)(a, b)
#define odd_lanes(a, b) X86(unpackhi_pd)(a, b)
#define smaller(limit, v) _Generic(v, Floats: X86(min_ps), default: X86(min_pd))(limit, v)
#define larger(limit, v) _Generic(v, Floats: X86(max_ps), default: X86(max_pd))(limit, v)
#else
UNARY(sqrt, EACH_LANE(Floats, __builtin_sqrtf(v[i])), EACH_LANE(Doubles, __builtin_sqrt(v[i])))
PRIMITIVE Doubles even_lanes(Doubles a, Doubles b) { return (Doubles){a[0], b[0]}; }
PRIMITIVE Doubles odd_lanes(Doubles a, Doubles b) { return (Doubles){a[1], b[1]}; }
#define smaller(limit, v) ({ __auto_type a_ = (limit); __auto_type b_ = (v); choose(less(a_, b_), a_, b_); })
#define larger(limit, v) ({ __auto_type c_ = (limit); __auto_type d_ = (v); choose(less(d_, c_), c_, d_); })
#endif

#if HAS_AVX512
UNARY(rint, _mm512_roundscale_ps(v, 8), _mm512_roundscale_pd(v, 8))
#define any_lane(mask) (_mm512_movepi32_mask((__m512i)(mask)) != 0)
#elif defined(__AVX2__)
UNARY(rint, _mm256_round_ps(v, 8), _mm256_round_pd(v, 8))
#define any_lane(mask) (_mm256_movemask_ps((__m256)(mask)) != 0)
#else
UNARY(rint, EACH_LANE(Floats, __builtin_rintf(v[i])), EACH_LANE(Doubles, __builtin_rint(v[i])))
PRIMITIVE int any_lane(Words mask) { return (mask[0] | mask[1]) != 0; }
#endif

#if defined(__FMA__)
#define mul_add(a, b, c) _Generic(a, Floats: X86(fmadd_ps), default: X86(fmadd_pd))(a, b, c)
#elif defined(__aarch64__)
PRIMITIVE Floats fma_floats(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
PRIMITIVE Doubles fma_doubles(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
#define mul_add(a, b, c) _Generic(a, Floats: fma_floats, default: fma_doubles)(a, b, c)
#else
#define mul_add(a, b, c) ((a) * (b) + (c))
#endif

PRIMITIVE void look_up_row(const double *table, Words index, Doubles *left, Doubles *right) {
#if HAS_AVX512
    *left = _mm512_permutex2var_pd(load(table), (__m512i)index, load(table + 8));
    *right = _mm512_permutex2var_pd(load(table + 16), (__m512i)index, load(table + 24));
#elif defined(__AVX2__)
    index = (index & 15) << 1;
    __asm__("" : "+m"(index)); /* loading the lanes leaves the vector ports free */
    Doubles even = _mm256_loadu2_m128d(table + index[2], table + index[0]);
    Doubles odd = _mm256_loadu2_m128d(table + index[3], table + index[1]);
    *left = _mm256_unpacklo_pd(even, odd), *right = _mm256_unpackhi_pd(even, odd);
#else
    Doubles even = load(table + 2 * (index[0] & 15)), odd = load(table + 2 * (index[1] & 15));
    *left = (Doubles){even[0], odd[0]}, *right = (Doubles){even[1], odd[1]};
#endif
}

#if HAS_AVX512
UNARY(exponent, _mm512_getexp_ps(v), _mm512_getexp_pd(v))
#define avx512_exponent(v) _Generic(v, Floats: exponent_floats, default: exponent_doubles)(v)
PRIMITIVE Floats significand_floats(Floats v) { return _mm512_getmant_ps(v, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero); }
PRIMITIVE Doubles significand_doubles(Doubles v) { return _mm512_getmant_pd(v, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero); }
#define avx512_significand(v) _Generic(v, Floats: significand_floats, default: significand_doubles)(v)
#define avx512_look_up(table, index) \
    _mm512_permutex2var_ps(LOAD(Floats, table), (__m512i)(index), LOAD(Floats, (table) + 16))
#define avx512_fix_up(v, x, responses) _mm512_fixupimm_ps(v, x, (__m512i)(responses), 0)
#define avx512_least(a, b) bits(_mm512_min_epu32((__m512i)(a), (__m512i)(b)))
#define avx512_clamp(v, limit) _mm512_range_pd(v, limit, 2)
PRIMITIVE Floats scale_floats(Floats v, Floats k) { return _mm512_scalef_ps(v, k); }
PRIMITIVE Doubles scale_doubles(Doubles v, Doubles k) { return _mm512_scalef_pd(v, k); }
#define avx512_scale(v, k) _Generic(v, Floats: scale_floats, default: scale_doubles)(v, k)
#define avx512_fraction(v) _mm512_reduce_ps(v, 8)
#define avx512_largest(a, b) _mm512_range_ps(a, b, 11)
#else
#define ABSENT(v, ...) (__builtin_trap(), v)
#define avx512_exponent ABSENT
#define avx512_significand ABSENT
#define avx512_look_up(table, index) ABSENT((Floats)(index))
#define avx512_fix_up(v, x, responses) ABSENT(((void)(responses), v))
#define avx512_least(a, b) ABSENT(((void)(b), a))
#define avx512_clamp ABSENT
#define avx512_scale ABSENT
#define avx512_fraction ABSENT
#define avx512_largest(a, b) ABSENT(((void)(b), a))
#endif

/* Conversions of LANES values. Compilers split the generic forms of the wide ones in two. */
#define CONVERT(type, from, result) __builtin_convertvector(LOAD(VECTOR(type, LANES), from), result)
#if VECTOR_BYTES > 16
#define HAS_FLOAT16 1
PRIMITIVE __m128i load_low(const void *from, int size) {
    return size == 16 ? _mm_loadu_si128(from)
         : size == 8  ? _mm_loadl_epi64(from) : _mm_cvtsi32_si128(LOAD(int32_t, from));
}
#if HAS_AVX512
#define HALF(name) _mm256_##name
typedef __m256i HalfInteger;
#define load_in_each_half(from) _mm256_broadcastsi128_si256(load_low(from, 16))
#define floats_of(v) _mm512_cvtpd_ps(v)
#define ints_to_doubles(v) _mm512_cvtepi32_pd((__m256i)(v))
#define low_halves(v) _mm256_cvtepi32_epi16((__m256i)(v))
#define to_float16(v) _mm256_cvtps_ph((HalfFloats)(v), 0)
#else
#define HALF(name) _mm_##name
typedef __m128i HalfInteger;
#define load_in_each_half(from) load_low(from, 8)
#define floats_of(v) _mm256_cvtpd_ps(v)
#define ints_to_doubles(v) _mm256_cvtepi32_pd((__m128i)(v))
#define low_halves(v) _mm_packus_epi32((__m128i)(v), (__m128i){0})[0]
#define to_float16(v) _mm_cvtps_ph((HalfFloats)(v), 0)[0]
#endif
#define TO_HIGH_HALVES ((HalfInteger)EACH_LANE(HalfWords, 0x01008080 + i * 0x02020000))
#define load_high_halves(from) ((HalfWords)HALF(shuffle_epi8)(load_in_each_half(from), TO_HIGH_HALVES))
#define doubles_of(v) X86(cvtps_pd)(v)
#define WIDEN_8(type, name, from) X86(cvt##name##_epi32)(load_low(from, 2 * LANES))
#define WIDEN_16(type, name, from) X86(cvt##name##_epi32)(LOAD(HalfInteger, from))
#define EXTEND(type, name, from) ((HalfWords)HALF(cvt##name##_epi32)(load_low(from, LANES * sizeof(type))))
#define load_float16(from) ((HalfWords)HALF(cvtph_ps)(load_low(from, 2 * LANES)))
#define floats_from_float16(from) X86(cvtph_ps)(LOAD(HalfInteger, from))
#define floats_to_float16(v) X86(cvtps_ph)(v, 0)
#else
#define floats_of(v) __builtin_convertvector(v, HalfFloats)
#define doubles_of(v) __builtin_convertvector(v, Doubles)
#define ints_to_doubles(v) __builtin_convertvector((VECTOR(int32_t, LANES))(v), Doubles)
#define low_halves(v) __builtin_convertvector(v, VECTOR(uint16_t, LANES))
#define EXTEND(type, name, from) CONVERT(type, from, HalfWords)
#define WIDEN_8(type, name, from) __builtin_convertvector(LOAD(VECTOR(type, 4), from), VECTOR(int32_t, 4))
#define WIDEN_16 WIDEN_8
#define load_high_halves(from) (load_uint16(from) << 16)
#ifdef __aarch64__
#define HAS_FLOAT16 1
#define load_float16(from) \
    ((HalfWords)vget_low_f32(vcvt_f32_f16(vreinterpret_f16_u32(vdup_n_u32(LOAD(uint32_t, from))))))
#define to_float16(v) vreinterpret_u32_f16(vcvt_f16_f32(vcombine_f32((HalfFloats)(v), vdup_n_f32(0))))[0]
#define floats_from_float16(from) ((Floats)vcvt_f32_f16(LOAD(float16x4_t, from)))
#define floats_to_float16(v) vcvt_f16_f32((float32x4_t)(v))
#else
#define HAS_FLOAT16 0
#define load_float16(from) (__builtin_trap(), (HalfWords){0})
#define to_float16(v) (__builtin_trap(), 0)
#define floats_from_float16(from) (__builtin_trap(), no_floats())
#define floats_to_float16(v) ((void)(v), to_float16(v))
#endif
#endif

#define load_int8(from) EXTEND(int8_t, epi8, from)
#define load_uint8(from) EXTEND(uint8_t, epu8, from)
#define load_int16(from) EXTEND(int16_t, epi16, from)
#define load_uint16(from) EXTEND(uint16_t, epu16, from)
#define load_int32(from) LOAD(HalfWords, from)
#define load_int64(from) CONVERT(int64_t, from, Doubles)
#define load_uint64(from) CONVERT(uint64_t, from, Doubles)
#define load_float32(from) doubles_of(LOAD(HalfFloats, from))
#define float_bits(v) ((HalfWords)floats_of(v))
#define from_float_bits(v) doubles_of((HalfFloats)(v))
#define widen_words(v) __builtin_convertvector(v, Words)
#define narrow_words(v) __builtin_convertvector(v, HalfWords)
PRIMITIVE Words load_as_int32(const void *from, int size, int is_signed) {
    if (size == 1) return bits(is_signed ? WIDEN_8(int8_t, epi8, from) : WIDEN_8(uint8_t, epu8, from));
    return bits(is_signed ? WIDEN_16(int16_t, epi16, from) : WIDEN_16(uint16_t, epu16, from));
}

/* Moving bytes. */
#define load_bytes16(from) LOAD(Bytes16, from)
#ifdef X86
#define ZIP(X, a, b, width) (high ? X(unpackhi_epi##width)(a, b) : X(unpacklo_epi##width)(a, b))
#define SSE(name) _mm_##name
typedef VECTOR(long long, LANES) Integers;
#define ZIP_NARROW(width) (Bytes16)ZIP(SSE, (__m128i)a, (__m128i)b, width)
#define ZIP_WIDE(width) (Words)ZIP(X86, (Integers)a, (Integers)b, width)
#else
#define ITEMS(width, v) (uint##width##_t __attribute__((vector_size(16))))(v)
#define ZIP_NARROW(width) (Bytes16)(high ? vzip2q_u##width(ITEMS(width, a), ITEMS(width, b)) \
                                         : vzip1q_u##width(ITEMS(width, a), ITEMS(width, b)))
#define ZIP_WIDE(width) (Words)ZIP_NARROW(width)
#endif
#define BY_SIZE(ZIP) (size == 1 ? ZIP(8) : size == 2 ? ZIP(16) : size == 4 ? ZIP(32) : ZIP(64))
PRIMITIVE Bytes16 zip_narrow(Bytes16 a, Bytes16 b, int size, int high) { return BY_SIZE(ZIP_NARROW); }
PRIMITIVE Words zip_wide(Words a, Words b, int size, int high) { return BY_SIZE(ZIP_WIDE); }

PRIMITIVE Words load_strips(const char **sources, int step, intptr_t at) {
#if HAS_AVX512
    __m512i v = _mm512_castsi128_si512(load_low(sources[0] + at, 16));
    v = _mm512_inserti32x4(v, load_low(sources[step] + at, 16), 1);
    v = _mm512_inserti32x4(v, load_low(sources[2 * step] + at, 16), 2);
    return (Words)_mm512_inserti32x4(v, load_low(sources[3 * step] + at, 16), 3);
#elif defined(__AVX2__)
    return (Words)_mm256_loadu2_m128i((const void *)(sources[step] + at), (const void *)(sources[0] + at));
#else
    return LOAD(Words, sources[0] + at);
#endif
}

#ifdef X86
PRIMITIVE void stream_sized(void *to, const void *from, int size) {
    if (size == VECTOR_BYTES) X86(stream_pd)(to, load(from));
#if HAS_AVX512
    else if (size == 32) _mm256_stream_pd(to, LOAD(__m256d, from));
#endif
    else if (size == 16) _mm_stream_pd(to, LOAD(__m128d, from));
    else if (size == 8) _mm_stream_si64(to, LOAD(long long, from));
    else _mm_stream_si32(to, LOAD(int, from));
}
#else
#define stream_sized memcpy
#endif
#define emit(to, value, streams) \
    ({ __auto_type emitted_ = (value); \
       if (streams) stream_sized(to, &emitted_, sizeof emitted_); else store(to, emitted_); })
#define prefetch(address) __builtin_prefetch(address, 0, 3)

/* Integer arithmetic in lanes of `size` bytes. */
#define AS(type, v) ((type __attribute__((vector_size(VECTOR_BYTES))))(v))
#define IN_LANES(size, a, op, b) \
    (size == 1 ? bits(AS(uint8_t, a) op AS(uint8_t, b)) : size == 2 ? bits(AS(uint16_t, a) op AS(uint16_t, b)) \
   : size == 4 ? bits(AS(uint32_t, a) op AS(uint32_t, b)) : bits(a op b))
PRIMITIVE Words lanes_sum(Words a, Words b, int size) { return IN_LANES(size, a, +, b); }
PRIMITIVE Words lanes_product(Words a, Words b, int size) { return IN_LANES(size, a, *, b); }
PRIMITIVE Words lanes_equal(Words a, Words b, int size) { return IN_LANES(size, a, ==, b); }
#define repeat(word) ((uint64_t)(word) + (Words){0})
