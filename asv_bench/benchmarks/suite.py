"""The bridge from workloads to asv."""

import abc
import functools
import importlib.util

from .workload import Call, Inputs, Workload, arraykit_call


@functools.lru_cache(maxsize=1)  # asv sets up before every sample, and drawing is slow
def _prepare(workload: Workload) -> tuple[Inputs, Call]:
    inputs = workload.draw()
    return inputs, arraykit_call(workload, inputs)


class Suite(abc.ABC):
    """Times each workload of `params`. Being abstract keeps asv from collecting this class."""

    param_names = ("workload",)
    timeout = 300

    @property
    @abc.abstractmethod
    def params(self) -> list[Workload]: ...

    def setup(self, workload: Workload) -> None:
        if workload.tensors and not importlib.util.find_spec("torch"):
            raise NotImplementedError("needs PyTorch")  # asv's way to skip
        inputs, self.call = _prepare(workload)
        inputs.restore()

    def time_call(self, workload: Workload) -> None:
        self.call()


class InPlaceSuite(Suite):
    """One call a sample, since a second would work on the first one's result."""

    number = 1
    repeat = 100
