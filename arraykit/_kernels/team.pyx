"""The thread policy: which calls get the OpenMP team, and how it shares their work."""

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange
from libc.limits cimport INT_MAX
from libc.stdint cimport int64_t
from libc.stdlib cimport free, malloc

from arraykit._kernels.system cimport (
    WITH_OPENMP,
    FloatState,
    atomic_add,
    atomic_or,
    busy_nanoseconds,
    dismiss_team,
    finish_streaming,
    nanoseconds,
    omp_get_max_threads,
    omp_get_num_procs,
    pthread_create,
    pthread_join,
    pthread_self,
    pthread_t,
    reset_float_state,
    restore_float_state,
    save_float_state,
)


cdef extern from * nogil:
    """
    static __thread int thread_request, threads_started;
    """
    int thread_request  # from `with num_threads`, or 0
    int threads_started  # the size of the team that this thread last led

HAS_OPENMP = bool(WITH_OPENMP)

# Times, in nanoseconds. A task's cost is a rough time on one core.
cdef enum:
    WORTH_A_WAITING_TEAM = 7_000
    WORTH_A_SLEEPING_TEAM = 100_000
    BRIEF = 30_000
    STAYS_AWAKE = 1_000_000  # how long idle workers can be counted on to spin
    CHUNK = 200_000
    BETWEEN_SIGNAL_CHECKS = 50_000_000
    CONTENTION_MEMORY = 50_000_000
    STALL = 500_000  # no thread is this late unless it has lost its core
    MOST_SAVINGS = 16_000_000  # pays for the odd stall that even an idle machine has
    DEAREST_STALL = MOST_SAVINGS // 2  # one stall, however long, does not show busy cores
    RELAPSE = 100_000_000
    LONGEST_BACK_OFF = 500_000_000

# Time that the team loses is followed by so many times as much serial time.
cdef enum:
    AFTER_SLOW_STARTS = 50
    AFTER_A_STALL = 16
    AFTER_A_RELAPSE = 100

cdef enum:
    FORGIVEN_SLOW_STARTS = 2  # in a row; the first calls move the data to the workers' caches

cdef int process_request = 0  # from `set_num_threads`, or 0
cdef int quota = 0  # the cgroup's processors, or 0
cdef bint team_is_lost = False

# Callers race on all but the first of these; a stale value costs only time.
cdef Py_ssize_t callers = 0
cdef pthread_t last_leader = 0
cdef int64_t last_call = 0, last_contention = 0, serial_until = 0, stall_ended = 0
cdef int64_t savings = MOST_SAVINGS // 2, slow_starts = 0


def configure(int cpu_quota, bint lost):
    global quota, team_is_lost
    quota, team_is_lost = cpu_quota, lost


def request_for_process(int count):
    global process_request
    process_request = count


def request_for_thread(int count):
    """Set the calling thread's own count, or 0 for none."""
    global thread_request
    thread_request = count


cdef int most_threads() noexcept:
    """A bound on `size` that takes no system call."""
    return min(thread_request or process_request or INT_MAX, omp_get_max_threads())


cpdef int size() noexcept:
    if team_is_lost:
        return 1
    if thread_request or process_request:
        return most_threads()
    return min(most_threads(), omp_get_num_procs(), quota or INT_MAX)


def before_fork():
    """End this thread's workers: the child would wait for ever for copies that do not exist."""
    global threads_started
    if not team_is_lost:
        dismiss_team()
        threads_started = 0


def after_fork_in_child():
    global callers, serial_until
    callers = serial_until = 0


cdef void* do_nothing(void* argument) noexcept nogil:
    return argument


cdef bint can_start(int threads) noexcept nogil:
    """Try the threads ourselves first, because libgomp exits when it cannot start one."""
    global threads_started
    cdef pthread_t* trials
    cdef int started = 0, i
    if threads > threads_started:
        trials = <pthread_t*>malloc(threads * sizeof(pthread_t))
        while trials and started < threads:
            if pthread_create(&trials[started], NULL, do_nothing, NULL):
                break
            started += 1
        for i in range(started):
            pthread_join(trials[i], NULL)
        free(trials)
        if started < threads:
            return False
    threads_started = threads
    return True


cdef int threads_for(double cost, bint alone) noexcept:
    """The whole team or one thread: libgomp ends and restarts workers when the size changes."""
    global last_contention, last_leader
    cdef int64_t now = nanoseconds()
    if not alone:
        last_contention = now
        return 1
    if now < serial_until:
        return 1
    # Every leader keeps workers of its own, so callers that compete stay with one leader.
    if now - last_contention < CONTENTION_MEMORY and pthread_self() != last_leader:
        return 1
    if now - last_call > STAYS_AWAKE and cost < WORTH_A_SLEEPING_TEAM:
        return 1
    cdef int threads = size()
    if threads == 1 or cost < threads * (WORTH_A_WAITING_TEAM / 8.0) or not can_start(threads):
        return 1
    last_leader = pthread_self()
    return threads


cdef void account_for(int64_t lost) noexcept nogil:
    """Stay serial for a while once the team has lost more than it gained, as on busy cores."""
    global savings, slow_starts, serial_until, stall_ended
    cdef int64_t now, factor
    if lost <= 0:
        savings, slow_starts = min(savings - lost // 2, <int64_t>MOST_SAVINGS), 0
    elif lost <= STALL:
        slow_starts += 1
        if slow_starts > FORGIVEN_SLOW_STARTS:
            serial_until, slow_starts = nanoseconds() + AFTER_SLOW_STARTS * lost, 0
    elif min(lost, <int64_t>DEAREST_STALL) <= savings:
        savings -= min(lost, <int64_t>DEAREST_STALL)
    else:
        now, savings = nanoseconds(), 0
        factor = AFTER_A_RELAPSE if now - stall_ended < RELAPSE else AFTER_A_STALL
        serial_until = stall_ended = now + min(factor * lost, <int64_t>LONGEST_BACK_OFF)


cdef struct Progress:
    Py_ssize_t items
    Py_ssize_t chunks
    int threads
    Py_ssize_t next_chunk
    int64_t deadline
    int status
    Py_ssize_t leader_chunks
    int64_t leader_time
    bint is_brief  # too brief to pay for reading the thread's own clock


cdef int work_in_default_state(Task task, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    cdef FloatState callers_state
    save_float_state(&callers_state)
    reset_float_state()
    cdef int status = task.work(first, last)
    restore_float_state(&callers_state)
    return status


cdef inline int64_t own_clock(const Progress* progress) noexcept nogil:
    return nanoseconds() if progress.is_brief else busy_nanoseconds()


cdef void take_chunks(Task task, Progress* progress, Py_ssize_t chunk, bint leads) noexcept nogil:
    """Work on `chunk`, then on unclaimed ones until they or the time run out."""
    cdef Py_ssize_t length = progress.items // progress.chunks
    # The last chunks are the longer ones, since the last item may be only a remnant.
    cdef Py_ssize_t shorter = progress.chunks - progress.items % progress.chunks
    cdef Py_ssize_t first, done = 0
    cdef int64_t started = own_clock(progress) if leads else 0
    cdef int status
    while chunk < progress.chunks:
        first = chunk * length + max(chunk - shorter, 0)
        status = work_in_default_state(task, first, first + length + (chunk >= shorter))
        if status:
            atomic_or(&progress.status, status)
        done += 1
        if progress.chunks <= progress.threads:
            break  # and leave the shared counter's cache line alone
        if nanoseconds() > progress.deadline or progress.status & task.fatal:
            break
        chunk = atomic_add(&progress.next_chunk, 1)
    finish_streaming()
    if leads:
        progress.leader_chunks = done
        progress.leader_time = own_clock(progress) - started


cdef void work_for_a_while(Task task, Progress* progress) noexcept nogil:
    cdef int64_t started = nanoseconds()
    cdef Py_ssize_t first = progress.next_chunk, done
    cdef int member, threads = progress.threads
    progress.deadline = started + BETWEEN_SIGNAL_CHECKS
    # Each thread starts on a chunk of its own, which a repeated call finds in that core's cache.
    progress.next_chunk += threads
    if threads == 1:
        take_chunks(task, progress, first, False)
        return
    for member in prange(threads, num_threads=threads, schedule="static", chunksize=1):
        take_chunks(task, progress, first + member, member == 0)

    # One thread would have done all chunks at the leader's pace.
    done = min(progress.next_chunk, progress.chunks) - first
    cdef int64_t serial = progress.leader_time * done // progress.leader_chunks
    account_for(nanoseconds() - started - (min(serial, STALL) if progress.is_brief else serial))


cdef class Task:
    """Work that is made of independent items."""

    cdef int work(self, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        """Do the items from `first` up to `last`, and return their status. Subclasses do."""
        return 0

    cdef int run(self, Py_ssize_t items, double cost) except -1:
        """Do all items, on as many threads as pay, and return their statuses or-ed together."""
        global last_call
        if cost < WORTH_A_WAITING_TEAM:
            return work_in_default_state(self, 0, items)

        cdef bint alone = atomic_add(&callers, 1) == 0
        cdef int threads = threads_for(cost, alone) if items > 1 and not self.stays_serial else 1
        cdef Progress progress
        progress.items, progress.threads = items, threads
        progress.chunks = min(items, threads * (1 + <Py_ssize_t>(cost / (threads * CHUNK))))
        progress.is_brief = cost < BRIEF
        progress.next_chunk = progress.status = 0
        try:
            while True:
                with nogil:
                    work_for_a_while(self, &progress)
                if progress.next_chunk >= progress.chunks or progress.status & self.fatal:
                    return progress.status
                if not self.uninterruptible:
                    PyErr_CheckSignals()
        finally:
            last_call = nanoseconds()
            atomic_add(&callers, -1)
