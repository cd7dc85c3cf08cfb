"""ONNX's conformance cases for Sum, Pow, Range, Concat and Split."""

import importlib

import numpy as np
import pytest
from checks import assert_same

import arraykit as ak

onnx = pytest.importorskip("onnx")


def onnx_pow(base, exponent):
    # ONNX keeps the base's dtype, even where that lowers the kind.
    return [ak.power(base, exponent).astype(base.dtype)]


def onnx_split(array, sizes=None, *, axis=0, num_outputs):
    if sizes is None:
        length = array.shape[axis]
        chunk = -(-length // num_outputs)
        if length % num_outputs:
            return ak.split(array, axis=axis, offsets=[*range(0, length, chunk), length])
        return ak.split(array, num_outputs, axis)
    return ak.split(array, axis=axis, sizes=sizes)


OPERATORS = {
    "Sum": lambda *arrays: [ak.add_n(arrays)],
    "Pow": onnx_pow,
    "Range": lambda start, stop, step: [ak.arange(start, stop, step, dtype=start.dtype)],
    "Concat": lambda *arrays, axis: [ak.concatenate(arrays, axis)],
    "Split": onnx_split,
}


def collect_cases():
    """Import the five modules, which registers their cases; onnx's own collector imports all."""
    package = importlib.import_module("onnx.backend.test.case.node")
    for module in ("sum", "pow", "rangeop", "concat", "split"):
        importlib.import_module(f"{package.__name__}.{module}")
    # The "expanded" cases spell an operator out as a graph of others.
    return [case for case in package._NodeTestCases if len(case.model.graph.node) == 1]


CASES = collect_cases()


def test_every_operator_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES} == set(OPERATORS)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    (node,) = case.model.graph.node
    attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
    if node.op_type == "Split":
        attributes.setdefault("num_outputs", len(node.output))
    for inputs, outputs in case.data_sets:
        with np.errstate(invalid="ignore"):  # a random negative base has no real power
            results = OPERATORS[node.op_type](*inputs, **attributes)
        for result, expected in zip(results, outputs, strict=True):
            if node.op_type == "Pow":  # NumPy computed these, to its own accuracy
                np.testing.assert_allclose(result, expected, rtol=1e-6, strict=True)
            else:
                assert_same(result, expected)
