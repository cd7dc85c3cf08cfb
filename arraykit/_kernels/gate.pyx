"""A wrapper that costs a call with plain arguments next to nothing."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

cnp.import_array()


cdef extern from "Python.h":
    ctypedef object (*vectorcallfunc)(object, PyObject* const*, size_t, PyObject*)
    ctypedef struct PyTypeObject:
        Py_ssize_t tp_vectorcall_offset
        unsigned long tp_flags

    unsigned long Py_TPFLAGS_HAVE_VECTORCALL
    Py_ssize_t PyVectorcall_NARGS(size_t count)
    object PyObject_Vectorcall(object, PyObject* const*, size_t, PyObject*)
    object PyVectorcall_Call(object, tuple, dict)


cdef inline bint is_plain_item(object value) noexcept:
    return (
        type(value) is cnp.ndarray
        or type(value) is int
        or type(value) is float
        or type(value) is bool
        or value is None
        or isinstance(value, (str, type, complex, cnp.generic, cnp.dtype))
    )


cdef bint is_plain(object value) except -1:
    if type(value) is list:
        for item in <list>value:
            if not is_plain_item(item):
                return False
    elif type(value) is tuple:
        for item in <tuple>value:
            if not is_plain_item(item):
                return False
    else:
        return is_plain_item(value)
    return True


cdef object enter(object gate, PyObject* const* arguments, size_t count, PyObject* names):
    cdef Py_ssize_t index, total = PyVectorcall_NARGS(count) + (len(<tuple>names) if names else 0)
    for index in range(total):
        if not is_plain(<object>arguments[index]):
            return PyObject_Vectorcall((<Gate>gate).otherwise, arguments, count, names)
    return PyObject_Vectorcall((<Gate>gate).plain, arguments, count, names)


@cython.final
cdef class Gate:
    """Calls `plain` if the arguments hold only NumPy's and Python's own types, else `otherwise`."""

    cdef vectorcallfunc entry
    cdef object plain, otherwise
    cdef dict __dict__
    cdef object __weakref__

    def __cinit__(self, plain, otherwise):
        self.entry, self.plain, self.otherwise = <vectorcallfunc>enter, plain, otherwise

    def __call__(self, *arguments, **keywords):
        return PyVectorcall_Call(self, arguments, keywords)

    def __get__(self, instance, owner):  # makes `inspect` see a function
        return self

    def __reduce__(self):
        return self.__name__

    def __repr__(self):
        return f"<function arraykit.{self.__name__}>"


# Cython has no syntax for vectorcall, which spares each call a tuple and a dict.
cdef Gate model = Gate(None, None)
(<PyTypeObject*>Gate).tp_vectorcall_offset = <char*>&model.entry - <char*><PyObject*>model
(<PyTypeObject*>Gate).tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL
