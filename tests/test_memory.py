"""What a call allocates, reads and leaves behind."""

import contextlib
import ctypes
import gc
import mmap
import sys
import tracemalloc

import numpy as np
import pytest
from awkward import DTYPES, VECTOR_SIZES, f8, i1, is_integral, lay_out, sample
from checks import assert_same
from isolation import isolated, linux_only, process_status

import arraykit as ak

SIZE = 2**21


def peak_bytes(call):
    """Measure the most that Python and NumPy held at once during a call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", ["contiguous", "fortran", "reversed", "swapped-unaligned"])
@pytest.mark.parametrize("dtype", ["i2", "f2"])
def test_no_input_is_copied_or_converted_whole(dtype, layout):
    x = lay_out(np.ones((SIZE // 512, 512), dtype), layout)
    out, mask = np.empty(x.shape, "f4"), np.ones(x.shape, bool)
    calls = {
        "add_n": lambda: ak.add_n([x, out[0].copy(), x], out=out),
        "mean_n": lambda: ak.mean_n([x, x], weights=[1, 2], out=out),
        "power": lambda: ak.power(x, x, out=out, where=mask),
        "concatenate": lambda: ak.concatenate([x[:, :5], x[:, 5:]], axis=1, out=out),
        "flatten": lambda: ak.concatenate([x], axis=None, out=out.ravel()),
        "stack": lambda: ak.stack([x], out=out[None]),
        "arange": lambda: ak.arange(SIZE, out=out.ravel()),
        "split": lambda: ak.split(x, 2),
    }
    out[...] = 0
    with ak.num_threads(1):
        for name, call in calls.items():
            assert peak_bytes(call) < SIZE // 2, name


def test_a_stream_holds_only_the_accumulator_and_the_result():
    frame = np.ones(SIZE // 4, "f4")
    with ak.num_threads(1):
        peak = peak_bytes(lambda: ak.mean_n(frame for _ in range(200)))
    assert peak < frame.size * (8 + 4 + 1)


def test_a_stream_keeps_nothing_for_each_operand():
    assert peak_bytes(lambda: ak.add_n(np.ones(3) for _ in range(20_000))) < 2**17


def fenced_page():
    """Map one page of bytes between two that cannot be touched."""
    pages = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), "u1").reshape(3, -1)
    protect = ctypes.CDLL(None).mprotect
    protect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    for fence in (pages[0], pages[2]):
        assert protect(fence.ctypes.data, mmap.PAGESIZE, 0) == 0
    return pages[1]


def against_a_fence(page, dtype, size, step, at_end):
    items = page.view(dtype)
    span = (size - 1) * abs(step) + 1
    return (items[-span:] if at_end else items[:span])[::step]


@pytest.mark.parametrize("at_end", [True, False])
@isolated()
def test_nothing_is_touched_outside_an_array(at_end):
    source, target, flags = fenced_page(), fenced_page(), fenced_page()
    flags[...] = 1
    calls = [
        lambda x, out, mask: ak.add_n([x, x, x], out=out),
        lambda x, out, mask: ak.mean_n(iter([x, x]), weights=[1, 2], out=out),
        lambda x, out, mask: ak.power(x, x, out=out, where=mask),
        lambda x, out, mask: ak.power(x, 3, out=out),
        lambda x, out, mask: ak.power(2, x, out=out),
        lambda x, out, mask: ak.concatenate([x[1:], x[:1]], out=out),
        lambda x, out, mask: ak.stack([x], axis=1, out=out[:, None]),
        lambda x, out, mask: ak.arange(x.size, out=out),
    ]
    for dtype in DTYPES:
        wide = np.dtype("c16" if dtype.kind == "c" else "f8")
        for result in [wide] if dtype.kind == "b" else {dtype, wide}:
            for size in VECTOR_SIZES[1:]:
                for step in (1, -1, 2, 3):
                    x = against_a_fence(source, dtype, size, step, at_end)
                    out = against_a_fence(target, result, size, step, at_end)
                    mask = against_a_fence(flags, bool, size, step, at_end)
                    x[...] = np.arange(size) % 3 + (0 if is_integral(dtype) else 0.5)
                    for call in calls:
                        expected = call(x.copy(), np.empty_like(out), mask.copy())
                        assert_same(call(x, out, mask), expected)


@linux_only
@pytest.mark.memory_limits
@isolated()
def test_a_million_calls_leak_nothing():
    x, small, counts, out = sample(8, "f8"), i1([100] * 8), i1([3, 5]), np.empty(8)
    swapped, weights, huge = lay_out(x, "swapped"), [0.25, 0.75], f8([1e308])
    calls = [
        lambda: ak.add_n([x, swapped, small]),
        lambda: ak.add_n([out[::-1]], out=out),
        lambda: ak.mean_n(iter([x, x]), weights=weights),
        lambda: ak.power(x, 2, out=out),
        lambda: ak.power(small, 1),
        lambda: ak.arange(8),
        lambda: ak.ragged_arange(counts),
        lambda: ak.concat_offset([x, x]),
        lambda: ak.concatenate([x, small], return_offsets=True),
        lambda: ak.stack([x, x]),
        lambda: ak.split(x, sizes=counts),
    ]
    failing = [
        lambda: ak.add_n([small, small], out=small),
        lambda: ak.add_n([x, counts]),
        lambda: ak.add_n([huge, huge]),
        lambda: ak.power(small, -1),
        lambda: ak.power(x, 2, out=small),
        lambda: ak.concatenate([x, x], axis=1),
    ]

    def repeat(rounds):
        for _ in range(rounds):
            for call in calls:
                call()
            for call in failing:
                with contextlib.suppress(ArithmeticError, TypeError, ValueError):
                    call()
                    raise AssertionError("this call should fail")
        gc.collect()
        watched = (x, small, counts, out, swapped, weights, huge, x.dtype, swapped.dtype)
        return (
            list(map(sys.getrefcount, watched)),
            sys.getallocatedblocks(),
            process_status("VmRSS"),
        )

    np.seterr(over="raise")
    references, blocks, resident = repeat(1000)
    references_after, blocks_after, resident_after = repeat(10**6 // len(calls + failing) + 1)
    assert references_after == references
    assert blocks_after - blocks < 1000
    assert resident_after - resident < 2**20
