# Numbers held as the unevaluated sum of two doubles, and polynomials.

cdef struct Pair:
    Doubles hi
    Doubles lo


cdef inline double first_lane(Doubles x) noexcept nogil:
    cdef double lanes[LANES]
    store(lanes, x)
    return lanes[0]


cdef inline Pair exact_sum(Doubles a, Doubles b) noexcept nogil:
    """Knuth's two-sum."""
    cdef Doubles total = a + b
    cdef Doubles b_part = total - a
    return Pair(total, (a - (total - b_part)) + (b - b_part))


cdef inline Pair ordered_sum(Doubles large, Doubles small) noexcept nogil:
    """Dekker's two-sum: exact if |large| >= |small| or large is 0."""
    cdef Doubles total = large + small
    return Pair(total, small - (total - large))


cdef inline Pair exact_product(Doubles a, Doubles b) noexcept nogil:
    """Needs HAS_FMA, as does all that is built on it."""
    cdef Doubles product = a * b
    return Pair(product, mul_add(a, b, -product))


cdef inline Pair pair_times(Pair a, Doubles b) noexcept nogil:
    cdef Pair product = exact_product(a.hi, b)
    return Pair(product.hi, mul_add(a.lo, b, product.lo))


cdef inline Pair pair_squared(Pair a) noexcept nogil:
    cdef Pair square = exact_product(a.hi, a.hi)
    return Pair(square.hi, mul_add(a.hi + a.hi, a.lo, square.lo))


cdef inline Pair pair_plus(Pair a, Pair b) noexcept nogil:
    cdef Pair total = exact_sum(a.hi, b.hi)
    return Pair(total.hi, total.lo + (a.lo + b.lo))


cdef inline Pair choose_pair(Words mask, Pair if_set, Pair otherwise) noexcept nogil:
    return Pair(choose(mask, if_set.hi, otherwise.hi), choose(mask, if_set.lo, otherwise.lo))


cdef struct PairTable:
    double entries[32]


cdef PairTable pair_table(const double* highs, const double* lows) noexcept:
    cdef PairTable table
    cdef int row
    for row in range(16):
        table.entries[row if HAS_AVX512 else 2 * row] = highs[row]
        table.entries[row + 16 if HAS_AVX512 else 2 * row + 1] = lows[row]
    return table


cdef inline Pair look_up(const PairTable* table, Doubles index) noexcept nogil:
    """The row that the low four bits of `index` name."""
    cdef Pair row
    look_up_row(table.entries, bits(index), &row.hi, &row.lo)
    return row


cdef inline reals polynomial(reals x, const double* coefficients, int terms) noexcept nogil:
    cdef reals value = like(x, coefficients[terms - 1])
    cdef int i
    for i in range(terms - 2, -1, -1):
        value = mul_add(value, x, like(x, coefficients[i]))
    return value
