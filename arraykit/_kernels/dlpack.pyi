from typing import Any

import numpy as np
from numpy.typing import NDArray

def borrow(array: Any, dtype: np.dtype[Any]) -> NDArray[Any] | None: ...
