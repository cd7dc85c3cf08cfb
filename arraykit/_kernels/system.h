/* Calls to the processor, the operating system and OpenMP. system.pxd says what each does. */
#pragma once
#include <fenv.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#define WITH_OPENMP 1
#define dismiss_team() omp_pause_resource_all(omp_pause_soft)
#else
#define WITH_OPENMP 0
#define omp_get_max_threads() 1
#define omp_get_num_procs() 1
#define dismiss_team() 0
#endif

#define atomic_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_SEQ_CST)
#define atomic_or(flags, more) __atomic_fetch_or(flags, more, __ATOMIC_SEQ_CST)
#define atomic_swap(slot, value) __atomic_exchange_n(slot, value, __ATOMIC_ACQ_REL)
#define BARRIER() __asm__ volatile("" ::: "memory")

static inline int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}
#define nanoseconds() read_clock(CLOCK_MONOTONIC)
#define busy_nanoseconds() read_clock(CLOCK_THREAD_CPUTIME_ID)

/* Events are returned in NumPy's encoding: divide 1, overflow 2, invalid 8. */
#ifdef __x86_64__
#include <xmmintrin.h>
#define HAS(feature) __builtin_cpu_supports(#feature)
#define runs_x86_64_v3() (HAS(avx2) && HAS(fma) && HAS(bmi) && HAS(bmi2))
#define runs_x86_64_v4() (HAS(avx512f) && HAS(avx512bw) && HAS(avx512cd) && HAS(avx512dq) && HAS(avx512vl))
#define finish_streaming() _mm_sfence()

/* <fenv.h> would also save the x87 state, which takes as long as a small call. */
typedef unsigned FloatState;
enum { DEFAULT_MXCSR = 0x1f80, HARMLESS_FLAGS = 0x32, RANGE_FLAGS = 0x1d };
static inline void save_float_state(FloatState *state) { *state = _mm_getcsr(); }
static inline void restore_float_state(const FloatState *state) {
    BARRIER();
    if ((_mm_getcsr() ^ *state) & ~0x20) _mm_setcsr(*state);
}
static inline void reset_all_but(unsigned kept_flags) {
    BARRIER();
    if ((_mm_getcsr() & ~kept_flags) != DEFAULT_MXCSR) _mm_setcsr(DEFAULT_MXCSR);
    BARRIER();
}
#define reset_float_state() reset_all_but(HARMLESS_FLAGS)
#define watch_range() reset_all_but(HARMLESS_FLAGS & ~RANGE_FLAGS)
static inline int stayed_in_range(void) {
    BARRIER();
    return !(_mm_getcsr() & RANGE_FLAGS);
}
static inline int raised_events(void) {
    BARRIER();
    unsigned flags = _mm_getcsr();
    return (flags >> 2 & 3) | (flags & 1) << 3;
}
#else
#define runs_x86_64_v3() 0
#define runs_x86_64_v4() 0
#define finish_streaming()

typedef fenv_t FloatState;
#define save_float_state(state) fegetenv(state)
#define restore_float_state(state) fesetenv(state)
#define reset_float_state() fesetenv(FE_DFL_ENV)
#define watch_range() reset_float_state()
#define stayed_in_range() (!fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT))
static inline int raised_events(void) {
    int flags = fetestexcept(FE_ALL_EXCEPT);
    return (flags & FE_DIVBYZERO ? 1 : 0) | (flags & FE_OVERFLOW ? 2 : 0) | (flags & FE_INVALID ? 8 : 0);
}
#endif
