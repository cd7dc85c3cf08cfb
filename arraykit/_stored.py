"""What all pickled state has in common."""

from typing import Any


def check_format(what: str, state: dict[str, Any], known: int) -> None:
    if state["version"] != known:
        raise ValueError(
            f"this {what} was stored in format version {state['version']}, but this release of "
            f"arraykit reads version {known}; upgrade arraykit"
        )
