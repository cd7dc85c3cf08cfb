"""Rules that every function shares: what it takes, what it returns, and out=."""

import array as stdlib_array
import collections

import numpy as np
import pytest
from awkward import BFLOAT16, THREADED, f8, lay_out, sample
from checks import assert_fresh, assert_same, refused

import arraykit as ak


def accumulate(x, **options):
    accumulator = ak.Accumulator()
    accumulator.add(x)
    return accumulator.sum(**options)


# Each of these gives back the values of its one operand.
ARITHMETIC = {
    "add_n": lambda x, **options: ak.add_n([x], **options),
    "streamed": lambda x, **options: ak.add_n(iter([x]), **options),
    "mean_n": lambda x, **options: ak.mean_n([x, x], **options),
    "Accumulator": accumulate,
    "power": lambda x, **options: ak.power(x, 1, **options),
}
IDENTITIES = ARITHMETIC | {"concatenate": lambda x, **options: ak.concatenate([x], **options)}
# Each of these gives three integers.
WRITERS = {
    **{name: lambda f=f, **options: f([0, 1, 2], **options) for name, f in IDENTITIES.items()},
    "stack": lambda **options: ak.stack([0, 1, 2], **options),
    "arange": lambda **options: ak.arange(3, **options),
    "ragged_arange": lambda **options: ak.ragged_arange([3], **options),
}


def each(functions):
    return pytest.mark.parametrize("function", functions.values(), ids=list(functions))


class OffersArray:
    def __array__(self, dtype=None, copy=None):
        return f8([1, 2, 3])


class Quantity(OffersArray):
    def __array_ufunc__(self, *arguments, **options):
        return NotImplemented


class Subclass(np.ndarray):
    pass


MEANINGFUL = {
    "masked": np.ma.array([1.0, 2.0], mask=[False, True]),
    "matrix": np.ones((2, 2)).view(np.matrix),
    "subclass": np.ones(2).view(Subclass),
    "quantity": Quantity(),
}
each_meaningful_type = pytest.mark.parametrize("operand", MEANINGFUL.values(), ids=list(MEANINGFUL))
each_function_of_many = pytest.mark.parametrize(
    "function", [ak.add_n, ak.mean_n, ak.concatenate, ak.stack]
)


@each(IDENTITIES)
class TestOperands:
    @pytest.mark.parametrize(
        "operand",
        [
            [1.0, 2, 3],
            (1.0, 2, 3),
            stdlib_array.array("d", [1, 2, 3]),
            f8([1, 2, 3]).data,
            OffersArray(),
        ],
        ids=lambda operand: type(operand).__name__,
    )
    def test_array_likes_are_converted(self, function, operand):
        assert_fresh(function(operand), f8([1, 2, 3]))

    def test_memory_maps(self, function, tmp_path):
        values = sample((67, 5), "f4")
        values.tofile(tmp_path / "in")
        mapped = np.memmap(tmp_path / "in", "f4", "r", shape=values.shape)
        assert_fresh(function(mapped), values)
        out = np.memmap(tmp_path / "out", "f4", "w+", shape=values.shape)
        assert function(mapped, out=out) is out
        assert_same(out, values)

    def test_the_highest_rank(self, function):
        values = sample((1,) * 58 + (2,) * 6, "f8")
        assert_fresh(function(values.T), values.T)

    @pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)], ids=str)
    def test_the_result_is_laid_out_as_numpys(self, function, order):
        values = lay_out(sample((4, 5, 6), "f8"), "strided").transpose(order)
        assert function(values).strides == (values + values).strides

    @each_meaningful_type
    def test_types_that_would_lose_meaning_are_refused(self, function, operand):
        with refused(TypeError, "np."):
            function(operand)

    @pytest.mark.parametrize("size", [67, THREADED])
    def test_out_may_overlap_an_input(self, function, size):
        overlaps = [(np.s_[:-1], np.s_[1:]), (np.s_[1:], np.s_[:-1]), (np.s_[:], np.s_[::-1])]
        for source, target in [*overlaps, (np.s_[: (size + 1) // 2], np.s_[::2])]:
            memory = sample(size, "f4")
            expected = memory.copy()
            expected[target] = memory[source]
            function(memory[source], out=memory[target])
            assert_same(memory, expected)

    def test_out_may_be_an_input_seen_as_another_dtype(self, function):
        out = sample(20_000, "f8")
        narrow = out.view("f4")[: out.size]
        narrow[...] = expected = np.arange(out.size, dtype="f8")
        assert_same(function(narrow, out=out), expected)
        assert_same(function(out, out=out.view(out.dtype.newbyteorder())), expected)


def test_operands_of_mixed_order_give_numpys_layout():
    c_order = np.ones((4, 5))
    f_order = np.asfortranarray(c_order)
    for pair in [(c_order, f_order), (f_order, c_order), (f_order, c_order[0]), (f_order, f_order)]:
        assert ak.add_n(pair).strides == np.add(*pair).strides
        assert ak.power(*pair).strides == np.power(*pair).strides
    for pair in [(c_order, f_order), (f_order, f_order)]:
        for axis in (0, 1):
            assert ak.concatenate(pair, axis).strides == np.concatenate(pair, axis).strides
            assert ak.stack(pair, axis).strides == np.stack(pair, axis).strides


def test_a_broadcast_operand_may_be_part_of_out():
    for function, numpys in [
        (lambda *xs, out: ak.add_n(xs, out=out), np.add),
        (ak.power, np.power),
    ]:
        for part in (np.s_[0], np.s_[:, :1], np.s_[0, 0, ...]):
            grid = np.arange(1031 * 17).reshape(1031, 17) % 5 + 2
            expected = numpys(grid, grid[part])
            assert_same(function(grid, grid[part], out=grid), expected)


@each(ARITHMETIC)
class TestArithmeticDtypes:
    @pytest.mark.parametrize("dtype", ["U3", "S3", object, "m8[s]", "i2,i2", "g", "G"], ids=str)
    def test_other_dtypes_are_refused_with_the_list(self, function, dtype):
        if np.dtype(dtype) in ("f8", "c16"):
            pytest.skip("long double is double here")
        with refused(TypeError, "float16", "complex128"):
            function(np.zeros(3, dtype))
        with refused(TypeError):
            function(np.zeros(3), dtype=dtype)

    @pytest.mark.parametrize(
        ("source", "target"),
        [("c8", "f8"), ("f2", "i8"), (BFLOAT16, "i8"), ("f8", "?"), ("u1", "?")],
    )
    def test_the_kind_may_not_go_down(self, function, source, target):
        with refused(TypeError):
            function(np.ones(3, source), dtype=target)
        with refused(TypeError):
            function(np.ones(3, source), out=np.ones(3, target))

    def test_a_zero_dimensional_out_is_returned(self, function):
        out = np.zeros(())
        assert function(3.0, out=out) is out
        assert out == 3


@each({name: call for name, call in ARITHMETIC.items() if name != "mean_n"})
def test_an_unknown_overflow_mode(function):
    with refused(ValueError, "wrap"):
        function([1], overflow="clip")


@each(WRITERS)
class TestOut:
    def test_dtype_may_repeat_that_of_out(self, function):
        out = np.zeros(3, "i4")
        assert function(out=out, dtype="i4") is out
        assert out.tolist() == [0, 1, 2]

    def test_dtype_may_not_contradict_it(self, function):
        with refused(TypeError, "int32", "int64"):
            function(out=np.zeros(3, "i4"), dtype="i8")

    @pytest.mark.parametrize("shape", [(), (0,), (1,), (2,), (4,), (3, 2)], ids=str)
    def test_is_never_resized(self, function, shape):
        out = np.full(shape, 7)
        with refused(ValueError, keeping=[out]):
            function(out=out)

    def test_read_only(self, function):
        out = lay_out(np.full(3, 7), "read-only")
        with refused(ValueError, keeping=[out]):
            function(out=out)

    def test_overlapping_itself(self, function):
        out = np.lib.stride_tricks.as_strided(np.full(1, 7), (3,), (0,))
        with refused(ValueError, keeping=[out]):
            function(out=out)

    @pytest.mark.parametrize("out", [[0, 0, 0], np.ma.zeros(3, "i8")], ids=["list", "masked"])
    def test_must_be_a_plain_array(self, function, out):
        with refused(TypeError):
            function(out=out)


@each_function_of_many
class TestCollections:
    @pytest.mark.parametrize(
        "arrays",
        [
            {1: f8([1])},
            collections.UserDict({1: f8([1])}),
            {1, 2},
            frozenset([1]),
            "12",
            *MEANINGFUL.values(),
        ],
        ids=lambda arrays: type(arrays).__name__,
    )
    def test_those_that_iterate_over_keys_or_labels_are_refused(self, function, arrays):
        with refused(TypeError):
            function(arrays)

    def test_a_refused_operand_is_named(self, function):
        with refused(TypeError, "7"):
            function([np.ones(2)] * 7 + [MEANINGFUL["masked"]])

    def test_any_sequence_will_do(self, function):
        block = sample((3, 4), "f8")
        for arrays in (block, tuple(block), collections.deque(block)):
            assert_fresh(function(arrays), function(list(block)))


@each_meaningful_type
def test_refused_types_are_refused_as_exponents_too(operand):
    with refused(TypeError):
        ak.power(2.0, operand)
