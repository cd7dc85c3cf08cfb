# The walks of `power`: operands, the `where` mask, and the choice of method.

cdef enum:
    BASE = 1
    EXPONENT = 2
    MASK = 3


cdef void copy_selected_items(
    item* target, const item* source, Py_ssize_t step, const char* mask, char wanted,
    Py_ssize_t count,
) noexcept nogil:
    cdef item only = source[0]
    cdef Py_ssize_t i
    for i in range(count):
        if mask[i] == wanted:
            target[i] = source[i] if step else only


cdef void copy_selected(
    char* target, const char* source, Py_ssize_t step, const char* mask, char wanted,
    Py_ssize_t count, Py_ssize_t size,
) noexcept nogil:
    """Where the mask is `wanted`, copy the matching item, or the first if `step` is 0."""
    if size == 1:
        copy_selected_items(<uint8_t*>target, <uint8_t*>source, step, mask, wanted, count)
    elif size == 2:
        copy_selected_items(<Item2*>target, <Item2*>source, step, mask, wanted, count)
    elif size == 4:
        copy_selected_items(<Item4*>target, <Item4*>source, step, mask, wanted, count)
    elif size == 8:
        copy_selected_items(<Item8*>target, <Item8*>source, step, mask, wanted, count)
    else:
        copy_selected_items(<Item16*>target, <Item16*>source, step, mask, wanted, count)


cdef class Power(Walk):
    cdef Kind kind  # in which `compute` writes
    cdef bint writes_once  # `compute` does not read its run back, so it can stream
    cdef bint reads_once  # nor does it return to its inputs, so it can work in place
    cdef bint scalar_base, scalar_exponent  # then `compute` needs no run of it

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer x_buffer, y_buffer, buffer
        cdef const char* x = NULL
        cdef const char* y = NULL
        if not self.scalar_base:
            x = fetch(self, BASE, tile, &x_buffer)
        if not self.scalar_exponent:
            y = fetch(self, EXPONENT, tile, &y_buffer)
        if self.count > MASK:
            return self.visit_selected(tile, x, &x_buffer, y, &y_buffer)
        cdef Sink run = Sink(destination(self, tile, self.kind, &buffer), False)
        if self.reads_once:
            run = one_pass_sink(self, tile, self.kind, &buffer, delays_writes=False)
        elif self.writes_once:
            run = sink_for(self, tile, self.kind, &buffer)
        cdef int status = self.compute(run, x, y, run_length(tile))
        if not status & self.fatal:
            put(self, tile, self.kind, run.data)
        return status

    cdef int visit_selected(
        self, const Tile* tile, const char* x, Buffer* x_buffer, const char* y, Buffer* y_buffer
    ) noexcept nogil:
        """Unselected lanes repeat a selected one, so they raise nothing of their own."""
        cdef Buffer mask_buffer, buffer
        cdef const char* mask = fetch(self, MASK, tile, &mask_buffer)
        cdef const char* first = <const char*>memchr(mask, 1, tile.size)
        cdef Py_ssize_t length = run_length(tile)
        if not first:
            return 0
        x = self.neutralised(BASE, x, mask, first - mask, length, x_buffer)
        y = self.neutralised(EXPONENT, y, mask, first - mask, length, y_buffer)
        cdef int status = self.compute(Sink(<char*>&buffer, False), x, y, length)
        if self.dry or status & self.fatal:
            return status
        cdef Kind kind = kind_at(self, OUT)
        cdef const char* powers = converted(kind, self.kind, buffer.bytes, length, x_buffer)
        cdef char* result = <char*>fetch(self, OUT, tile, y_buffer)
        copy_selected(result, powers, 1, mask, 1, length, size_of(kind))
        put(self, tile, kind, result)
        return status

    cdef const char* neutralised(
        self, int index, const char* run, const char* mask, Py_ssize_t chosen, Py_ssize_t length,
        Buffer* buffer,
    ) noexcept nogil:
        cdef Py_ssize_t size = self.table.operands[index].itemsize
        if not run:
            return NULL
        if run != buffer.bytes:
            memcpy(buffer.bytes, run, length * size)
        copy_selected(buffer.bytes, run + chosen * size, 0, mask, 0, length, size)
        return buffer.bytes

    cdef int compute(self, Sink run, const char* x, const char* y, Py_ssize_t count) noexcept nogil:
        """Write the powers of two runs, each in its operand's kind, and return the status."""
        return 0


cdef enum Method:
    LOGARITHM
    ONE_OPERATION
    MULTIPLICATION
    TABLES
    FLOAT_PAIRS

# Past these exponents a logarithm takes fewer instructions than multiplying does.
cdef enum:
    MOST_QUICK_MULTIPLIED = 1024
    MOST_PRECISE_MULTIPLIED = 128


@cython.final
cdef class RealPower(Power):
    cdef Method method
    cdef bint precise
    cdef bint met_unusual  # threads race on this, and it decides only the speed
    cdef Run base, exponent
    cdef Tables* tables
    cdef char base_stand_in[VECTOR_BYTES]
    cdef char exponent_stand_in[VECTOR_BYTES]

    cdef Run scalar_run(self, double value, double stand_in, char* vector) noexcept:
        if self.kind == FLOAT32:
            store(vector, like(no_floats(), stand_in))
        else:
            store(vector, splat(stand_in))
        return Run(vector, 0, value)

    cdef bint fits_float32(self, int index) noexcept:
        return self.table.operands[index].itemsize <= 2 or kind_at(self, index) == FLOAT32

    cdef int compute(self, Sink run, const char* x, const char* y, Py_ssize_t count) noexcept nogil:
        cdef Buffer x_buffer, y_buffer
        cdef int status = raised_events() if self.kind != kind_at(self, OUT) else 0  # by `put`
        cdef Run base = self.base, exponent = self.exponent
        cdef Kind y_kind = kind_at(self, EXPONENT)
        if self.kind == BFLOAT16:
            one_bfloat16_operation(run, x, exponent.scalar, 2 * count)
            return 0
        if x:
            base = Run(converted(self.kind, kind_at(self, BASE), x, count, &x_buffer), -1, 0)
        if y:
            exponent = Run(converted(self.kind, y_kind, y, count, &y_buffer), -1, 0)
        if self.kind == FLOAT32:
            return status | self.raise_floats(run, base, exponent, count)
        status |= self.raise_doubles(run, base, exponent, count)
        cdef int64_t exact = <int64_t>1 << 53
        if y and is_integer(y_kind) and not all_within(Span(-exact, exact), y_kind, y, count):
            restore_parity(<double*>run.data, base, <const int64_t*>y, count)
        return status

    cdef int raise_floats(self, Sink run, Run x, Run y, Py_ssize_t count) noexcept nogil:
        if self.method == LOGARITHM:
            quick_magnitudes(<float*>run.data, x, y, count)
            return repair(run.data, x, y, count * sizeof(float), no_floats())
        if self.method == FLOAT_PAIRS:
            if not self.met_unusual:
                if ordinary_float_powers(run, x, y, count):
                    return 0
                self.met_unusual = True
            return any_float_powers(run, x, y, count)
        if self.method == TABLES:
            return tabled_powers(run, self.tables, x, y, count)
        if self.method == ONE_OPERATION:
            one_operation(run, x.data, y.scalar, count * sizeof(float), no_floats())
        else:
            quick_whole_powers(run, <const float*>x.data, <int>y.scalar, count)
        return 0

    cdef int raise_doubles(self, Sink run, Run x, Run y, Py_ssize_t count) noexcept nogil:
        if self.method == LOGARITHM:
            if self.precise:
                precise_magnitudes(<double*>run.data, x, y, count)
            else:
                quick_magnitudes(<double*>run.data, x, y, count)
            return repair(run.data, x, y, count * sizeof(double), splat(0))
        if self.method == ONE_OPERATION:
            one_operation(run, x.data, y.scalar, count * sizeof(double), splat(0))
        elif self.precise:
            return self.multiply_in_pairs(run, <const double*>x.data, <int>y.scalar, count)
        else:
            quick_whole_powers(run, <const double*>x.data, <int>y.scalar, count)
        return 0

    cdef int multiply_in_pairs(
        self, Sink run, const double* x, int n, Py_ssize_t count
    ) noexcept nogil:
        cdef Buffer buffer
        cdef double* kept = <double*>&buffer if run.data == <char*>x else NULL
        if self.met_unusual:
            return any_whole_powers(run, x, n, count)
        if ordinary_whole_powers(run, x, kept, n, count):
            return 0
        self.met_unusual = True
        return any_whole_powers(run, kept if kept else x, n, count)


cdef Method method_for(double y, bint precise, bint in_floats) noexcept:
    if is_one_operation(y):
        return ONE_OPERATION
    if y != floor(y):
        return TABLES if HAS_AVX512 and in_floats and fabs(y) < LARGEST_TABLED else LOGARITHM
    if precise:
        return MULTIPLICATION if HAS_FMA and fabs(y) <= MOST_PRECISE_MULTIPLIED else LOGARITHM
    return MULTIPLICATION if fabs(y) <= MOST_QUICK_MULTIPLIED else LOGARITHM


def takes_logarithms(double exponent, bint precise):
    """Whether narrow integers to this power are slow enough to be worth looking up."""
    return method_for(exponent, precise, not precise) == LOGARITHM


def real_power(cnp.ndarray out not None, list inputs not None, base, exponent, bint is_odd):
    """Write base ** exponent, and return the status. A third input is the mask.

    `base` or else `exponent` is the value of that input if it is a scalar, and otherwise None.
    """
    cdef RealPower walk = RealPower.__new__(RealPower)
    walk.plan(out, inputs)
    walk.scalar_base, walk.scalar_exponent = base is not None, exponent is not None
    walk.precise = kind_at(walk, OUT) == FLOAT64
    cdef bint in_floats = (
        not walk.precise
        and (walk.scalar_base or walk.fits_float32(BASE))
        and (walk.scalar_exponent or walk.fits_float32(EXPONENT))
    )
    walk.kind = FLOAT32 if in_floats else FLOAT64
    if walk.scalar_base:
        walk.base = walk.scalar_run(base, base_like(base), walk.base_stand_in)
    if walk.scalar_exponent:
        walk.exponent = walk.scalar_run(
            exponent, exponent_like(exponent, is_odd), walk.exponent_stand_in
        )
        walk.method = method_for(exponent, walk.precise, in_floats)
        if kind_at(walk, OUT) == kind_at(walk, BASE) == BFLOAT16 and walk.method == ONE_OPERATION:
            walk.kind = BFLOAT16
    elif HAS_AVX512 and in_floats and not walk.scalar_base:
        walk.method = FLOAT_PAIRS
    if walk.method == LOGARITHM:
        return walk.go(POWER_TILE, (0.6 if walk.precise else 0.3) * (8 // LANES))
    cdef Tables tables
    if walk.method == TABLES:
        make_tables(&tables, walk.exponent.scalar)
        walk.tables = &tables
    walk.writes_once = True
    walk.reads_once = walk.method in (ONE_OPERATION, MULTIPLICATION)
    cdef Py_ssize_t capacity = capacity_for(max(walk.widest, size_of(walk.kind)))
    cdef int last = BASE if walk.scalar_exponent else EXPONENT
    if walk.count <= MASK and not walk.in_place and walk.kind == kind_at(walk, OUT):
        if walk.kind == kind_at(walk, BASE) == kind_at(walk, last):
            capacity = walk.lengthen(capacity, last)
    cdef double cost = 0.1 * (walk.method != ONE_OPERATION)
    if walk.precise or walk.method != MULTIPLICATION:
        cost *= 2
    return walk.go(capacity, cost + 0.1 * (walk.kind != kind_at(walk, OUT)))


@cython.final
cdef class ComplexPower(Power):
    cdef int exponent  # if it is a scalar that `natural_complex_powers` takes

    cdef int compute(self, Sink run, const char* x, const char* y, Py_ssize_t count) noexcept nogil:
        cdef Buffer x_buffer, y_buffer
        x = converted(COMPLEX128, kind_at(self, BASE), x, count, &x_buffer)
        if not y:
            natural_complex_powers(run, <const double*>x, self.exponent, count)
            return 0
        y = converted(COMPLEX128, kind_at(self, EXPONENT), y, count, &y_buffer)
        cdef int status = raised_events()  # by the tile before
        return status | complex_powers(<double*>run.data, <const double*>x, <const double*>y, count)


def complex_power(cnp.ndarray out not None, list inputs not None, exponent):
    """Write base ** exponent, and return the status. A third input is the mask.

    `exponent` is the value of that input if it is a scalar, and otherwise None.
    """
    cdef ComplexPower walk = ComplexPower.__new__(ComplexPower)
    walk.plan(out, inputs)
    walk.kind = COMPLEX128
    if exponent and exponent.imag == 0 and 2 <= exponent.real < 100 and exponent.real % 1 == 0:
        walk.exponent = int(exponent.real)
        walk.scalar_exponent = walk.reads_once = True
        return walk.go(capacity_for(size_of(COMPLEX128)), 0.3)
    return walk.go(COMPLEX_TILE, 3)


@cython.final
cdef class IntegerPower(Power):
    cdef Span exponent  # if it is a scalar

    cdef int compute(self, Sink run, const char* x, const char* y, Py_ssize_t count) noexcept nogil:
        cdef Kind x_kind = kind_at(self, BASE), y_kind = kind_at(self, EXPONENT)
        cdef Span exponents = span_of(y_kind, y, count) if y else self.exponent
        if exponents.lowest < 0:
            return NEGATIVE_EXPONENT
        cdef Span bases = span_of_kind(x_kind)
        if not self.dry:
            bases = integer_powers(self.kind, run, x_kind, x, y_kind, y, exponents, count)
        # Each proof costs more than the one before.
        if (
            not self.fatal & INTEGER_OVERFLOW
            or all_powers_fit(self.kind, bases, exponents)
            or all_powers_fit(self.kind, span_of(x_kind, x, count), exponents)
            or (y and each_power_fits(self.kind, x_kind, x, y_kind, y, count))
        ):
            return 0
        return INTEGER_OVERFLOW


def integer_power(cnp.ndarray out not None, list inputs not None, exponent, int fatal, int mode):
    """Write base ** exponent modulo 2**bits, and return the status. A third input is the mask.

    `exponent` is the value of that input if it is a scalar, and otherwise None.
    """
    cdef IntegerPower walk = IntegerPower.__new__(IntegerPower)
    walk.plan(out, inputs)
    walk.set_mode(fatal, mode)
    walk.kind = kind_at(walk, OUT)
    walk.writes_once = True
    if exponent:
        walk.scalar_exponent = True
        walk.exponent = Span(exponent, exponent)
    return walk.go(capacity_for(8), 0.02 * walk.widest)
