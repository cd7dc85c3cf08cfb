"""Whether an overflow or an invalid operation would now end in an exception."""

import warnings
from contextvars import Context, ContextVar
from functools import partial
from typing import Any

import numpy as np


def _variables_of_errstate() -> list[ContextVar[Any]]:
    """NumPy keeps its settings in the context, where a change is seen at a tenth of the cost."""
    context = Context()
    context.run(np.seterr, over="ignore")
    return list(context)


(_ERRSTATE,) = _variables_of_errstate()
_current_errstate = _ERRSTATE.get
_SETTINGS = vars(warnings)
# From Python 3.14 on, `catch_warnings` may keep its filters in the context too.
_current_filters: Any = getattr(warnings, "_get_filters", partial(_SETTINGS.get, "filters"))
_last_answer: tuple[object, list[Any], bool] = (None, [], False)


def events_may_raise() -> bool:
    global _last_answer
    errstate, filters = _current_errstate(), _current_filters()
    last_errstate, last_filters, answer = _last_answer
    if errstate is not last_errstate or filters != last_filters:
        answer = _may_raise(filters)
        _last_answer = errstate, list(filters), answer
    return answer or _SETTINGS["defaultaction"] == "error"


def _may_raise(filters: list[Any]) -> bool:
    handling = np.geterr()
    ways = {handling["over"], handling["invalid"]}
    if "warn" in ways:
        for action, _, category, _, _ in filters:
            if action == "error" and issubclass(RuntimeWarning, category):
                return True
    return not ways <= {"ignore", "warn", "print"}
