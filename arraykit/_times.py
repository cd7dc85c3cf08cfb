"""The bounds of a range of dates or durations, as whole numbers of one unit."""

import datetime
from typing import Any

import numpy as np

from arraykit._dtypes import DType, disagreement
from arraykit._operands import as_array

_DATES = (np.datetime64, datetime.date)
_DURATIONS = (np.timedelta64, datetime.timedelta)


def _is_time(value: Any) -> bool:
    if value is None or type(value) is int or type(value) is float:
        return False
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "mM"
    return isinstance(value, _DATES + _DURATIONS)


def involves_time(start: Any, stop: Any, step: Any, dtype: Any, out: Any) -> bool:
    if dtype is not None and dtype.kind in "mM":
        return True
    return _is_time(start) or _is_time(stop) or _is_time(step) or _is_time(out)


def _scalar(value: Any, name: str) -> Any:
    if isinstance(value, np.ndarray):
        if value.size != 1:
            raise ValueError(f"{name} must be one time, but has shape {value.shape}")
        return as_array(value, name).reshape(())[()]
    return value


def as_ticks(
    start: Any, stop: Any, step: Any, dtype: Any, out: Any
) -> tuple[int, int | None, int, DType]:
    """The bounds in the unit that NumPy would choose, and the dtype of that unit."""
    start, stop, step = _scalar(start, "start"), _scalar(stop, "stop"), _scalar(step, "step")
    wanted = dtype
    if out is not None:
        if wanted is not None and wanted.newbyteorder("=") != out.dtype.newbyteorder("="):
            raise disagreement(dtype, out)
        wanted = out.dtype
    if wanted is not None and wanted.kind not in "mM":
        raise TypeError(f"a range of times needs a datetime64 or timedelta64 dtype, not {wanted}")
    if wanted is None:
        dates = isinstance(start, _DATES) or isinstance(stop, _DATES)
    else:
        dates = wanted.kind == "M"
    if dates and start is None:
        raise ValueError("a range of dates needs a start as well as a stop")
    if isinstance(step, _DATES):
        raise ValueError("step must be a duration, not a date")

    # NumPy converts each bound to the dtype's unit, if it has one. A stop may be a duration.
    unit: Any = None if wanted is None else np.datetime_data(wanted)
    unit = () if unit is None or unit[0] == "generic" else (unit,)
    point: Any = np.datetime64 if dates else np.timedelta64
    relative = dates and isinstance(stop, (int, np.integer, *_DURATIONS))
    bounds = {
        "start": point(0 if start is None else start, *unit),
        "step": np.timedelta64(1 if step is None else step, *unit),
    }
    if stop is not None:
        bounds["stop"] = (np.timedelta64 if relative else point)(stop, *unit)
    common = np.result_type(*bounds.values())
    ticks = {}
    for name, value in bounds.items():
        if np.isnat(value):
            raise ValueError(f"{name} must be a time, not NaT")
        in_unit = value.astype(value.dtype.kind + common.str[2:])
        ticks[name] = int(in_unit.astype(np.int64))
        if in_unit.astype(value.dtype) != value and np.datetime_data(value.dtype)[0] != "generic":
            raise OverflowError(f"{name} is {value}, which does not fit {common}")
    if relative:
        ticks["stop"] += ticks["start"]
    return ticks["start"], ticks.get("stop"), ticks["step"], common
