# The range of some integers, and whether they fit a kind.

cdef struct Span:
    int128_t lowest
    int128_t highest


cdef inline Span span_of_kind(Kind kind) noexcept nogil:
    cdef int value_bits = 1 if kind == BOOL else 8 * size_of(kind) - is_signed(kind)
    cdef int128_t highest = <int128_t>((<uint128_t>1 << value_bits) - 1)
    return Span(-highest - 1 if is_signed(kind) else 0, highest)


cdef inline bint holds(Span outer, Span inner) noexcept nogil:
    return outer.lowest <= inner.lowest and inner.highest <= outer.highest


cdef Span span_of_items(const integer* values, Py_ssize_t count) noexcept nogil:
    # Four runs at once, so that each comparison does not wait for the one before.
    cdef integer lowest = values[0], highest = values[0], a, b, c, d
    cdef Py_ssize_t quarter = blocks_in(count, 4), i
    for i in range(quarter):
        a, b = values[i], values[quarter + i]
        c, d = values[count - 2 * quarter + i], values[count - quarter + i]
        lowest = min(lowest, min(min(a, b), min(c, d)))
        highest = max(highest, max(max(a, b), max(c, d)))
    return Span(lowest, highest)


cdef Span span_of(Kind kind, const char* data, Py_ssize_t count) noexcept nogil:
    if kind in (BOOL, UINT8):
        return span_of_items(<const uint8_t*>data, count)
    if kind == INT8:
        return span_of_items(<const int8_t*>data, count)
    if kind == INT16:
        return span_of_items(<const int16_t*>data, count)
    if kind == UINT16:
        return span_of_items(<const uint16_t*>data, count)
    if kind == INT32:
        return span_of_items(<const int32_t*>data, count)
    if kind == UINT32:
        return span_of_items(<const uint32_t*>data, count)
    if kind == INT64:
        return span_of_items(<const int64_t*>data, count)
    if kind == UINT64:
        return span_of_items(<const uint64_t*>data, count)
    return span_of_items(<const int128_t*>data, count)


cdef bint all_within(Span room, Kind kind, const char* data, Py_ssize_t count) noexcept nogil:
    return holds(room, span_of_kind(kind)) or holds(room, span_of(kind, data, count))


cdef inline int overflow_into(
    Kind target, Kind kind, const char* data, Py_ssize_t count
) noexcept nogil:
    if target == kind or all_within(span_of_kind(target), kind, data, count):
        return 0
    return INTEGER_OVERFLOW
