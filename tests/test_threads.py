"""Thread counts, and many callers at once."""

import os
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
from awkward import THREADED
from checks import refused
from isolation import EIGHT_THREADS, ROOT, isolated, linux_only, process_status, run_python
from workloads import digests, serial_digests, workloads

import arraykit as ak
from arraykit._kernels.team import HAS_OPENMP
from arraykit._limits import cpu_quota

needs_openmp = pytest.mark.skipif(not HAS_OPENMP, reason="this build is serial")


def count_in_another_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(ak.get_num_threads).result()


def count_at_start(prelude="", **variables):
    code = f"{prelude}\nimport arraykit; print(arraykit.get_num_threads())"
    return int(run_python("-c", code, **variables))


@isolated(**EIGHT_THREADS)
def test_results_do_not_depend_on_the_thread_count():
    calls = workloads()
    expected = serial_digests(calls)
    for count in (2, 3, 5, 8):
        with ak.num_threads(count):
            assert digests(calls) == expected, count


@needs_openmp
@isolated(OMP_NUM_THREADS="8")
def test_set_num_threads_holds_for_the_process_and_the_context_for_its_thread():
    ak.set_num_threads(5)
    assert (ak.get_num_threads(), count_in_another_thread()) == (5, 5)
    with ak.num_threads(3):
        assert (ak.get_num_threads(), count_in_another_thread()) == (3, 5)
        with pytest.raises(KeyError), ak.num_threads(7):
            assert ak.get_num_threads() == 7
            raise KeyError
        assert ak.get_num_threads() == 3
    assert ak.get_num_threads() == 5


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (-1, ValueError), (1.5, TypeError), ("2", TypeError)]
)
def test_bad_counts_change_nothing(count, error):
    before = ak.get_num_threads()
    with refused(error):
        ak.set_num_threads(count)
    with refused(error), ak.num_threads(count):
        pass
    assert ak.get_num_threads() == before


@pytest.mark.parametrize(("openmp", "own", "expected"), [(8, 8, 8), (8, 3, 3), (3, 8, 3)])
def test_the_environment_sets_the_count(openmp, own, expected):
    count = count_at_start(OMP_NUM_THREADS=str(openmp), ARRAYKIT_NUM_THREADS=str(own))
    assert count == (expected if HAS_OPENMP else 1)


@linux_only
@needs_openmp
def test_the_default_is_what_the_process_may_use():
    cores = os.sched_getaffinity(0)
    assert count_at_start() == min(len(cores), cpu_quota(ROOT) or len(cores))
    assert count_at_start(OMP_NUM_THREADS="1") == 1
    pin = f"import os; os.sched_setaffinity(0, [{min(cores)}])"
    assert count_at_start(pin, OMP_NUM_THREADS="8") == 1


@needs_openmp
@isolated(**EIGHT_THREADS)
def test_threadpoolctl_is_honoured():
    with threadpoolctl.threadpool_limits(3, user_api="openmp"):
        assert ak.get_num_threads() == 3
    assert ak.get_num_threads() == 8


@needs_openmp
@isolated(**EIGHT_THREADS)
def test_the_openmp_count_of_other_libraries_is_left_alone():
    ak.set_num_threads(3)
    digests(workloads())
    pools = threadpoolctl.ThreadpoolController().select(user_api="openmp").info()
    assert {pool["num_threads"] for pool in pools} == {8}


@linux_only
@needs_openmp
@isolated(**EIGHT_THREADS)
def test_only_large_work_starts_threads_and_no_more_than_asked_for():
    before = process_status("Threads")
    digests(workloads(100))
    serial_digests(workloads())
    assert process_status("Threads") == before
    with ak.num_threads(3):
        ak.power(np.full(8 * THREADED, 1.5), 2.2)
    assert process_status("Threads") == before + 2


def all_at_once(pool, callers, call):
    together = threading.Barrier(callers)

    def caller(_):
        together.wait()
        return call()

    return list(pool.map(caller, range(callers)))


@isolated(**EIGHT_THREADS)
def test_many_callers_get_right_results():
    calls = workloads()
    with ThreadPoolExecutor(4) as pool:
        assert all_at_once(pool, 4, lambda: digests(calls)) == [serial_digests(calls)] * 4


@linux_only
@isolated(OMP_NUM_THREADS="4", ARRAYKIT_NUM_THREADS="4")
def test_simultaneous_callers_do_not_get_a_team_each():
    callers, helpers_in_a_team = 6, 3
    bases, before = np.full(8 * THREADED, 1 + 2j, "c8"), process_status("Threads")
    with ThreadPoolExecutor(callers) as pool:
        all_at_once(pool, callers, lambda: ak.power(bases, 0.3 + 1j).size)
        helpers = process_status("Threads") - before - callers
    assert helpers < callers * helpers_in_a_team


@isolated()
def test_errors_and_errstate_stay_with_their_caller():
    def caller(index):
        values = np.full(THREADED, 1e308 if index % 2 else 1.0)
        try:
            with np.errstate(over="raise"):
                return ak.add_n([values, values])[-1]
        except FloatingPointError:
            return "overflow"

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(caller, range(40))) == [2, "overflow"] * 20


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="CPython has a GIL")
def test_importing_leaves_the_gil_off():
    assert run_python("-c", "import arraykit, sys; print(sys._is_gil_enabled())").strip() == "False"


def test_blocks_may_end_in_any_order():
    before = ak.get_num_threads()
    first, second = ak.num_threads(1), ak.num_threads(1)
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert ak.get_num_threads() == 1
    second.__exit__(None, None, None)
    assert ak.get_num_threads() == before
