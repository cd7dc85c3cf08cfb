"""Nests of mappings, lists and tuples: taking them apart, matching them, and building them again.

A structure is plain data, so that it can be stored. Each node is one of

    ("array",)
    ("constant", value)
    ("sequence", type, children)
    ("mapping", type, {key: child}, attributes)
"""

import array
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

Structure = tuple[Any, ...]
Path = tuple[Any, ...]

_ARRAY = ("array",)
_DEEPEST = 100
_ARRAY_TYPES = (np.ndarray, int, float, complex, memoryview, array.array)


def _is_array(leaf: Any) -> bool:
    if isinstance(leaf, _ARRAY_TYPES):
        return True
    return hasattr(type(leaf), "__array__") and not isinstance(leaf, str | bytes)


def describe(path: Path) -> str:
    return "".join(f"[{key!r}]" for key in path) or "the root"


def take_apart(tree: Any) -> tuple[Structure, list[Any], list[Path]]:
    """A tree's structure, its array leaves, and their paths."""
    leaves: list[Any] = []
    paths: list[Path] = []
    return _structure_of(tree, (), leaves, paths), leaves, paths


def _structure_of(node: Any, path: Path, leaves: list[Any], paths: list[Path]) -> Structure:
    if type(node) is np.ndarray or not isinstance(node, dict | list | tuple | Mapping):
        if not _is_array(node):
            return ("constant", node)
        leaves.append(node)
        paths.append(path)
        return _ARRAY
    if len(path) >= _DEEPEST:
        raise ValueError(
            f"the tree has a cycle or is nested more than {_DEEPEST} deep, at {describe(path[:5])}..."
        )
    if not isinstance(node, Mapping):
        items = [_structure_of(item, (*path, i), leaves, paths) for i, item in enumerate(node)]
        return ("sequence", type(node), items)
    children = {key: _structure_of(item, (*path, key), leaves, paths) for key, item in node.items()}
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
            f"operand {index} has {mismatch.had} at {describe(mismatch.path)}, but operand 0 has "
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
        if node is not structure[1] and (_is_array(node) or node != structure[1]):
            raise _MismatchError("an array" if _is_array(node) else repr(node), repr(structure[1]))
        return
    children = structure[2]
    if not isinstance(node, Mapping if tag == "mapping" else (list, tuple)):
        raise _MismatchError(f"a {type(node).__name__}", f"a {structure[1].__name__}")
    if tag == "mapping" and node.keys() != children.keys():
        raise _other_keys(node, children)
    if len(node) != len(children):
        raise _MismatchError(f"{len(node)} items", str(len(children)))
    for key, child in children.items() if tag == "mapping" else enumerate(children):
        item = node[key]
        if child is _ARRAY and type(item) is np.ndarray:
            leaves.append(item)
            continue
        try:
            _match(child, item, leaves)
        except _MismatchError as mismatch:
            mismatch.path = (key, *mismatch.path)
            raise


def _other_keys(node: Any, children: dict[Any, Any]) -> _MismatchError:
    missing = [key for key in children if key not in node]
    mismatch = _MismatchError("nothing", "a value") if missing else _MismatchError("a value", "none")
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
        return getattr(kind, "_make", kind)([build(child, leaves) for child in structure[2]])
    items = {key: build(child, leaves) for key, child in structure[2].items()}
    mapping = kind(None, items) if issubclass(kind, defaultdict) else kind(items)
    for name, value in structure[3].items():
        setattr(mapping, name, value)
    return mapping
