"""Do the steps named on the command line, in order; each `fork` carries on in a child.

A parent repeats its own work once its child has finished. Nothing that has threads is imported
before the step that asks for it.
"""

import os
import sys
import threading
import time

import numpy as np

SIZE = 2**21


def use_arraykit():
    import arraykit as ak

    values = np.full(SIZE, 3.0)
    assert (ak.power(values, values) == 27).all()
    assert (ak.add_n([values] * 3) == 9).all()


def use_torch():
    import torch

    assert torch.ones(SIZE).mul(2).sum() == 2 * SIZE


def expect_threads():
    """Work until a team appears: a busy machine may keep arraykit serial for a while."""
    deadline = time.monotonic() + 60
    while len(os.listdir("/proc/self/task")) == 1:
        assert time.monotonic() < deadline, "the child never started a thread"
        use_arraykit()


def keep_another_thread_calling():
    running = threading.Event()

    def work():
        while threading.main_thread().is_alive():
            use_arraykit()
            running.set()

    threading.Thread(target=work).start()
    running.wait()


def use_large_results():
    import arraykit as ak

    for start in range(2):
        assert ak.arange(start, start + 5 * 2**20)[-1] == start + 5 * 2**20 - 1


def _task(index):
    use_arraykit()
    return index


def use_pool():
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(_task, range(4)) == [0, 1, 2, 3]


class _Dataset:
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return _task(index)


def use_data_loader():
    from torch.utils.data import DataLoader

    loader = DataLoader(_Dataset(), num_workers=2, multiprocessing_context="fork")
    assert [int(batch) for batch in loader] == [0, 1, 2, 3]


STEPS = {
    "import": lambda: __import__("arraykit"),
    "arraykit": use_arraykit,
    "torch": use_torch,
    "threads": expect_threads,
    "background": keep_another_thread_calling,
    "cache": use_large_results,
    "pool": use_pool,
    "loader": use_data_loader,
}


def run(steps):
    done = []
    for step in steps:
        if step != "fork":
            STEPS[step]()
            done.append(step)
        elif child := os.fork():
            assert os.waitpid(child, 0)[1] == 0, "the child failed"
            for earlier in done:
                if earlier in ("arraykit", "torch", "cache"):
                    STEPS[earlier]()
            return
        else:
            done = []
    print("finished")


if __name__ == "__main__":
    run(sys.argv[1:])
