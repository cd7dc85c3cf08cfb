from libc.stdint cimport int64_t


cdef extern from "system.h" nogil:
    enum:
        WITH_OPENMP

    int omp_get_max_threads()
    int omp_get_num_procs()  # follows the calling thread's affinity
    int dismiss_team()  # ends the calling thread's idle workers; the next region starts new ones

    Py_ssize_t atomic_add(Py_ssize_t* counter, Py_ssize_t amount)  # returns the old value
    int atomic_or(int* flags, int more)
    void* atomic_swap(void** slot, void* value)
    int64_t nanoseconds()
    int64_t busy_nanoseconds()  # that this thread has run; a system call
    bint runs_x86_64_v3()
    bint runs_x86_64_v4()
    void finish_streaming()  # makes this thread's streaming stores visible to the others

    ctypedef struct FloatState:
        pass

    void save_float_state(FloatState* state)
    void restore_float_state(const FloatState* state)
    void reset_float_state()  # round to nearest, no flush-to-zero, no events raised
    int raised_events()
    void watch_range()  # as `reset_float_state`, which may leave an underflow raised
    bint stayed_in_range()  # since then no event, not even an underflow, was raised


cdef extern from "<pthread.h>" nogil:
    ctypedef unsigned long pthread_t
    pthread_t pthread_self()
    int pthread_create(pthread_t*, const void*, void* (*)(void*) noexcept nogil, void*)
    int pthread_join(pthread_t, void**)
    int pthread_atfork(
        void (*)() noexcept nogil, void (*)() noexcept nogil, void (*)() noexcept nogil
    )

    ctypedef struct pthread_mutex_t:
        pass

    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
