"""Very many elements or operands, memory caps, Ctrl-C, and the limits of a container."""

import os
import resource
import signal
import threading
import time

import numpy as np
import pytest
from awkward import f8
from checks import assert_same, refused
from isolation import EIGHT_THREADS, isolated, linux_only, process_status

import arraykit as ak
from arraykit._limits import cpu_quota, memory_limit


@pytest.mark.huge
def test_more_than_2_to_the_31_elements():
    size = 2**31 + 67
    array = np.zeros(size, "i1")
    marks = [0, 2**31 - 1, 2**31, size - 1]
    array[marks] = 1

    def check(result, marked, others):
        assert result.shape == (size,)
        assert result[marks].tolist() == [marked] * 4
        assert result.sum(dtype="u1") == (4 * marked + (size - 4) * others) % 256
        assert result[-60:-1].tolist() == [others] * 59

    out = ak.add_n([array, 2])
    check(out, 3, 2)
    check(ak.power(out, 2, out=array), 9, 4)
    check(ak.concatenate([array[:-3], array[-3:]], out=out), 9, 4)


@pytest.mark.huge
def test_a_range_of_more_than_2_to_the_31_elements():
    with np.errstate(over="ignore"):
        result = ak.arange(-(2.0**31), 67.0, dtype="f2")
    assert result.size == 2**31 + 67
    assert_same(result[-200:], np.arange(-133, 67).astype("f2"))


@isolated()
def test_a_million_operands():
    """Work that is quadratic in the number of operands would outlast the time-out."""
    count = 10**6
    block = np.ones((count, 2), "i4")
    arrays = list(block)
    assert ak.add_n(arrays).tolist() == [count] * 2
    assert ak.mean_n(arrays, weights=np.ones(count)).tolist() == [1, 1]
    assert ak.concat_offset(arrays)[-1].tolist() == [2 * count - 2]
    assert_same(ak.stack(arrays), block)
    assert_same(ak.concatenate(arrays, out=np.empty(2 * count, "i4")), block.ravel())


def cap_address_space(spare):
    resource.setrlimit(
        resource.RLIMIT_AS, (process_status("VmSize") + spare, resource.RLIM_INFINITY)
    )


@linux_only
@pytest.mark.memory_limits
@isolated()
def test_impossible_calls_are_refused_under_a_memory_cap():
    vast = np.broadcast_to(1.0, 2**33)
    accumulator = ak.Accumulator()
    accumulator.add(f8([3]))
    cap_address_space(2**28)
    with refused((ValueError, MemoryError)):
        ak.arange(10**15)
    with refused(OverflowError):
        ak.power([3], 10**100)
    for call in [
        lambda: ak.add_n([vast, vast]),
        lambda: ak.mean_n(iter([vast])),
        lambda: accumulator.add(vast),
        lambda: ak.power(vast, 2),
        lambda: ak.ragged_arange([2**33]),
        lambda: ak.concatenate([vast, vast]),
    ]:
        with refused(MemoryError):
            call()
    assert accumulator.count == 1
    assert_same(accumulator.sum(), f8([3]))


@linux_only
@pytest.mark.memory_limits
@isolated(**EIGHT_THREADS)
def test_no_room_for_thread_stacks_does_not_end_the_process():
    values, out = np.full(2**21, 3.0), np.zeros(2**21)
    cap_address_space(2**22)
    try:
        ak.power(values, values, out=out)
    except MemoryError:
        return
    assert out.min() == out.max() == 27


def interrupt_when(condition):
    def watch():
        while not condition():
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()


@pytest.mark.parametrize("threads", [1, 2])
@isolated()
def test_ctrl_c_ends_a_sum_that_would_outlast_the_time_out(threads):
    arrays = [np.ones(2**25, "f4")] * 200_000
    later = time.monotonic() + 0.5
    interrupt_when(lambda: time.monotonic() > later)
    with ak.num_threads(threads):
        with refused(KeyboardInterrupt):
            ak.add_n(arrays)
        assert (ak.add_n(arrays[:2]) == 2).all()


@pytest.mark.huge
@isolated()
def test_ctrl_c_ends_a_power_part_way():
    """The interrupting thread can run only if the call has released the GIL."""
    out = np.zeros(2**28, "c8")
    interrupt_when(lambda: out[0] != 0)
    with ak.num_threads(1), refused(KeyboardInterrupt):
        ak.power(np.broadcast_to(np.complex64(1 + 2j), out.shape), 0.3 + 1j, out=out)
    assert out[-1] == 0


V1 = "5:memory:/pod/job\n4:cpu,cpuacct:/pod/job\n1:name=systemd:/\n"
V2 = "0::/pod/job\n"
UNLIMITED_V1 = 2**63 - 4096


def v1_quota(group, microseconds):
    folder = f"cpu,cpuacct/{group}"
    return {f"{folder}/cpu.cfs_quota_us": microseconds, f"{folder}/cpu.cfs_period_us": 100_000}


def container(root, membership, files):
    groups = root / "sys/fs/cgroup"
    contents = {root / "proc/self/cgroup": membership}
    contents |= {groups / name: f"{value}\n" for name, value in files.items()}
    for path, text in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    if (groups / "cpu,cpuacct").exists():
        (groups / "cpu").symlink_to("cpu,cpuacct")
    return root


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (V2, {"pod/job/cpu.max": "300000 100000"}, 3),
        (V2, {"pod/job/cpu.max": "100000 50000"}, 2),
        (V2, {"pod/job/cpu.max": "20000 100000"}, 1),
        (V2, {"pod/job/cpu.max": "max 100000"}, None),
        (V2, {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, 2),
        (V2, {"pod/job/cpu.max": "400000 100000", "cpu.max": "200000 100000"}, 2),
        (V2, {"pod/other/cpu.max": "100000 100000"}, None),
        (V2, {"pod/job/cpu.max": "nonsense"}, None),
        ("0::/\n", {"cpu.max": "500000 100000"}, 5),
        (V1, v1_quota("pod/job", 300_000), 3),
        (V1, v1_quota("pod/job", -1), None),
        (V1, v1_quota("pod/job", -1) | v1_quota("pod", 200_000), 2),
        (V1, v1_quota(".", 400_000), 4),
    ],
)
def test_cpu_quota(membership, files, expected, tmp_path):
    assert cpu_quota(container(tmp_path, membership, files)) == expected


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (V2, {"pod/job/memory.max": 2**30}, 2**30),
        (V2, {"pod/job/memory.max": "max"}, None),
        (V2, {"pod/job/memory.max": 2**31, "pod/memory.max": 2**29}, 2**29),
        (V1, {"memory/pod/job/memory.limit_in_bytes": 2**30}, 2**30),
        (V1, {"memory/pod/job/memory.limit_in_bytes": UNLIMITED_V1}, None),
        (V1, {"memory/memory.limit_in_bytes": 2**29}, 2**29),
    ],
)
def test_memory_limit(membership, files, expected, tmp_path):
    assert memory_limit(container(tmp_path, membership, files)) == expected


def test_a_system_without_cgroups_has_no_limits(tmp_path):
    assert (cpu_quota(tmp_path), memory_limit(tmp_path)) == (None, None)
