cpdef bint events_may_raise() except -1
