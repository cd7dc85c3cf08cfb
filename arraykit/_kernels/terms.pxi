# The weighted sum of a few runs of real values, in float64 and from left to right.

cdef enum:
    # A loop over terms has this fixed bound so that it is unrolled. Each term then has load
    # instructions of its own, which is how the processor's prefetcher tells streams apart.
    GROUP = 8
    MOST_TERMS = GROUP + 1  # with the total so far


cdef struct Term:
    const char* data
    double weight
    Kind kind
    int lead  # bytes; how far ahead to ask for its data


cdef struct Job:
    const char* so_far  # doubles to start from, or NULL
    int so_far_lead
    const Term* terms  # of one kind
    int count
    Py_ssize_t length
    double divisor
    Kind kind  # of the result
    Sink sink


cdef inline void add_term(
    Kind kind, bint fused, const Term* term, Py_ssize_t at, Doubles* totals, bint is_first
) noexcept nogil:
    cdef Py_ssize_t size = size_of(kind)
    cdef const char* source = term.data + at * size
    cdef Doubles weight = splat(term.weight), value
    cdef int v
    ask_for(source + term.lead, BATCH * size)
    for v in range(VECTORS):
        value = read_vector(kind, source + v * LANES * size)
        if is_first:
            totals[v] = value * weight
        else:
            totals[v] = mul_add(value, weight, totals[v]) if fused else totals[v] + value * weight


cdef inline void add_batch(
    Kind kind, bint fused, Job job, Py_ssize_t at, Doubles* totals
) noexcept nogil:
    cdef int term, v
    if job.so_far:
        if job.so_far_lead:
            ask_for(job.so_far + at * sizeof(double) + job.so_far_lead, BATCH * sizeof(double))
        for v in range(VECTORS):
            totals[v] = load(job.so_far + (at + v * LANES) * sizeof(double))
        add_term(kind, fused, job.terms, at, totals, False)
    else:
        add_term(kind, fused, job.terms, at, totals, True)
    for term in range(1, GROUP):
        if term == job.count:
            break
        add_term(kind, fused, job.terms + term, at, totals, False)


cdef inline void add_batches(Kind kind, bint fused, Job job) noexcept nogil:
    """Each batch is written only after the next is read.

    That halves the chains of dependent instructions, and lets the result be one of the terms
    although neighbouring batches may overlap.
    """
    cdef Doubles totals[VECTORS]
    cdef Doubles pending[VECTORS]
    cdef Py_ssize_t skew = skew_for(job.sink.data, job.length, BATCH, size_of(job.kind))
    cdef Py_ssize_t block, at = 0, pending_at, blocks = blocks_in(job.length + skew, BATCH)
    cdef bint scales = job.divisor != 1, divides = scales and not has_exact_inverse(job.divisor)
    cdef Doubles scale = splat(job.divisor if divides else 1 / job.divisor)
    cdef int v
    for v in range(VECTORS):
        totals[v] = splat(0)
    for block in range(blocks + 1):
        pending_at = at
        for v in range(VECTORS):
            pending[v] = totals[v]
        if block < blocks:
            at = skewed_start(block, job.length, BATCH, skew)
            add_batch(kind, fused, job, at, totals)
            if divides:
                for v in range(VECTORS):
                    totals[v] = totals[v] / scale
            elif scales:
                for v in range(VECTORS):
                    totals[v] = totals[v] * scale
        if block:
            write_batch(job.kind, job.sink, pending_at, pending)


cdef inline bint has_exact_inverse(double x) noexcept nogil:
    cdef uint64_t pattern = bits_of(x)
    return pattern << 12 == 0 and abs(exponent_in(pattern)) < 1023


cdef inline bint products_are_exact(Kind kind, double weight) noexcept nogil:
    """Two factors of at most 24 bits each multiply exactly in float64."""
    cdef uint64_t pattern = bits_of(weight)
    return weight == 1 or (
        (size_of(kind) <= 2 or kind == FLOAT32)
        and pattern << 35 == 0
        and abs(exponent_in(pattern)) < 512
    )


cdef inline void add_to_total(Kind kind, Job job) noexcept nogil:
    """The step of a stream: the same loop, with constants for all that it would ask."""
    cdef Term only = job.terms[0]
    job.terms, job.count, job.kind = &only, 1, FLOAT64
    job.so_far_lead, job.divisor, job.sink.streams = 0, 1, False
    add_batches(kind, False, job)


cdef inline void add_of_kind(Kind kind, Job job) noexcept nogil:
    """A fused multiply-add leaves the adders to the conversions, if it gives the same bits."""
    cdef int term
    if job.so_far and job.count == 1 and job.kind == FLOAT64:
        if job.divisor == 1 and not job.sink.streams:
            add_to_total(kind, job)
            return
    for term in range(job.count):
        if not products_are_exact(kind, job.terms[term].weight):
            add_batches(kind, False, job)
            return
    add_batches(kind, True, job)


cdef void add_alike(Job job) noexcept nogil:
    cdef Kind kind = job.terms[0].kind
    if kind == FLOAT32:
        add_of_kind(FLOAT32, job)
    elif kind == FLOAT64:
        add_of_kind(FLOAT64, job)
    elif kind == FLOAT16:
        add_of_kind(FLOAT16, job)
    elif kind == BFLOAT16:
        add_of_kind(BFLOAT16, job)
    elif kind == INT8:
        add_of_kind(INT8, job)
    elif kind in (BOOL, UINT8):
        add_of_kind(UINT8, job)
    elif kind == INT16:
        add_of_kind(INT16, job)
    elif kind == UINT16:
        add_of_kind(UINT16, job)
    elif kind == INT32:
        add_of_kind(INT32, job)
    elif kind == UINT32:
        add_of_kind(UINT32, job)
    elif kind == INT64:
        add_of_kind(INT64, job)
    else:
        add_of_kind(UINT64, job)


cdef void add_reals(
    const Term* terms, int count, Py_ssize_t length, double divisor, Kind kind, Sink sink
) noexcept nogil:
    """Write the sum over the divisor.

    `length` doubles must fit a buffer, unless the terms are one GROUP of one kind, after an
    optional total so far: a first term in float64 with weight 1.
    """
    cdef Buffer partial
    cdef Job job
    cdef const Term* end = terms + count
    job.so_far, job.terms, job.length = NULL, terms, length
    job.so_far_lead = terms[count - 1].lead
    if count > 1 and terms[0].kind == FLOAT64 and terms[0].weight == 1:
        job.so_far, job.terms = terms[0].data, terms + 1
    while True:
        count, job.count = end - job.terms, 1
        while job.count < min(count, <int>GROUP) and job.terms[job.count].kind == job.terms.kind:
            job.count += 1
        if job.count == count:
            break
        job.divisor, job.kind, job.sink = 1, FLOAT64, Sink(<char*>&partial, False)
        add_alike(job)
        job.so_far, job.terms = partial.bytes, job.terms + job.count
    job.divisor, job.kind, job.sink = divisor, kind, sink
    add_alike(job)
