"""The time of one call, in steady state."""

import statistics
import time
import timeit

from benchmarks.workload import Call

_BATCH_SECONDS = 2e-4  # long enough to hide the clock's own cost
_WARM_UP_SHARE = 0.35
_MIN_WARM_UP_CALLS = 2  # an allocator that reuses blocks has none until the first result is freed
_MIN_SAMPLES = 3


def median_seconds(call: Call, budget: float, restore: Call | None = None) -> float:
    """Time `call` for about `budget` seconds, of which the first part only warms up.

    `restore` runs off the clock before every call, which rules out batches. What an empty call
    takes is subtracted: left in, it would pull the ratios of small calls towards 1.
    """
    timer = timeit.Timer(call, restore or "pass")
    warm_up = _sample(timer, 1, budget * _WARM_UP_SHARE, _MIN_WARM_UP_CALLS)
    batch = 1 if restore else max(1, int(_BATCH_SECONDS / min(warm_up)))
    samples = _sample(timer, batch, budget * (1 - _WARM_UP_SHARE), _MIN_SAMPLES)
    overhead = min(timeit.repeat(lambda: None, number=batch, repeat=5))
    return (statistics.median(samples) - overhead) / batch


def mean_seconds(call: Call, duration: float) -> float:
    """The mean over a loop of calls: unlike the median, it counts the rare long stall."""
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < duration:
        call()
        count += 1
    return elapsed / count


def _sample(timer: timeit.Timer, batch: int, duration: float, at_least: int) -> list[float]:
    samples: list[float] = []
    deadline = time.perf_counter() + duration
    while len(samples) < at_least or time.perf_counter() < deadline:
        samples.append(timer.timeit(batch))
    return samples
