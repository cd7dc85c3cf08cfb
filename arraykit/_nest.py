"""Nests of mappings, lists and tuples: taking them apart, matching them, and building them again.

A structure is plain data, so that it can be stored. Each node is one of

    ("array",)
    ("constant", value)
    ("sequence", type, children)
    ("mapping", type, {key: child}, attributes)
"""

import array
import operator
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from numpy import ndarray

from arraykit._operands import NUMBERS

Structure = tuple[Any, ...]
Path = tuple[Any, ...]

LEAF_ERRORS = (TypeError, ValueError, OverflowError)

_ARRAY = ("array",)
_MISSING = object()
_DEEPEST = 100
_ARRAY_TYPES = (int, float, complex, memoryview, array.array)


def _is_array(leaf: Any) -> bool:
    if type(leaf) is ndarray or type(leaf) in NUMBERS:
        return True
    if hasattr(type(leaf), "__array__"):
        return not isinstance(leaf, (str, bytes))
    return isinstance(leaf, _ARRAY_TYPES)


def _describe(path: Path) -> str:
    return "".join(f"[{key!r}]" for key in path) or "the root"


def _paths_in(structure: Structure, path: Path = ()) -> Iterator[Path]:
    """The paths of the array leaves, in their order."""
    if structure[0] == "array":
        yield path
    elif structure[0] != "constant":
        children = structure[2]
        for key, child in children.items() if structure[0] == "mapping" else enumerate(children):
            yield from _paths_in(child, (*path, key))


def place_of(structure: Structure, leaf: int) -> str:
    return _describe(next(islice(_paths_in(structure), leaf, None)))


def error_at(structure: Structure, leaf: int, error: Exception) -> Exception:
    """One of the LEAF_ERRORS, with the leaf's path, and without options that trees lack."""
    problem = getattr(error, "problem", None)
    message = f"{problem}; give the leaf a wider or floating dtype" if problem else error
    return type(error)(f"at {place_of(structure, leaf)}: {message}")


def map_leaves(structure: Structure, function: Callable[[Any], Any], leaves: Iterable[Any]) -> Any:
    """The tree of the function's results, for what is given in each leaf's place."""
    results: list[Any] = []
    try:
        for leaf in leaves:
            results.append(function(leaf))
    except LEAF_ERRORS as error:
        raise error_at(structure, len(results), error) from None
    return build(structure, iter(results))


def take_apart(tree: Any) -> tuple[Structure, list[Any]]:
    """A tree's structure and its array leaves."""
    leaves: list[Any] = []
    return _structure_of(tree, 0, leaves), leaves


def _structure_of(node: Any, depth: int, leaves: list[Any]) -> Structure:
    if type(node) is ndarray or not isinstance(node, (dict, list, tuple, Mapping)):
        if not _is_array(node):
            return ("constant", node)
        leaves.append(node)
        return _ARRAY
    if depth >= _DEEPEST:
        raise ValueError(f"the tree has a cycle, or is nested more than {_DEEPEST} deep")
    if isinstance(node, (list, tuple)):
        return ("sequence", type(node), [_structure_of(item, depth + 1, leaves) for item in node])
    children = {key: _structure_of(item, depth + 1, leaves) for key, item in node.items()}
    attributes = {}
    if isinstance(node, defaultdict):
        attributes = {"default_factory": node.default_factory}
    elif type(node) is OrderedDict:
        attributes = vars(node).copy()  # where a PyTorch state keeps its modules' versions
    return ("mapping", type(node), children, attributes)


class _MismatchError(Exception):
    """Says how a node differs, and gathers the node's path on its way up."""

    def __init__(self, had: str, wanted: str) -> None:
        self.had, self.wanted = had, wanted
        self.path: Path = ()


def matching_leaves(structure: Structure, tree: Any, index: int) -> list[Any]:
    """The array leaves of tree number `index`, in the order of the first tree's structure."""
    leaves: list[Any] = []
    try:
        _match(structure, tree, leaves)
    except _MismatchError as mismatch:
        raise ValueError(
            f"operand {index} has {mismatch.had} at {_describe(mismatch.path)}, but operand 0 has "
            f"{mismatch.wanted}"
        ) from None
    return leaves


def _match(structure: Structure, node: Any, leaves: list[Any]) -> None:
    tag = structure[0]
    if tag == "array":
        if not _is_array(node):
            raise _MismatchError(f"a {type(node).__name__}", "an array")
        leaves.append(node)
        return
    if tag == "constant":
        if node is not structure[1]:
            _match_constant(structure[1], node)
        return
    children = structure[2]
    containers: Any = (dict, Mapping) if tag == "mapping" else (list, tuple)
    if not isinstance(node, containers):
        raise _MismatchError(f"a {type(node).__name__}", f"a {structure[1].__name__}")
    if tag == "mapping":
        _match_mapping(children, node, leaves)
        return
    if type(node) is not structure[1]:
        fields, wanted = getattr(node, "_fields", None), getattr(structure[1], "_fields", None)
        if fields and wanted and fields != wanted:
            raise _MismatchError(f"the fields {fields}", str(wanted))
    if len(node) != len(children):
        raise _MismatchError(f"{len(node)} items", str(len(children)))
    for index, child in enumerate(children):
        _match_child(child, index, node[index], leaves)


def _match_mapping(children: dict[Any, Structure], node: Any, leaves: list[Any]) -> None:
    is_dict = type(node) is dict  # then one look-up a key both checks and fetches
    if len(node) != len(children) or not (is_dict or node.keys() == children.keys()):
        raise _other_keys(node, children)
    for key, child in children.items():
        item = node.get(key, _MISSING) if is_dict else node[key]
        if item is _MISSING:
            raise _other_keys(node, children)
        _match_child(child, key, item, leaves)


def _match_child(structure: Structure, key: Any, node: Any, leaves: list[Any]) -> None:
    if structure is _ARRAY and type(node) is ndarray:
        leaves.append(node)
        return
    try:
        _match(structure, node, leaves)
    except _MismatchError as mismatch:
        mismatch.path = (key, *mismatch.path)
        raise


def _match_constant(constant: Any, node: Any) -> None:
    if _is_array(node):
        raise _MismatchError("an array", repr(constant))
    try:
        differs = bool(node != constant)
    except (ValueError, RuntimeError):  # from the arrays that it holds
        had = f"a {type(node).__name__}, which is no mapping, list or tuple,"
        raise _MismatchError(had, "one that cannot be compared with it") from None
    if differs:
        raise _MismatchError(repr(node), repr(constant))


def _other_keys(node: Any, children: dict[Any, Any]) -> _MismatchError:
    missing = [key for key in children if key not in node]
    mismatch = (
        _MismatchError("nothing", "a value") if missing else _MismatchError("a value", "none")
    )
    mismatch.path = ((missing or [key for key in node if key not in children])[0],)
    return mismatch


def build(structure: Structure, leaves: Iterator[Any]) -> Any:
    tag = structure[0]
    if tag == "array":
        return next(leaves)
    if tag == "constant":
        return structure[1]
    kind = structure[1]
    if tag == "sequence":
        return _sequence_like(kind, [build(child, leaves) for child in structure[2]])
    items = {key: build(child, leaves) for key, child in structure[2].items()}
    mapping = _mapping_like(kind, items)
    for name, value in structure[3].items() if type(mapping) is kind else ():
        setattr(mapping, name, value)
    return mapping


# A constructor may mean something else by its arguments, so what it makes is checked.
def _sequence_like(kind: Any, items: list[Any]) -> Any:
    if kind is list or kind is tuple:
        return kind(items)
    for arguments in ([items], items):
        with suppress(Exception):
            made = kind(*arguments)
            if len(made) == len(items) and all(map(operator.is_, made, items)):
                return made
    return items if issubclass(kind, list) else tuple(items)


def _mapping_like(kind: Any, items: dict[Any, Any]) -> Any:
    if kind is dict:
        return items
    first = (None,) if issubclass(kind, defaultdict) else ()
    for arguments, keywords in [((*first, items), {}), ((), items)]:
        with suppress(Exception):
            made = kind(*arguments, **keywords)
            if made.keys() == items.keys():
                return made
    return items
