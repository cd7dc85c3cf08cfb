"""concat_offset, concatenate, stack and split."""

import types

import numpy as np
import pytest
from awkward import (
    INTEGERS,
    NUMPY_DTYPES,
    SHAPES,
    SIZES,
    THREADED,
    blank,
    each_dtype,
    each_dtype_and_layout,
    f4,
    i1,
    i8,
    lay_out,
    sample,
    samples,
    u1,
    u8,
)
from checks import assert_fresh, assert_same, refused
from numpy.exceptions import AxisError

import arraykit as ak

each_join = pytest.mark.parametrize(
    ("join", "numpys"),
    [(ak.concatenate, np.concatenate), (ak.stack, np.stack)],
    ids=["concat", "stack"],
)


class TestConcatOffset:
    @pytest.mark.parametrize(
        ("shapes", "axis", "expected"),
        [
            ([(2, 3), (2, 3)], -1, [[0, 0], [0, 3]]),
            ([(2, 3), (0, 3), (5, 3), (1, 3)], 0, [[0, 0], [2, 0], [2, 0], [7, 0]]),
            ([(2, 2, 7), (2, 3, 7), (2, 5, 7)], 1, [[0, 0, 0], [0, 2, 0], [0, 5, 0]]),
            ([(4,)], 0, [[0]]),
            ([(2**61,), (2**61 + 1,), (1,)], 0, [[0], [2**61], [2**62 + 1]]),
        ],
    )
    def test_arrays_and_shapes_agree(self, shapes, axis, expected):
        arrays = [np.broadcast_to(np.bytes_("a"), shape) for shape in shapes]
        foreign = [types.SimpleNamespace(shape=shape) for shape in shapes]
        for given in (
            {"arrays": arrays},
            {"arrays": foreign},
            {"shapes": shapes},
            {"shapes": i8(shapes)},
        ):
            assert_same(ak.concat_offset(axis=axis, **given), i8(expected))

    def test_nested_lists_have_shapes_too(self):
        assert_same(ak.concat_offset([[[1, 2]], [[3, 4], [5, 6]]]), i8([[0, 0], [1, 0]]))

    @pytest.mark.parametrize(
        ("shapes", "axis", "error"),
        [
            ([], 0, ValueError),
            ([(), ()], 0, ValueError),
            ([(2, 3), (2,)], 0, ValueError),
            ([(2, 3), (2, 4)], 0, ValueError),
            ([(2, 3), (0, 4)], 0, ValueError),
            ([(2, 3), (-1, 3)], 0, ValueError),
            ([(2, -3), (2, -3)], 0, ValueError),
            ([(2.5,), (1,)], 0, TypeError),
            ([(2, 3)], 2, AxisError),
            ([(2, 3)], -3, AxisError),
            ([(2, 3)], 0.5, TypeError),
            ([(2**62,)] * 5, 0, OverflowError),
            ([(2**63,), (1,)], 0, OverflowError),
        ],
    )
    def test_refusals(self, shapes, axis, error):
        with refused(error):
            ak.concat_offset(shapes=shapes, axis=axis)

    def test_needs_either_arrays_or_shapes(self):
        with refused(TypeError):
            ak.concat_offset()
        with refused(TypeError):
            ak.concat_offset([np.ones(2)], shapes=[(2,)])


@each_dtype()
def test_sizes(dtype):
    whole = sample(max(SIZES), dtype)
    for size in SIZES:
        pieces = [whole[:size], whole[:3], whole[:0], whole[1 : size // 2]]
        assert_fresh(ak.concatenate(pieces), np.concatenate(pieces))


@each_dtype_and_layout
def test_layouts(dtype, layout):
    for shape in SHAPES:
        plain = samples(2, shape, dtype)
        awkward = [lay_out(array, layout) for array in plain]
        axes = {0, len(shape) // 2, -1}
        cases = [("concatenate", axis) for axis in (*axes, None)] + [("stack", a) for a in axes]
        for name, axis in cases:
            join, expected = getattr(ak, name), getattr(np, name)(plain, axis)
            assert_fresh(join(awkward, axis), expected)
            if expected.size < 100_000 or axis == -1:
                out = blank(expected.shape, dtype, layout)
                assert join([plain[0], awkward[1]], axis, out) is out
                assert_same(out, expected)


@each_dtype(["u1", "f2", "f4", "f8", "c16"])
@pytest.mark.parametrize("rows", [1, 67, 4099])
def test_narrow_pieces_along_the_last_axis(dtype, rows):
    for widths in [*([width] * 3 for width in range(1, 18)), range(18), [1] * 70]:
        pieces = [sample((rows, width), dtype, seed) for seed, width in enumerate(widths)]
        assert_same(ak.concatenate(pieces, axis=1), np.concatenate(pieces, axis=1))


def test_thousands_of_tiny_pieces_and_their_offsets():
    offsets = np.r_[0, np.cumsum(np.arange(30_000) % 23)]
    whole = sample(offsets[-1], "f4")
    joined, found = ak.concat(np.split(whole, offsets[1:-1]), return_offsets=True)
    assert_fresh(joined, whole)
    assert_same(found, offsets)


@pytest.mark.parametrize(("axis", "expected"), [(-1, [0, 3, 3, 4]), (None, [0, 6, 6, 8])])
def test_offsets_follow_the_axis(axis, expected):
    arrays = [np.ones((2, width)) for width in (3, 0, 1)]
    assert_same(ak.concatenate(arrays, axis, return_offsets=True)[1], i8(expected))


@each_join
@each_dtype(NUMPY_DTYPES, "first")
def test_promotion_is_numpys(first, join, numpys):
    for second in NUMPY_DTYPES:
        arrays = [sample(67, first), sample(67, second)]
        assert_fresh(join(arrays), numpys(arrays))


@each_dtype(name="source")
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_casting_is_numpys(source):
    arrays = [np.linspace(0, 100, 67).astype(source)] * 2
    for target in NUMPY_DTYPES:
        for casting in ("no", "equiv", "safe", "same_kind", "unsafe"):
            if np.can_cast(source, target, casting):
                expected = np.concatenate(arrays, dtype=target, casting=casting)
                assert_fresh(ak.concatenate(arrays, dtype=target, casting=casting), expected)
            else:
                with refused(TypeError):
                    ak.concatenate(arrays, dtype=target, casting=casting)


def test_64_bit_integers_cast_to_float32_as_in_numpy():
    arrays = [i8([2**60 + 2**36 + 1] * 19)]
    assert_same(ak.concatenate(arrays, dtype="f4"), np.concatenate(arrays, dtype="f4"))


@each_dtype(["f2", "f4", "f8", "c8"])
def test_a_plain_copy_keeps_every_bit(dtype):
    noise = sample(2**17, "u1", headroom=1).view(dtype)  # signalling NaNs among it
    with np.errstate(all="raise"):
        assert (
            ak.concatenate([noise, noise[::-1]]).tobytes()
            == noise.tobytes() + noise[::-1].tobytes()
        )


@each_join
@pytest.mark.parametrize(
    "arrays",
    [
        [np.array(["a", "bc"]), np.array(["def", ""])],
        [np.array(["a", "b" * 40], "T")] * 2,
        [np.array([None, {}]), np.array([1, "x"], object)],
        [np.array(["2024-01-01"], "M8[D]"), np.array(["2024-01-01T12"], "M8[h]")],
        [np.ones(2, "i2,f8"), np.zeros(2, "i2,f8")],
        [np.ones(2, np.longdouble), np.ones(2)],
    ],
    ids=["str", "StringDType", "object", "datetime", "record", "longdouble"],
)
def test_other_dtypes(arrays, join, numpys):
    np.testing.assert_array_equal(join(arrays), numpys(arrays), strict=True)


@each_join
@each_dtype(INTEGERS, "source")
def test_integers_do_not_wrap_unless_asked_to(source, join, numpys):
    narrower = [
        t for t in INTEGERS if np.can_cast(source, t, "same_kind") and not np.can_cast(source, t)
    ]
    for target in narrower:
        info = np.iinfo(target)
        for edge, step in [(info.max, 1)] + [(info.min, -1)] * (source.kind == "i"):
            arrays = [np.ones(67, source), np.full(67, edge, source)]
            assert_same(join(arrays, dtype=target), numpys(arrays, dtype=target))
            arrays[1][-1] = edge + step
            with refused(OverflowError, target.name, "unsafe"):
                join(arrays, dtype=target)
            options = {"dtype": target, "casting": "unsafe"}
            assert_same(join(arrays, **options), numpys(arrays, **options))
    extremes = [np.array([np.iinfo(source).min, np.iinfo(source).max], source)]
    assert_same(join(extremes), numpys(extremes))


def test_overflow_leaves_an_input_that_is_out_unchanged():
    out = sample(THREADED, "i1")
    with refused(OverflowError, keeping=[out]):
        ak.concatenate([out[1:], u8([200])], out=out)


@pytest.mark.parametrize("dtype", ["i8", "U7", object])
@pytest.mark.parametrize("size", [4, 2**17])
def test_rotating_in_place(size, dtype):
    array = np.arange(size).astype(dtype)
    expected = np.roll(array, -2)
    assert ak.concatenate([array[2:], array[:2]], out=array) is array
    np.testing.assert_array_equal(array, expected)


def test_stacking_rows_into_their_own_transpose():
    square = sample((419, 419), "f4")
    expected = square.T.copy()
    assert_same(ak.stack(list(square), axis=1, out=square), expected)


def test_an_empty_list_decides_no_dtype_but_an_empty_array_does():
    assert_same(ak.concatenate([[1, 2], []]), i8([1, 2]))
    assert_same(ak.concatenate([[], u1([1])]), u1([1]))
    assert_same(ak.concatenate([i1([1]), []], dtype="i1"), i1([1]))
    assert_same(ak.concatenate([[], []]), np.empty(0))
    assert_same(ak.concatenate([i1([1]), f4([])]), f4([1]))


def test_scalars_can_be_stacked():
    assert_fresh(ak.stack([np.float32(1), f4(2)]), f4([1, 2]))


@pytest.mark.parametrize("join", [ak.concatenate, ak.stack, ak.concat_offset])
class TestRefusals:
    def test_a_mismatch_names_the_operand_and_both_sizes(self, join):
        with refused(ValueError, "7", "4", "5"):
            join([np.ones((2, 5))] * 7 + [np.ones((2, 4))])

    def test_differing_ranks(self, join):
        with refused(ValueError):
            join([np.ones((1, 3)), np.ones(3)])

    def test_no_operands(self, join):
        with refused(ValueError):
            join([])

    @pytest.mark.parametrize("axis", [3, -4])
    def test_axis_out_of_range(self, join, axis):
        with refused(AxisError):
            join([np.ones((2, 2))] * 2, axis)


@each_dtype(["u1", "i2", "f4", "f8"])
def test_crosswise_pieces_of_every_small_shape(dtype):
    for rows in (2, 4, 5, 17, 70):
        for columns in (*range(2, 20), 31, 32, 33, 63, 64, 65, 130):
            first, second = samples(2, (rows, columns), dtype)
            pieces = [first, np.asfortranarray(second)]
            assert_fresh(ak.concatenate(pieces), np.concatenate(pieces))


def test_an_empty_view_of_out_may_be_a_piece():
    pieces, out = samples(2, 50_000, "f4"), np.empty(100_000, "f4")
    assert_same(ak.concatenate([out[:0], *pieces], out=out), np.concatenate(pieces))


def test_stack_does_not_broadcast():
    with refused(ValueError):
        ak.stack([np.ones((2, 3)), np.ones((1, 3))])


def assert_same_views(actual, expected):
    assert isinstance(actual, list)
    assert len(actual) == len(expected)
    for piece, view in zip(actual, expected, strict=True):
        assert piece.shape == view.shape
        if view.size:
            assert piece.__array_interface__ == view.__array_interface__


class TestSplit:
    @pytest.mark.parametrize("axis", [0, 1, -1])
    @pytest.mark.parametrize(
        "where", [1, 3, [], [2, 5], [0, 0, 99], [4, 2], [-2], i1([1, 3])], ids=str
    )
    def test_by_position_is_numpys(self, where, axis):
        array = lay_out(sample((6, 12), "f4"), "reversed")
        assert_same_views(ak.split(array, where, axis), np.split(array, where, axis))

    @pytest.mark.parametrize("dtype", ["f4", "U3"])
    @pytest.mark.parametrize("given", [{"sizes": [2, 0, 4]}, {"offsets": u1([0, 2, 2, 6])}])
    def test_by_sizes_or_offsets(self, given, dtype):
        array = np.zeros((3, 6), dtype)
        assert_same_views(ak.split(array, axis=-1, **given), np.split(array, [2, 2], axis=-1))

    @pytest.mark.parametrize(
        ("given", "error"),
        [
            ({"indices_or_sections": 4}, ValueError),
            ({"sizes": [2, 3]}, ValueError),
            ({"sizes": [2, 5]}, ValueError),
            ({"sizes": [7, -1]}, ValueError),
            ({"sizes": u8([2**64 - 1, 7])}, (ValueError, OverflowError)),
            ({"sizes": [2.5, 3.5]}, (TypeError, ValueError)),
            ({"offsets": [1, 6]}, ValueError),
            ({"offsets": [0, 5]}, ValueError),
            ({"offsets": [0, 7]}, ValueError),
            ({"offsets": u1([0, 4, 2, 6])}, ValueError),
            ({"offsets": []}, ValueError),
            ({"sizes": [6], "axis": 1}, AxisError),
            ({}, TypeError),
            ({"sizes": [6], "offsets": [0, 6]}, TypeError),
            ({"indices_or_sections": 2, "sizes": [3, 3]}, TypeError),
        ],
        ids=str,
    )
    def test_refusals(self, given, error):
        with refused(error):
            ak.split(np.ones(6), **given)


@pytest.mark.parametrize(
    ("first", "number", "dtype"), [("f4", 0.1, "f8"), ("f2", 1e6, "f4"), ("u1", 300, "i8")]
)
def test_a_flattened_number_goes_straight_to_the_result_dtype(first, number, dtype):
    pieces, expected = [np.ones(1, first), number], np.array([1, number], dtype)
    assert_same(ak.concatenate(pieces, None, dtype=dtype), expected)
    assert_same(ak.concatenate(pieces, None, np.empty(2, dtype)), expected)


def test_empty_lists_take_the_given_dtype():
    assert_same(ak.concatenate([[], []], dtype="i8"), np.empty(0, "i8"))
    assert_same(ak.stack([[], []], dtype="i8"), np.empty((2, 0), "i8"))


@pytest.mark.parametrize("rows", [2, 11, 13, 100])
@pytest.mark.parametrize("widths", [[9, 0, 40, 2], [70] * 60, [5000, 3, 41_000]], ids=len)
def test_rows_of_runs_are_joined_into_any_out(rows, widths):
    pieces = [lay_out(sample((rows, width), "i4", width), "padded") for width in widths]
    pieces[0] = pieces[0][::-1]
    expected = np.concatenate(pieces, 1)
    assert_same(ak.concatenate(pieces, 1), expected)
    frame = np.zeros((rows + 2, sum(widths) + 2), "i4")
    ak.concatenate(pieces, 1, frame[1:-1, 1:-1])
    assert_same(frame, np.pad(expected, 1))


def test_pieces_of_any_spacing_are_flattened():
    cube = sample((6, 70, 3), "i4")
    evenly = [cube[..., 1], cube[::-1, ::-1, ::-1], cube[2:3, :, 1:2], np.broadcast_to(7, (9, 9))]
    for pieces in (evenly, [*evenly, cube[:0, ::2], cube[:, ::-1], cube[:, 1:, 0]]):
        assert_same(ak.concatenate(pieces, None), np.concatenate(pieces, None))


def test_many_strided_pieces_are_flattened():
    pieces = [sample((3, 2000 if i == 100 else 8), "i4", i)[:, ::2] for i in range(200)]
    assert_same(ak.concatenate(pieces, None), np.concatenate(pieces, None))


@pytest.mark.parametrize("cuts", [range(4, 4, 2), np.array([]), 2.0], ids=repr)
def test_split_takes_what_numpys_does(cuts):
    parts, expected = ak.split(np.arange(4), cuts), np.split(np.arange(4), cuts)
    assert [part.tolist() for part in parts] == [part.tolist() for part in expected]


@each_dtype(["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize("width", [1, 2, 4])
def test_many_columns_are_woven_together(dtype, width):
    for count in [*range(2, 19), 33, 67, 257]:
        for rows in (2, 15, 18, 19, 20, 70, 1100):
            pieces = list(sample((count, rows, width), dtype))
            room = np.zeros((rows + 4, count * width), dtype)
            ak.concatenate(pieces, 1, room[:rows])
            assert_same(room[:rows], np.concatenate(pieces, 1))
            assert not room[rows:].any()


@each_dtype(["u1", "f4", "c16"])
@pytest.mark.parametrize("widths", [(200, 150), (700, 0, 3, 40), (5000, 4000)], ids=str)
def test_wide_pieces_along_an_inner_axis(dtype, widths):
    for inner in [(), (2,)]:
        pieces = [sample((70, width, *inner), dtype, width) for width in widths]
        pieces[0] = pieces[0][::-1]
        assert_same(ak.concatenate(pieces, 1), np.concatenate(pieces, 1))
