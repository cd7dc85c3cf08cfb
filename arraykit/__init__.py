"""Fast, exact sums of many arrays, powers, ranges and joins for NumPy."""

from importlib.util import find_spec as _find_spec

if _find_spec("arraykit._version") is None:
    raise ImportError(
        "this is arraykit's source folder, which has no compiled kernels and hides the installed "
        "package. Run `pip install .`, and start Python in another folder or with `python -P`."
    )

# First, because it must look at the process before anything loads OpenMP.
from arraykit._threads import get_num_threads, num_threads, set_num_threads

# isort: split
from arraykit import _dispatch  # noqa: F401  (chooses the kernels that the rest import)

# isort: split
from arraykit import tree
from arraykit._accumulator import Accumulator
from arraykit._config import show_config
from arraykit._join import concatenate, stack
from arraykit._memory import release_memory
from arraykit._offsets import concat_offset
from arraykit._power import power
from arraykit._ragged import ragged_arange
from arraykit._range import arange
from arraykit._split import split
from arraykit._sum import add_n, mean_n
from arraykit._version import version as __version__

concat = concatenate
pow = power

__all__ = [
    "Accumulator",
    "__version__",
    "add_n",
    "arange",
    "concat",
    "concat_offset",
    "concatenate",
    "get_num_threads",
    "mean_n",
    "num_threads",
    "pow",
    "power",
    "ragged_arange",
    "release_memory",
    "set_num_threads",
    "show_config",
    "split",
    "stack",
    "tree",
]
