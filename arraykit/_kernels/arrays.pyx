"""Facts about many arrays at once, read at C speed. The Python layer decides what they mean."""

cimport cython
cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_INCREF
from libc.stdint cimport INT64_MAX, int64_t
from libc.stdlib cimport labs
from libc.string cimport memcpy

from arraykit._kernels.kinds cimport INT128, is_evenly_spaced, kind_of, kind_of_dtype

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_IntTupleFromIntp(int length, const cnp.npy_intp* values)


# Python's own numbers follow the kinds in a survey's set of types.
cdef enum:
    WEAK_INT = <int>INT128 + 1
    WEAK_FLOAT
    WEAK_COMPLEX

WEAK_TYPES = {WEAK_INT: int, WEAK_FLOAT: float, WEAK_COMPLEX: complex}


cpdef int type_bit(dtype) except -1:
    """A dtype's bit in a survey's set of types."""
    return 1 << <int>kind_of_dtype(<cnp.dtype?>dtype)


cdef inline bint is_plain_array(object value) noexcept:
    return type(value) is cnp.ndarray


cdef cnp.ndarray scalar_array(int type_number):
    return cnp.PyArray_SimpleNew(0, NULL, type_number)


cdef inline tuple shape_of(cnp.ndarray array):
    return <tuple>PyArray_IntTupleFromIntp(array.ndim, array.shape)


cdef inline bint same_shape(cnp.ndarray a, cnp.ndarray b) noexcept:
    cdef int axis
    if a.ndim != b.ndim:
        return False
    for axis in range(a.ndim):
        if a.shape[axis] != b.shape[axis]:
            return False
    return True


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Survey:
    cpdef common_shape(self):
        """The shape of all arrays that are not 0-d, or None if they differ."""
        if self.shapes_differ:
            return None
        return () if self.model is None else shape_of(<cnp.ndarray>self.model)

    cdef object add_scalar(self, value):
        """Note a scalar's type, and return it as a 0-d array if 64 bits hold it."""
        cdef cnp.ndarray array
        cdef int too_large
        cdef int64_t whole
        self.has_scalars = True
        if type(value) is float:
            self.types |= 1 << WEAK_FLOAT
            array = scalar_array(cnp.NPY_DOUBLE)
            (<double*>array.data)[0] = value
            return array
        if type(value) is int:
            self.types |= 1 << WEAK_INT
            whole = PyLong_AsLongLongAndOverflow(value, &too_large)
            if too_large:
                self.complete = False
                return value
            array = scalar_array(cnp.NPY_INT64)
            (<int64_t*>array.data)[0] = whole
            return array
        if type(value) is complex or type(value) is bool or isinstance(value, cnp.generic):
            array = cnp.PyArray_FROM_O(value)
            self.types |= 1 << (WEAK_COMPLEX if type(value) is complex else <int>kind_of(array))
            return array
        self.complete = False
        return value


cdef inline void add_array(Survey found, cnp.ndarray array) noexcept:
    found.types |= 1 << <int>kind_of(array)
    if array.ndim == 0:
        found.has_scalars = True
        return
    if found.model is None:
        found.model = array
    elif not found.shapes_differ:
        found.shapes_differ = not same_shape(array, <cnp.ndarray>found.model)
    found.flat &= cnp.PyArray_IS_C_CONTIGUOUS(array) != 0


@cython.boundscheck(True)  # another thread may shorten the list
cpdef Survey survey(items):
    """Look over a list or tuple of operands."""
    cdef Survey found = Survey.__new__(Survey)
    cdef list arrays = PyList_New(len(items))
    cdef Py_ssize_t index
    found.arrays = arrays
    found.complete = found.flat = True
    for index in range(len(arrays)):
        item = (<tuple>items)[index] if type(items) is tuple else (<list?>items)[index]
        if is_plain_array(item):
            add_array(found, <cnp.ndarray>item)
        else:
            item = found.add_scalar(item)
        Py_INCREF(item)
        PyList_SET_ITEM(arrays, index, item)
    return found


cpdef dtype_of(array):
    return <object>cnp.PyArray_DESCR(<cnp.ndarray?>array)


cpdef int itemsize_of(array) except -1:
    return cnp.PyArray_ITEMSIZE(<cnp.ndarray?>array)


cpdef Py_ssize_t element_count(array) except -1:
    return cnp.PyArray_SIZE(<cnp.ndarray?>array)


cpdef bint is_like(item, model, int types) noexcept:
    """Whether both are ndarrays of one shape, and the item's dtype is among the types."""
    return (
        is_plain_array(item)
        and is_plain_array(model)
        and types >> <int>kind_of(<cnp.ndarray>item) & 1
        and same_shape(<cnp.ndarray>item, <cnp.ndarray>model)
    )


cpdef broadcast(list items):
    """The shape that the arrays among the items broadcast to, or the index of one that does not."""
    cdef Py_ssize_t extents[64]  # from the last axis
    cdef Py_ssize_t index, extent
    cdef int rank = 0, back
    cdef cnp.ndarray array
    for index in range(len(items)):
        if not is_plain_array(items[index]):
            continue
        array = <cnp.ndarray>items[index]
        for back in range(array.ndim):
            extent = array.shape[array.ndim - 1 - back]
            if back >= rank or extents[back] == 1:
                extents[back] = extent
            elif extent != 1 and extent != extents[back]:
                return index
        rank = max(rank, array.ndim)
    return tuple([extents[back] for back in range(rank - 1, -1, -1)])


cdef inline Py_ssize_t telling_stride(cnp.ndarray array, int axis, bint joined) noexcept:
    """The size of a stride, or -1 if it says nothing of the layout."""
    if axis < 0 or array.shape[axis] == 1 or (array.strides[axis] == 0 and not joined):
        return -1
    return labs(array.strides[axis])


cdef int reversal(list arrays, int early, int late, int rank, bint joined, int new_axis) noexcept:
    """1 if axis `late` is slower than `early` in all arrays, 0 if not, -1 if none tells."""
    cdef Py_ssize_t first, second
    cdef int verdict = -1, missing
    if new_axis in (early, late):
        return -1
    for item in arrays:
        missing = rank - (new_axis >= 0) - (<cnp.ndarray>item).ndim
        first = telling_stride(<cnp.ndarray>item, early - missing - (0 <= new_axis < early), joined)
        second = telling_stride(<cnp.ndarray>item, late - missing - (0 <= new_axis < late), joined)
        if first >= 0 and second >= 0:
            if second <= first:
                return 0
            verdict = 1
    return verdict


cpdef list axes_like(list arrays, int rank, bint joined, int new_axis):
    """A result's axes from the slowest: in C order, but for those that all arrays reverse.

    As in NumPy, a join sorts them from the slowest and a ufunc from the fastest, which matters
    where the arrays leave the order open. `new_axis` is the one that a stack adds, or -1.
    """
    cdef int order[65]
    cdef int placed, axis, spot, other, verdict
    for placed in range(rank):
        axis = placed if joined else rank - 1 - placed
        spot = placed
        for other in range(placed - 1, -1, -1):
            verdict = reversal(
                arrays, min(axis, order[other]), max(axis, order[other]), rank, joined, new_axis
            )
            if verdict == 0:
                break
            if verdict == 1:
                spot = other
        for other in range(placed, spot, -1):
            order[other] = order[other - 1]
        order[spot] = axis
    return [order[spot if joined else rank - 1 - spot] for spot in range(rank)]


cdef struct Footprint:
    char* start
    char* end


cdef Footprint footprint(cnp.ndarray array) noexcept:
    cdef Footprint bytes = Footprint(array.data, array.data + cnp.PyArray_ITEMSIZE(array))
    cdef Py_ssize_t reach
    cdef int axis
    for axis in range(array.ndim):
        if array.shape[axis] == 0:
            return Footprint(NULL, NULL)
        reach = array.strides[axis] * (array.shape[axis] - 1)
        bytes.start += min(reach, 0)
        bytes.end += max(reach, 0)
    return bytes


cdef bint is_same_view(cnp.ndarray a, cnp.ndarray b) noexcept:
    cdef int axis
    if a.data != b.data or cnp.PyArray_ITEMSIZE(a) != cnp.PyArray_ITEMSIZE(b):
        return False
    if not same_shape(a, b):
        return False
    for axis in range(a.ndim):
        if a.strides[axis] != b.strides[axis] and a.shape[axis] > 1:
            return False
    return True


cpdef tuple near(out, list arrays):
    """Whether an array is `out` element for element, and the others that lie within its bounds."""
    cdef Footprint target = footprint(out), source
    cdef bint in_place = False
    cdef list others = []
    for array in arrays:
        source = footprint(array)
        if source.start < target.end and target.start < source.end:
            if is_same_view(array, out):
                in_place = True
            else:
                others.append(array)
    return in_place, others


cpdef bint is_writable_block(array) except -1:
    return cnp.PyArray_ISWRITEABLE(array) and cnp.PyArray_ISONESEGMENT(array)


cdef inline int read_shape(object item, Py_ssize_t* storage, Py_ssize_t** shape) except -2:
    """Point at the shape of an ndarray, or copy a tuple. Return the rank, or -1 if neither."""
    if is_plain_array(item):
        shape[0] = <Py_ssize_t*>(<cnp.ndarray>item).shape
        return (<cnp.ndarray>item).ndim
    shape[0] = storage
    return copy_shape(item, storage)


cdef int copy_shape(object item, Py_ssize_t* storage) except -2:
    cdef int axis
    if type(item) is not tuple or len(<tuple>item) > 64:
        return -1
    for axis in range(len(<tuple>item)):
        storage[axis] = (<tuple>item)[axis]
    return len(<tuple>item)


cpdef int rank_of(item) except -1:
    """Of an ndarray, or of a shape."""
    return (<cnp.ndarray>item).ndim if is_plain_array(item) else len(item)


cdef inline cnp.ndarray new_boundaries(Py_ssize_t pieces):
    """Room for N + 1 running sums, of which the first is set to 0."""
    cdef cnp.npy_intp length = pieces + 1
    cdef cnp.ndarray result = cnp.PyArray_SimpleNew(1, &length, cnp.NPY_INT64)
    (<int64_t*>result.data)[0] = 0
    return result


cpdef boundaries(list items, int axis):
    """The N + 1 running sums of the extents along `axis`, of ndarrays or of shapes as tuples.

    Return an index instead if that item differs from the first in its rank or another extent,
    or takes the sum past int64.
    """
    cdef Py_ssize_t first_storage[64]
    cdef Py_ssize_t storage[64]
    cdef Py_ssize_t* first
    cdef Py_ssize_t* shape
    cdef Py_ssize_t pieces = len(items), index
    cdef cnp.ndarray result = new_boundaries(pieces)
    cdef int64_t* sums = <int64_t*>result.data
    cdef int rank = read_shape(items[0], first_storage, &first), other
    for index in range(pieces):
        if read_shape(items[index], storage, &shape) != rank:
            return index
        if shape[axis] > INT64_MAX - sums[index]:
            return index
        for other in range(rank):
            if other != axis and shape[other] != first[other]:
                return index
        sums[index + 1] = sums[index] + shape[axis]
    return result


cpdef unit_boundaries(Py_ssize_t pieces):
    """The N + 1 boundaries of pieces that are one element long."""
    cdef cnp.ndarray result = new_boundaries(pieces)
    cdef Py_ssize_t index
    for index in range(1, pieces + 1):
        (<int64_t*>result.data)[index] = index
    return result


cpdef tuple joined_shape(first, int axis, edges):
    """The shape of the first array, with the last of the `boundaries` along `axis`."""
    cdef cnp.ndarray array = <cnp.ndarray?>first, sums = <cnp.ndarray?>edges
    cdef cnp.npy_intp extents[64]
    memcpy(extents, array.shape, array.ndim * sizeof(cnp.npy_intp))
    extents[axis] = (<int64_t*>sums.data)[sums.shape[0] - 1]
    return <tuple>PyArray_IntTupleFromIntp(array.ndim, extents)


cpdef bint is_run(array) except -1:
    """Whether its elements, in C order, are evenly spaced."""
    cdef Py_ssize_t spacing
    return is_evenly_spaced(<cnp.ndarray?>array, &spacing)


def flat_boundaries(list arrays not None):
    """The N + 1 running sums of the arrays' sizes, or None if they pass int64."""
    cdef cnp.ndarray result = new_boundaries(len(arrays))
    cdef int64_t* sums = <int64_t*>result.data
    cdef Py_ssize_t index, size
    for index in range(len(arrays)):
        size = cnp.PyArray_SIZE(arrays[index])
        if size > INT64_MAX - sums[index]:
            return None
        sums[index + 1] = sums[index] + size
    return result
