"""The bounds of a range of dates or durations, as whole numbers of one unit."""

import datetime
from contextlib import suppress
from typing import Any

import numpy as np

from arraykit._dtypes import DType, disagreement
from arraykit._operands import as_array

_INTEGERS = (int, np.integer)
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
    relative = dates and isinstance(stop, (*_INTEGERS, *_DURATIONS))
    given = {"start": 0 if start is None else start, "step": 1 if step is None else step}
    if stop is not None:
        given["stop"] = stop
    ticks, bounds = {}, {}
    for name, value in given.items():
        is_date = dates and (name == "start" or (name == "stop" and not relative))
        if isinstance(value, _INTEGERS) and not isinstance(value, _DURATIONS) and not is_date:
            ticks[name] = int(value)
        else:
            time: Any = np.datetime64 if is_date else np.timedelta64
            bounds[name] = time(value, *unit)
    common = wanted if unit or not bounds else np.result_type(*bounds.values())
    ticks |= {name: _ticks_of(value, common, name) for name, value in bounds.items()}
    if relative:
        ticks["stop"] += ticks["start"]
    return ticks["start"], ticks.get("stop"), ticks["step"], common.newbyteorder("=")


def _ticks_of(value: Any, common: DType, name: str) -> int:
    if np.isnat(value):
        raise ValueError(f"{name} must be a time, not NaT")
    if np.datetime_data(value.dtype)[0] == "generic":
        return _count(value)
    with suppress(OverflowError):
        in_unit = value.astype(value.dtype.kind + common.str[2:], casting="same_kind")
        # Older NumPy wraps around silently. A month's first week may start in the month before.
        if abs(_count(in_unit.astype(value.dtype)) - _count(value)) <= 1:
            return _count(in_unit)
    raise OverflowError(f"{name} is {value}, which does not fit {common}")


def _count(time: Any) -> int:
    return int(time.astype(np.int64))
