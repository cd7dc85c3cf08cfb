"""arraykit.tree, on model states and batches of observations."""

from dataclasses import replace

from . import sums
from .data import Array, weights_for
from .suite import Suite
from .workload import Workload

Tree = dict[str, Array]


def _resnet50_state(dtype: str) -> Tree:
    """The 320 leaves of ResNet-50: 25.6 M floats, and an int64 counter for each batch norm."""
    convolutions = [(64, 3, 7, 7)]
    channels = 64
    for width, blocks in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        convolutions.append((4 * width, channels, 1, 1))  # the stage's shortcut
        for _ in range(blocks):
            convolutions += [
                (width, channels, 1, 1),
                (width, width, 3, 3),
                (4 * width, width, 1, 1),
            ]
            channels = 4 * width

    state = {}
    for index, shape in enumerate(convolutions):
        state[f"conv{index}.weight"] = Array(shape, dtype)
        for name in ("weight", "bias", "running_mean", "running_var"):
            state[f"bn{index}.{name}"] = Array(shape[:1], dtype)
        state[f"bn{index}.num_batches_tracked"] = Array((), "int64", 0, 10_000)
    return state | {"fc.weight": Array((1000, channels), dtype), "fc.bias": Array((1000,), dtype)}


def _gpt2_state(dtype: str) -> Tree:
    """The 148 leaves of the smallest GPT-2: 124 M floats."""
    width = 768
    layers = {"attention": (1, 3), "projection": (1, 1), "up": (1, 4), "down": (4, 1)}
    shapes = {"tokens": (50257, width), "positions": (1024, width)}
    for block in range(12):
        for name, (inputs, outputs) in layers.items():
            shapes[f"{block}.{name}.weight"] = (inputs * width, outputs * width)
            shapes[f"{block}.{name}.bias"] = (outputs * width,)
    for norm in range(25):
        shapes |= {f"norm{norm}.weight": (width,), f"norm{norm}.bias": (width,)}
    return {name: Array(shape, dtype) for name, shape in shapes.items()}


def _weighted_mean(label: str, count: int, state: Tree, **traits: bool) -> Workload:
    name = f"tree.mean_n weighted {count} x {label}"
    options = {"weights": weights_for(count)}
    return Workload(name, "tree.mean_n", ([state] * count,), options, **traits)


def at_size(size: int) -> list[Workload]:
    tree = dict.fromkeys("abcd", Array((size,)))
    label = f"4 leaves of {size} f32"
    return [
        *(
            Workload(f"{function} 8 x {label}", function, ([tree] * 8,))
            for function in ("tree.add_n", "tree.mean_n", "tree.stack")
        ),
        *(
            Workload(f"{function} {label}", function, (tree,))
            for function in ("tree.pack", "tree.unpack")
        ),
    ]


_RESNET = _resnet50_state("float32")
_OBSERVATION = {
    "image": Array((84, 84, 4), "uint8", 0, 255),
    "state": Array((17,)),
    "reward": Array(()),
    "done": Array((), "bool"),
}

MODEL_MEAN = _weighted_mean("ResNet-50 f32", 16, _RESNET)
FLAT_MEAN = sums.weighted_mean(
    "mean_n weighted 16 x ResNet-50 f32, laid flat", 16, sum(leaf.size for leaf in _RESNET.values())
)
_MERGES = [
    _weighted_mean(f"{model} bf16 tensors", 4, state("bfloat16"), tensors=True)
    for model, state in [("ResNet-50", _resnet50_state), ("GPT-2", _gpt2_state)]
]

# arraykit's side of these is in FEATURES already; only the peers' code differs.
AGAINST_PLAIN_LOOPS = [
    replace(workload, name=f"{workload.name}, peers' plain loop", plain_loop=True)
    for workload in (MODEL_MEAN, *_MERGES)
]

FEATURES = [
    MODEL_MEAN,
    FLAT_MEAN,
    *_MERGES,
    _weighted_mean("ResNet-50 f32 from a generator", 4, _RESNET, stream=True),
    Workload("tree.add_n 4 x ResNet-50 f32", "tree.add_n", ([_RESNET] * 4,)),
    Workload("tree.stack 256 observations", "tree.stack", ([_OBSERVATION] * 256,)),
    Workload("tree.pack ResNet-50 f32", "tree.pack", (_RESNET,)),
    Workload("tree.unpack ResNet-50 f32", "tree.unpack", (_RESNET,)),
]


class Features(Suite):
    params = FEATURES
