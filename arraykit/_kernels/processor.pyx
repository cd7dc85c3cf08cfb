"""What the processor can run. Built for the baseline, so that it loads anywhere."""

from arraykit._kernels.system cimport runs_x86_64_v3, runs_x86_64_v4


def runnable_builds():
    """The names of the instruction sets that this processor has, the best last."""
    names = ["baseline"]
    if runs_x86_64_v3():
        names.append("x86-64-v3")
        if runs_x86_64_v4():
            names.append("x86-64-v4")
    return names
