"""Results large enough for streaming stores and for the buffer cache."""

import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from awkward import each_dtype, sample
from checks import assert_fresh, assert_same
from isolation import isolated, linux_only, process_status

import arraykit as ak
from arraykit._kernels.memory import cached_bytes

MIB = 2**20
CACHE = {"ARRAYKIT_CACHE_BYTES": str(128 * MIB)}


def result_of(mebibytes, start=0):
    return ak.arange(start, num=mebibytes * MIB // 8)


@each_dtype(["u1", "f4"])
def test_streamed_stores_write_every_element_and_no_other(dtype):
    row = np.abs(sample(8191, dtype, headroom=32))
    grid = np.tile(row, (65 * MIB // row.nbytes, 1))
    calls = {
        "add_n": lambda x, **out: ak.add_n([x, x, x], **out),
        "power": lambda x, **out: ak.power(x, 2, **out),
        "concatenate": lambda x, **out: ak.concatenate([x[:, :-77], x[:, -77:]], 1, **out),
    }
    room = np.empty(grid.size + 2, dtype)
    for name, call in calls.items():
        expected = call(row[None])
        assert (call(grid) == expected).all(), name
        room[...] = 99
        assert (call(grid, out=room[1:-1].reshape(grid.shape)) == expected).all(), name
        assert room[0] == room[-1] == 99, name


def test_a_large_range():
    size = 65 * MIB // 8 + 3
    assert_fresh(ak.arange(5, 5 + size), np.arange(5, 5 + size))


@isolated(**CACHE)
def test_a_freed_result_is_reused_and_can_be_released():
    result = result_of(40)
    address = result.ctypes.data
    assert cached_bytes() == 0
    del result
    assert cached_bytes() >= 40 * MIB
    result = result_of(40, start=7)
    assert (result.ctypes.data, cached_bytes()) == (address, 0)
    assert_fresh(result, np.arange(7, 7 + result.size))
    del result
    ak.release_memory()
    assert cached_bytes() == 0


@isolated(**CACHE)
def test_small_results_living_views_and_numpys_own_arrays_are_not_kept():
    result_of(31)
    view = result_of(40)[-3:]
    np.ones(40 * MIB, "u1")
    assert cached_bytes() == 0
    result_of(40, start=7)
    assert_same(view, np.arange(5 * MIB - 3, 5 * MIB))


@isolated(**CACHE)
def test_a_reused_result_can_be_resized():
    result_of(40)
    result = result_of(40)
    result.resize(6 * MIB, refcheck=False)
    assert_same(result, np.r_[np.arange(5 * MIB), np.zeros(MIB, "i8")])
    result.resize(3, refcheck=False)
    assert_same(result, np.arange(3))


@isolated(**CACHE)
def test_the_cache_keeps_to_its_cap():
    results = [result_of(size) for size in (40, 41, 42, 43, 130)]
    while results:
        results.pop(0)
        assert cached_bytes() <= 128 * MIB


@pytest.mark.huge
@isolated()
def test_the_default_cap_is_at_most_a_gibibyte():
    results = [result_of(200) for _ in range(6)]
    results.clear()
    assert 0 < cached_bytes() <= 2**30


@isolated(ARRAYKIT_CACHE_BYTES="0")
def test_the_cache_can_be_turned_off():
    result_of(40)
    assert cached_bytes() == 0


@pytest.mark.memory_limits
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
@isolated()
def test_nothing_is_kept_under_a_limit_set_after_import(limit):
    result = result_of(40)
    resource.setrlimit(getattr(resource, limit), (2**40, resource.RLIM_INFINITY))
    del result
    assert cached_bytes() == 0


@linux_only
@pytest.mark.memory_limits
@isolated(**CACHE)
def test_releasing_gives_the_address_space_back():
    result_of(100)
    before = process_status("VmSize")
    ak.release_memory()
    assert before - process_status("VmSize") > 90 * MIB


def reclaimable_bytes():
    lines = Path("/proc/self/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) << 10 for line in lines if line.startswith("LazyFree"))


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@linux_only
@pytest.mark.memory_limits
@isolated(**CACHE, ARRAYKIT_NUM_THREADS="1")
def test_kept_pages_are_reclaimable_and_no_thread_stays():
    result_of(40)
    assert reclaimable_bytes() > 39 * MIB
    for start in range(12):
        assert result_of(40, start)[-1] == start + 5 * MIB - 1
    assert eventually(lambda: reclaimable_bytes() > 39 * MIB)
    assert eventually(lambda: process_status("Threads") == 1)


@linux_only
@pytest.mark.memory_limits
@isolated(**CACHE, ARRAYKIT_NUM_THREADS="1")
def test_a_fork_straight_after_a_loop():
    for _ in range(12):
        result_of(40)
    child = os.fork()
    if not child:
        was_empty = cached_bytes() == 0
        for _ in range(12):
            result_of(40)
        os._exit(not (was_empty and eventually(lambda: reclaimable_bytes() > 39 * MIB)))
    assert os.waitpid(child, 0)[1] == 0
    assert process_status("Threads") == 1


@isolated(**CACHE)
def test_concurrent_callers_never_share_a_block():
    def caller(index):
        result = result_of(33, start=index)
        if index % 5 == 0:
            ak.release_memory()
        return np.array_equal(result[::509], np.arange(index, index + result.size, 509))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(caller, range(32)))
    assert cached_bytes() <= 128 * MIB


@isolated(**CACHE)
def test_the_leaves_of_a_large_tree_are_reused_and_those_of_a_small_one_are_not():
    leaf = np.arange(MIB // 8 + 5)
    ak.tree.add_n([[leaf] * 4] * 2)
    assert cached_bytes() == 0
    addresses = {total.ctypes.data for total in ak.tree.add_n([[leaf] * 40] * 2)}
    assert 40 * MIB < cached_bytes() < 44 * MIB
    totals = ak.tree.add_n([[leaf] * 40] * 3)
    assert {total.ctypes.data for total in totals} == addresses
    for total in totals:
        assert_fresh(total, 3 * leaf)
    ak.add_n([leaf, leaf])
    assert cached_bytes() == 0
