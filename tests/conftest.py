"""The Hypothesis profile that makes every run the same, and the memory that huge tests need."""

import os

import pytest
from hypothesis import HealthCheck, settings
from isolation import ROOT

from arraykit._limits import memory_limit

pytest.register_assert_rewrite("checks")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("huge"):
        physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if min(physical, memory_limit(ROOT) or physical) < 7 * 2**30:
            pytest.skip("needs a machine with 8 GB of memory")
