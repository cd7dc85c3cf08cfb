"""xarray's DataArrays, and the labelled types that are refused."""

import numpy as np
import pytest
from awkward import sample
from checks import assert_same, refused

import arraykit as ak

xr = pytest.importorskip("xarray")
listed_and_streamed = pytest.mark.parametrize("given", [list, iter])


def field(dims, seed=0, name="height"):
    shape = (3,) * len(dims)  # square, so that a match by position would go unnoticed
    coords = {dim: [10, 20, 30] for dim in dims}
    return xr.DataArray(np.abs(sample(shape, "f8", seed)) % 3, coords, list(dims), name)


@listed_and_streamed
@pytest.mark.parametrize("dims", [("xy", "yx"), ("x", "y", "zx"), ("yx", "", "x")], ids=str)
def test_dimensions_match_by_name(dims, given):
    fields = [field(own, seed) for seed, own in enumerate(dims)]
    total = sum(fields[1:], fields[0])
    xr.testing.assert_identical(ak.add_n(given(fields)), total)
    xr.testing.assert_identical(ak.mean_n(given(fields)), total / len(fields))


def test_power_matches_by_name_and_takes_plain_operands():
    base, exponent = field("xy"), field("yx", 1, name="other")
    result = ak.power(base, exponent)
    assert (result.name, result.dims) == (None, ("x", "y"))
    assert_same(result.data, ak.power(base.data, exponent.data.T))
    xr.testing.assert_identical(ak.power(base, 2), base**2)
    assert_same(ak.power(np.arange(3.0), base).data, ak.power(np.arange(3.0), base.data))


def test_out_and_where_match_by_name():
    base, out, mask = field("xy"), field("yx", 1), field("y", 2) > 1
    expected = xr.where(mask, base**2, out).transpose("y", "x")
    assert ak.power(base, 2, out, where=mask) is out
    assert_same(out.data, expected.data)


@listed_and_streamed
def test_unequal_coordinates_and_sizes_are_refused(given):
    with refused(ValueError, "operand 1", "'x'"):
        ak.add_n(given([field("x"), field("x").assign_coords(x=[30, 20, 10])]))
    with refused(ValueError, "operand 1", "'x'"):
        ak.add_n(given([field("x"), field("x")[:1]]))
    with refused(ValueError, "DataArray"):
        ak.add_n(given([field("x"), np.ones((2, 3))]))


def test_the_times_of_frames_are_dropped():
    frames = field("tx")
    xr.testing.assert_allclose(ak.mean_n(frame for frame in frames), frames.mean("t"))


def test_what_would_lose_its_labels_or_units_is_refused():
    pd, pint = pytest.importorskip("pandas"), pytest.importorskip("pint")
    cases = [
        (pd.Series([1.0]), "to_numpy"),
        (pd.DataFrame([[1.0]]), "to_numpy"),
        (pint.UnitRegistry().Quantity(np.ones(1), "m"), "m_as"),
    ]
    for operand, conversion in cases:
        for call in (lambda x: ak.add_n([x]), ak.add_n, lambda x: ak.power([x], 2)):
            with refused(TypeError, conversion):
                call(operand)
    with refused(TypeError, "to_numpy"):
        ak.concatenate([field("x")])
    with refused(TypeError, "weights"):
        ak.mean_n([1, 2, 3], weights=field("x"))


@listed_and_streamed
def test_a_slice_goes_with_the_array_that_it_came_from(given):
    whole = field("xy")
    for pair in ([whole, whole.isel(x=0)], [whole.isel(x=0), whole]):
        xr.testing.assert_identical(ak.add_n(given(pair), weights=[1, -1]), pair[0] - pair[1])


def test_coordinates_in_a_reused_buffer_are_still_compared():
    frame = xr.DataArray(np.ones(2), {"lon": ("x", np.zeros(2))}, "x")

    def frames():
        for shift in range(2):
            frame["lon"].values[:] = shift
            yield frame

    with refused(ValueError, "operand 1", "lon"):
        ak.add_n(frames())


@listed_and_streamed
def test_empty_operands_can_be_skipped(given):
    full, empty = field("x"), field("x")[:0]
    xr.testing.assert_identical(ak.add_n(given([empty, full, empty]), skip_empty=True), full)
    xr.testing.assert_identical(ak.add_n(given([empty, empty]), skip_empty=True), empty)
