"""One call of every kernel, for tests that vary the circumstances and not the arguments."""

import hashlib

import numpy as np
from awkward import THREADED, sample, samples

import arraykit as ak


def workloads(size=THREADED):
    """Map names to calls that each give about `size` elements."""
    singles = samples(3, size, "f4")
    bases, exponents = np.abs(sample(size, "f8")) + 0.5, sample(size, "f8", 1) / 16
    integers = sample(size, "i1")
    complexes = singles[0] + 1j * singles[1]
    rows = singles[0][: size // 3 * 3].reshape(-1, 3)
    counts = np.arange(size // 4) % 9
    return {
        "sum": lambda: ak.add_n(singles),
        "integer sum": lambda: ak.add_n([integers, integers[::-1]]),
        "mixed orders": lambda: ak.add_n([rows, np.asfortranarray(rows), rows[0]]),
        "streamed mean": lambda: ak.mean_n(iter(singles), weights=[0.1, 0.7, 3]),
        "power": lambda: ak.power(bases, exponents),
        "scalar exponent": lambda: ak.power(bases, 2.2, dtype="f4"),
        "scalar base": lambda: ak.power(10.0, exponents),
        "integer power": lambda: ak.power(integers, 7, dtype="i4"),
        "complex power": lambda: ak.power(complexes, 0.3 + 0.1j),
        "range": lambda: ak.arange(0.1, step=0.3, num=size),
        "ragged range": lambda: ak.ragged_arange(counts, counts),
        "join": lambda: ak.concatenate([singles[0], bases[::-1]]),
        "stack": lambda: ak.stack(singles, axis=1),
    }


def digests(calls):
    """Run the calls and fingerprint their results."""
    return {name: hashlib.sha1(call().tobytes()).hexdigest() for name, call in calls.items()}


def serial_digests(calls):
    with ak.num_threads(1):
        return digests(calls)
