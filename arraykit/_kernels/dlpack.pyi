from typing import Any

import numpy as np
from numpy.typing import NDArray

class Lender:
    array_type: Any
    def __init__(self, array_type: type) -> None: ...
    def bytes_of_batch(self, arrays: Any, limit: float) -> float: ...
    def borrow(self, array: Any, dtype: np.dtype[Any], owner: object) -> NDArray[Any] | None: ...
