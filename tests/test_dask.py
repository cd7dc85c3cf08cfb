"""Dask arrays: lazy, with the bits of the same call in memory, on any scheduler."""

import numpy as np
import pytest
from awkward import each_dtype, sample
from checks import assert_same, refused

import arraykit as ak

da = pytest.importorskip("dask.array")
dask = pytest.importorskip("dask")

CALLS = {
    "add_n": lambda a, b: ak.add_n([a, 1, b[0], b[:, :1], np.ones(11, a.dtype)]),
    "rows": lambda a, b: ak.add_n(a[:3]),
    "skip_empty": lambda a, b: ak.add_n([a, b[:0], b], weights=[1, 5, 2], skip_empty=True),
    "mean_n": lambda a, b: ak.mean_n(iter([a, b]), weights=iter([0.3, 2])),
    "scalars": lambda a, b: ak.add_n([a[0, 0], b[0, 0]]),
    "power": lambda a, b: ak.power(abs(a) + 1, b % 2),
    "scalar exponent": lambda a, b: ak.power(abs(a), 0.1),
    "concatenate": lambda a, b: ak.concatenate([a, b], 1, dtype="f8"),
    "flattened": lambda a, b: ak.concatenate([a, b], axis=None),
    "stack": lambda a, b: ak.stack([a, b], axis=-1),
    "split": lambda a, b: ak.split(a, sizes=[4, 5])[1],
    "tree": lambda a, b: ak.tree.mean_n([[a], [b]])[0],
}


def forbidden(*arguments, **options):
    raise AssertionError("something was computed")


def operands(dtype):
    a, b = sample((9, 11), dtype, 1), sample((9, 11), dtype, 2)
    return a, b, da.from_array(a, ((2, 7), (5, 5, 1))), da.from_array(b, (4, 3))


@each_dtype(["i2", "f4", "f8"])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_results_are_lazy_and_have_the_same_bits(call, dtype):
    a, b, lazy_a, lazy_b = operands(dtype)
    with dask.config.set(scheduler=forbidden):
        result = call(lazy_a, lazy_b)
    expected = call(a, b)
    assert isinstance(result, da.Array)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert_same(result.compute(), expected)


def test_calls_that_differ_in_an_option_do_not_share_tasks():
    x = da.ones(2)
    results = dask.compute(*[ak.add_n([x], weights=[w]) for w in (1, 2)], ak.add_n([x, 2]))
    assert [result[0] for result in results] == [1, 2, 3]


def test_inside_xarray():
    xr = pytest.importorskip("xarray")
    a, b, lazy_a, lazy_b = operands("f4")
    fields = [xr.DataArray(lazy_a, dims=["x", "y"]), xr.DataArray(lazy_b.T, dims=["y", "x"])]
    with dask.config.set(scheduler=forbidden):
        mean = ak.mean_n(fields)
    assert isinstance(mean.data, da.Array)
    assert_same(mean.to_numpy(), ak.mean_n([a, b]))


def test_bad_calls_are_refused_at_once_and_bad_values_when_computed():
    x = da.full(3, 200, dtype="u1")
    with refused(ValueError):
        ak.add_n([x, da.ones(4)])
    with refused(ValueError, "operand 1"):
        ak.add_n([x, x[:1]], broadcast=False)
    with refused(TypeError, "out="):
        ak.power(x, 2, out=x)
    with refused(TypeError, "Masked"):
        ak.add_n([da.ma.masked_array(x)])
    for lazy in (ak.add_n([x, x]), ak.concatenate([x], dtype="i1")):
        with refused(OverflowError):
            lazy.compute()


def test_a_chunk_is_computed_on_one_thread(monkeypatch):
    counts, add_n = [], ak.add_n
    result = add_n([da.ones(4, chunks=2)])
    monkeypatch.setattr(
        ak, "add_n", lambda *a, **k: counts.append(ak.get_num_threads()) or add_n(*a, **k)
    )
    result.compute()
    assert counts == [1, 1]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cluster_takes_more_data_than_its_workers_hold():
    distributed = pytest.importorskip("distributed")
    memory_limit, rows, columns = 400 * 2**20, 2**14, 2**13
    grids = [da.full((rows, columns), float(i), chunks=(128 * (1 + i % 2), -1)) for i in range(4)]
    assert sum(grid.nbytes for grid in grids) > 5 * 2 * memory_limit
    a, b, lazy_a, lazy_b = operands("f4")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=memory_limit,
    )
    with cluster, distributed.Client(cluster):
        total = ak.power(ak.mean_n(grids, weights=[1, 0, 0, 2]), 3).sum()
        assert total.compute() == 8 * rows * columns
        for call in CALLS.values():
            assert_same(call(lazy_a, lazy_b).compute(), call(a, b))


def test_chunks_of_unknown_size_are_not_matched():
    values = da.arange(6, chunks=3)
    chosen, others = values[(values == 0) | (values > 3)], values[(values < 2) | (values == 5)]
    with refused(ValueError, "operand 0", "compute_chunk_sizes"):
        ak.add_n([chosen, others])
    assert_same(ak.power(chosen, 2).compute(), np.array([0, 16, 25]))


def test_a_mismatch_names_the_operand():
    with refused(ValueError, "operand 1", "(4,)"):
        ak.add_n([da.ones(3), da.ones(4)])


def test_only_numbers_may_be_left_after_skipping():
    assert ak.add_n([da.ones(0), 3], skip_empty=True).compute() == 3
