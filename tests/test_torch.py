"""PyTorch tensors, in and out."""

import pickle

import numpy as np
import pytest
from awkward import BFLOAT16, each_dtype, sample
from checks import assert_same, refused
from isolation import run_python

import arraykit as ak

torch = pytest.importorskip("torch")


def tensor_of(array):
    if array.dtype == BFLOAT16:
        return torch.from_numpy(array.view("i2")).view(torch.bfloat16)
    return torch.from_numpy(array)


def assert_tensor(actual, expected):
    assert type(actual) is torch.Tensor
    if actual.dtype == torch.bfloat16:
        assert_same(actual.view(torch.int16).numpy().view(BFLOAT16), expected)
    else:
        assert_same(actual.numpy(), expected)


CALLS = {
    "add_n": lambda a, b: ak.add_n([a, b]),
    "add_n of rows": lambda a, b: ak.add_n(a),
    "add_n by keyword": lambda a, b: ak.add_n(arrays=(a, b)),
    "streamed": lambda a, b: ak.mean_n(iter([a, b]), weights=[1, 2]),
    "scalar result": lambda a, b: ak.add_n([a[0, 0], b[0, 0]]),
    "power": lambda a, b: ak.power(a, 1),
    "scalar base": lambda a, b: ak.power(1.0, b),
    "concatenate": lambda a, b: ak.concatenate([a, b], 1),
    "offsets": lambda a, b: ak.concatenate([a, b], return_offsets=True)[1],
    "stack": lambda a, b: ak.stack([a, b], axis=1),
    "split": lambda a, b: ak.split(a, sizes=[1, 4], axis=1)[1],
    "tree": lambda a, b: ak.tree.mean_n([{"w": a}, {"w": b}])["w"],
    "streamed tree": lambda a, b: ak.tree.add_n(iter([[a], [b]]))[0],
    "stacked tree": lambda a, b: ak.tree.stack(iter([[a], [b]]))[0],
    "pack": lambda a, b: ak.tree.pack([a, b])[0],
}


@each_dtype()
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_tensors_give_tensors_with_the_same_bits(call, dtype):
    a, b = sample((5, 3), dtype, 1).T, sample((3, 5), dtype, 2)
    if dtype.kind in "iu":  # a tree's mean refuses integers past 2**53
        a, b = a % 50, b % 50
    assert_tensor(call(tensor_of(a), tensor_of(b)), call(a, b))


@each_dtype()
@pytest.mark.parametrize("join", [ak.concatenate, ak.stack])
@pytest.mark.parametrize("shape", [(3,), (2, 1, 3, 2), (300, 100)])
def test_small_and_large_tensors_join_alike(join, shape, dtype):
    for order in "CF":
        arrays = [sample(shape, dtype, seed).copy(order) for seed in range(3)]
        for axis in range(-len(shape), len(shape)):
            joined, expected = join(list(map(tensor_of, arrays)), axis), join(arrays, axis)
            assert_tensor(joined, expected)
            assert joined.is_contiguous() == expected.flags.c_contiguous


@pytest.mark.parametrize("join", [ak.concatenate, ak.stack])
def test_small_tensors_join_by_the_usual_rules(join):
    ones = torch.ones(2, 3)
    assert join([ones, ones.int()]).dtype == torch.float64
    assert join([torch.tensor([1j]).conj().imag] * 2).flatten().tolist() == [-1, -1]
    for misfit in (torch.ones(0), torch.ones(2, 4)):
        with refused(ValueError, "operand 1"):
            join([ones, misfit])
    with refused(np.exceptions.AxisError):
        join([ones, ones], 3)
    with refused(TypeError, "operand 1", "detach"):
        join([ones, ones.clone().requires_grad_()])
    with refused(TypeError, "float8"):
        join([ones.to(torch.float8_e5m2)] * 2)


def test_small_tensors_with_axes_of_one_element_are_joined_in_c_order():
    piece = torch.ones(2, 3, 1, 1).permute(0, 3, 1, 2)
    assert ak.concatenate([piece, piece], 1).is_contiguous()


@pytest.mark.parametrize("start", [0, 1])
def test_a_wrapper_with_no_data_is_refused(start):
    with refused(TypeError, "operand 0", "dense"):
        torch.func.functionalize(lambda x: ak.add_n([x[start:]] * 2))(torch.ones(3))


def test_small_tensors_are_joined_into_out():
    out = torch.tensor([[1.0, 2], [3, 4]])
    assert ak.stack([out[1], out[0]], out=out) is out
    assert out.tolist() == [[3, 4], [1, 2]]
    assert out._version == 1
    with refused(ValueError, "out has shape", keeping=[out.numpy()]):
        ak.stack([torch.ones(2)], out=out)
    with refused(OverflowError, "operand 1"):
        ak.stack([torch.tensor(1), torch.tensor(300)], out=torch.empty(2, dtype=torch.int8))
    with refused(ValueError, "overlaps itself"):
        ak.stack([torch.ones(2)] * 2, out=torch.empty(2).expand(2, 2))


def test_ranges_of_tensors_are_tensors():
    assert_tensor(ak.arange(torch.tensor(3), dtype=torch.float16), np.float16([0, 1, 2]))
    assert_tensor(ak.ragged_arange(torch.tensor([2, 1])), [0, 1, 0])


def test_weights_and_shapes_do_not_make_a_tensor():
    for weights in (torch.tensor([1.0, 3.0]).bfloat16(), list(torch.tensor([1, 3]))):
        mean = ak.mean_n([np.zeros(1), np.ones(1)], weights=weights)
        assert type(mean) is np.ndarray
        assert_same(mean, [0.75])
    assert_same(ak.concat_offset([torch.empty(2, device="meta")] * 2), [[0], [2]])


def test_out_is_written_in_place_and_autograd_learns_of_it():
    weight, x = torch.ones(2, requires_grad=True), torch.tensor([2.0, 3.0])
    loss = (weight * x).sum()
    assert ak.power(x, 2, x) is x
    assert x.tolist() == [4, 9]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_views_share_the_tensors_memory():
    flat, layout = ak.tree.pack({"w": torch.ones(2, 2), "n": torch.tensor(3)})
    tree = layout.unpack(flat)
    assert tree["w"].data_ptr() == ak.split(flat, [2])[0].data_ptr() == flat.data_ptr()
    assert_tensor(tree["n"], 3)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_requiring_grad_is_refused_only_in_grad_mode(dtype):
    parameter = torch.nn.Parameter(torch.ones(2, dtype=dtype))
    with refused(TypeError, "operand 1", "detach"):
        ak.add_n([parameter.detach(), parameter])
    with torch.no_grad():
        assert ak.add_n([parameter] * 2, out=parameter).tolist() == [2, 2]


def test_lazily_negated_tensors_keep_their_sign():
    conjugate = torch.tensor([1 + 2j]).conj()
    assert ak.add_n([conjugate]).tolist() == [1 - 2j]
    assert ak.add_n([conjugate.imag]).tolist() == [-2]
    with refused(TypeError, "out"):
        ak.add_n([torch.ones(1)], out=conjugate.imag)


def test_other_tensors_are_refused():
    with refused(TypeError, "meta", "cpu()"):
        ak.power(torch.empty(2, device="meta"), 2)
    with refused(TypeError, "float8", "bfloat16"):
        ak.add_n([torch.ones(2).to(torch.float8_e4m3fn)])
    with refused(TypeError, "dense"):
        ak.add_n([torch.ones(2).to_sparse()])


def test_an_accumulator_remembers_its_tensors():
    total = ak.Accumulator()
    total.add(torch.ones(2), weight=torch.tensor(3))
    assert_tensor(pickle.loads(pickle.dumps(total)).sum(torch.float64), [3.0, 3.0])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_mean_of_states_loads(dtype):
    def model():
        return torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3)).to(dtype)

    models = [model(), model()]
    for _ in range(4):
        models[1](torch.randn(5, 3).to(dtype))
    merged = model()
    merged.load_state_dict(ak.tree.mean_n(m.state_dict() for m in models))
    expected = (models[0][0].weight.double() + models[1][0].weight.double()) / 2
    assert torch.equal(merged[0].weight, expected.to(dtype))
    assert merged[1].num_batches_tracked == 2


def test_no_optional_library_is_imported():
    code = """
import sys, arraykit as ak
ak.tree.mean_n([[ak.add_n(iter([[1.0]]))]])
print(sorted({"torch", "xarray", "dask", "ml_dtypes", "pandas"} & set(sys.modules)))
"""
    assert run_python("-c", code).strip() == "[]"


def test_a_refused_call_in_place_leaves_autograd_alone():
    weight, values = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * values).sum()
    with refused(ValueError, "operand 1"):
        ak.add_n([values, torch.ones(3)], out=values)
    loss.backward()
    assert weight.grad.tolist() == [1, 1]


@pytest.mark.parametrize("given", [list, iter])
def test_weights_may_be_tensors_of_any_dtype(given):
    weights = [torch.tensor(weight, dtype=torch.bfloat16) for weight in (1, 3)]
    assert ak.mean_n([0.0, 4.0], weights=given(weights)) == 3
    assert ak.tree.mean_n([[0.0], [4.0]], weights=given(weights)) == [3]


def test_out_and_dtype_are_unwrapped_in_every_form():
    out = torch.empty(2)
    assert ak.power(torch.tensor([2.0, 3.0]), 2, out=(out,)) is out
    assert out.tolist() == [4, 9]
    assert ak.arange(0, 2, 1, torch.int8).dtype == np.int8


def test_tensors_that_are_not_just_data_are_not_read_as_such():
    values = torch.tensor([1 + 2j, 3 - 4j])
    assert ak.add_n([values.conj(), values.conj()]).tolist() == [2 - 4j, 6 + 8j]
    assert ak.add_n([values.conj().imag] * 2).tolist() == [-4, 8]
    for odd in (torch.ones(2).to_sparse(), torch.ones(2, device="meta")):
        with refused(TypeError, "operand 1"):
            ak.add_n([torch.ones(2), odd])


def test_views_of_tensors_are_read_where_they_lie():
    grid = torch.arange(24.0).reshape(4, 6)
    for view in (grid[1:, 2::3], grid.T, grid[2, 3], grid[:0], grid[1].expand(3, 6)):
        assert torch.equal(ak.add_n([view, view]), 2 * view)


@pytest.mark.parametrize("given", [list, iter])
def test_a_tensor_may_get_other_data_during_a_call(given):
    size = 1 << 24  # so that freed memory is unmapped
    tensor = torch.ones(size)

    class Two(float):
        def __float__(self):
            tensor.data = torch.zeros(1)
            return 2.0

    assert ak.add_n(given([tensor]), weights=[Two()]).equal(torch.full((size,), 2.0))


def test_split_takes_any_index():
    assert [len(part) for part in ak.split(torch.arange(6), [2**63])] == [6, 0]
