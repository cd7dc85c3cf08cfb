"""Run what could hang, crash or alter the process in an interpreter of its own."""

import functools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
ROOT = Path("/")
EIGHT_THREADS = {"OMP_NUM_THREADS": "8", "ARRAYKIT_NUM_THREADS": "8"}
# A test that cares about one of these sets it, whatever the caller's shell holds.
_SETTINGS = {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "ARRAYKIT_NUM_THREADS", "ARRAYKIT_CACHE_BYTES"}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def run_python(*arguments, timeout=180, **variables):
    """Run Python among the tests, demand success, and return what it printed."""
    __tracebackhide__ = True
    environment = {name: value for name, value in os.environ.items() if name not in _SETTINGS}
    # NumPy's BLAS would otherwise add its threads to those that the tests count.
    environment |= {"OPENBLAS_NUM_THREADS": "1", **variables}
    with subprocess.Popen(
        [sys.executable, "-X", "faulthandler", *arguments],
        cwd=TESTS,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)  # its hung children too
            raise
    if process.returncode:
        pytest.fail(f"exit status {process.returncode}\n{output}\n{errors}", pytrace=False)
    return output


def isolated(**variables):
    """Run the decorated test in a new interpreter with these environment variables.

    The test takes no fixtures, and its parameters must be literals.
    """

    def decorate(test):
        @functools.wraps(test)
        def launch(**parameters):
            module = test.__module__
            code = f"import {module}; {module}.{test.__name__}.__wrapped__(**{parameters!r})"
            run_python("-W", "error::RuntimeWarning", "-c", code, **variables)

        return launch

    return decorate


def process_status(field):
    """Read a number from /proc/self/status; sizes come in bytes."""
    lines = Path("/proc/self/status").read_text().splitlines()
    value, *unit = dict(line.split(":", 1) for line in lines)[field].split()
    return int(value) * (1024 if unit else 1)
