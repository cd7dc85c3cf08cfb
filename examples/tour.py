"""Five everyday jobs, each timed beside the NumPy code that it replaces."""

import time

import numpy as np

import arraykit as ak


def milliseconds(call):
    times = []
    for _ in range(7):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * np.median(times)


def numpy_mean(arrays, weights):
    total = np.zeros(arrays[0].shape, np.float32)
    for array, weight in zip(arrays, weights, strict=True):
        total += array if weight == 1 else weight * array
    return total / np.float32(sum(weights))


rng = np.random.default_rng(0)
models = [rng.standard_normal(4_000_000, np.float32) for _ in range(10)]
examples_seen = rng.integers(100, 1000, 10).tolist()
frames = [rng.integers(0, 4096, (1080, 1920), np.uint16) for _ in range(24)]
photo = rng.random((1080, 1920, 3), np.float32)
sentences = [rng.integers(0, 50_000, length) for length in rng.integers(5, 40, 20_000)]
lengths = np.array([len(sentence) for sentence in sentences])

jobs = {
    "average 10 models of 4M weights": (
        lambda: ak.mean_n(models, weights=examples_seen),
        lambda: numpy_mean(models, examples_seen),
    ),
    "average 24 full-HD 12-bit frames": (
        lambda: ak.mean_n(frames, dtype=np.float32),
        lambda: numpy_mean(frames, [1] * len(frames)),
    ),
    "gamma-correct a full-HD photo": (
        lambda: ak.power(photo, 1 / 2.2),
        lambda: np.power(photo, 1 / 2.2),
    ),
    "batch 20,000 sentences": (
        lambda: ak.concatenate(sentences),
        lambda: np.concatenate(sentences),
    ),
    "number their tokens": (
        lambda: ak.ragged_arange(lengths),
        lambda: np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths),
    ),
}

print(f"{'':34}{'arraykit':>11}{'NumPy':>11}")
for name, (with_arraykit, with_numpy) in jobs.items():
    np.testing.assert_allclose(with_arraykit(), with_numpy(), rtol=1e-5, atol=1e-6)
    ours, theirs = milliseconds(with_arraykit), milliseconds(with_numpy)
    print(f"{name:34}{ours:8.2f} ms{theirs:8.2f} ms{theirs / ours:7.1f}x")
