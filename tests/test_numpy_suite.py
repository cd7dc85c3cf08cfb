"""NumPy's own TestPower, TestArange and TestConcatenate, pointed at arraykit.

Each class is compiled again from its source, with `**` and NumPy's three functions replaced by
arraykit's. The wording of error messages is not compared.
"""

import ast
import itertools
from pathlib import Path

import numpy as np
import pytest

import arraykit as ak

SUITES = {
    "TestPower": "test_umath",
    "TestArange": "test_multiarray",
    "TestConcatenate": "test_shape_base",
}

# These must fail.
INTENDED_DIFFERENCES = {
    "TestArange.test_arange_booleans": "values that do not fit are refused, in bool too",
    "TestArange.test_byteswapped": "results are in native byte order",
    "TestArange.test_complex_without_step_raises": "complex bounds are always a TypeError",
    "TestConcatenate.test_out_and_dtype": "dtype= may accompany an out= that agrees with it",
}
LEFT_OUT = {
    "TestPower.test_power_reduce": "calls only a method of the ufunc",
    "TestArange.test_dtype_attribute_ignored": "calls only np.dtype",
    "TestConcatenate.test_pyscalar_casting_matches_ufunc": "calls only np.add",
    "TestConcatenate.test_operator_concat": "calls only operator.concat",
    "TestConcatenate.test_huge_list_error": "needs 16 GiB",
}


class Overlay:
    """A module with some of its names replaced."""

    def __init__(self, module, **replacements):
        self._module = module
        vars(self).update(replacements)

    def __getattr__(self, name):
        return getattr(self._module, name)


class Adapt(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        # NumPy's own marks are not registered here.
        node.decorator_list = [d for d in node.decorator_list if "parametrize" in ast.unparse(d)]
        return self.generic_visit(node)

    def visit_BinOp(self, node):
        self.generic_visit(node)
        # Powers of literals are the tests' expected values, and stay with Python.
        has_variable = any(isinstance(part, ast.Name) for part in ast.walk(node.left))
        if isinstance(node.op, ast.Pow) and has_variable:
            return ast.Call(ast.Name("power", ast.Load()), [node.left, node.right], [])
        return node


def read_suite(suite):
    """Give the imports of the suite's module, and its adapted class."""
    path = Path(np.__file__).parent / "_core" / "tests" / f"{SUITES[suite]}.py"
    if not path.exists():
        pytest.skip("this NumPy was installed without its tests", allow_module_level=True)
    body = ast.parse(path.read_text("utf-8")).body
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    (definition,) = (node for node in body if getattr(node, "name", None) == suite)
    return imports, ast.fix_missing_locations(Adapt().visit(definition))


SOURCES = {suite: read_suite(suite) for suite in SUITES}
NAMES = [
    f"{suite}.{node.name}"
    for suite, (_, definition) in SOURCES.items()
    for node in definition.body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
]


def redirected(suite, calls):
    """Compile a suite whose every call of arraykit is appended to `calls`."""

    def counted(name):
        def call(*arguments, **options):
            calls.append(name)
            return getattr(ak, name)(*arguments, **options)

        return call

    def execute(statements):
        exec(compile(ast.Module(statements, []), f"<{SUITES[suite]}>", "exec"), namespace)

    imports, definition = SOURCES[suite]
    namespace = {}
    execute(imports)
    functions = {name: counted(name) for name in ("power", "arange", "concatenate")}
    namespace |= functions
    namespace["np"] = Overlay(np, **functions)
    namespace["pytest"] = Overlay(pytest, raises=lambda error, match=None: pytest.raises(error))
    namespace["assert_raises_regex"] = lambda error, _, *a, **k: pytest.raises(error, *a, **k)
    execute([definition])
    return namespace[suite]()


def run_with_every_parameter(method):
    marks = [mark for mark in getattr(method, "pytestmark", []) if mark.name == "parametrize"]
    for choices in itertools.product(*(mark.args[1] for mark in marks)):
        arguments = {}
        for mark, choice in zip(marks, choices, strict=True):
            names = mark.args[0].replace(",", " ").split()
            arguments |= zip(names, choice if len(names) > 1 else [choice], strict=True)
        method(**arguments)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in LEFT_OUT])
def test_numpys_test(name):
    suite, method_name = name.split(".")
    calls = []
    method = getattr(redirected(suite, calls), method_name)
    if name in INTENDED_DIFFERENCES:
        with pytest.raises((AssertionError, OverflowError, TypeError, ValueError)):
            run_with_every_parameter(method)
    else:
        run_with_every_parameter(method)
    assert suite.removeprefix("Test").lower() in calls
