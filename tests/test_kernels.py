"""oneDNN's products give PyTorch's answers, whatever the layer and whatever the CPU."""

from contextlib import nullcontext
from functools import partial
from itertools import product

import pytest
import timm
import torch
from PIL import Image
from torch import nn

from rawtorch import Preprocessing
from rawtorch.fast.kernels import (
    PackedProducts,
    UnfusedAttention,
    cpu_has_bfloat16,
    quickest_attention,
    quickest_products,
)
from rawtorch.fast.threads import model_outputs

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this PyTorch has no oneDNN")


def calls_of(monkeypatch, *names):
    calls = []

    def noting(operator, *args):
        calls.append(operator)
        return operator(*args)

    for name in names:
        monkeypatch.setattr(torch.ops.mkldnn, name, partial(noting, getattr(torch.ops.mkldnn, name)))
    return calls


@pytest.fixture
def rerouted(monkeypatch):
    """Gains an entry for each product that is handed to oneDNN."""
    return calls_of(monkeypatch, "_linear_pointwise", "_convolution_pointwise")


LAYERS = {
    "tokens": (lambda: nn.Linear(6, 4), (2, 5, 6), True),
    "one token": (lambda: nn.Linear(6, 4), (1, 1, 6), True),
    "one input": (lambda: nn.Linear(1, 4), (2, 5, 1), True),
    "one output": (lambda: nn.Linear(6, 1), (2, 5, 6), False),
    "no bias": (lambda: nn.Linear(6, 4, bias=False), (2, 5, 6), True),
    "a grid of tokens": (lambda: nn.Linear(6, 4), (2, 3, 5, 6), True),
    "a head": (lambda: nn.Linear(6, 4), (2, 6), False),
    "tokens in float64": (lambda: nn.Linear(6, 4).double(), (2, 5, 6), False),
    "1x1": (lambda: nn.Conv2d(6, 4, 1), (2, 6, 3, 5), True),
    "1x1 on one pixel": (lambda: nn.Conv2d(6, 4, 1, bias=False), (2, 6, 1, 1), True),
    "1x1 with a stride": (lambda: nn.Conv2d(6, 4, 1, stride=2), (2, 6, 3, 5), True),
    "1x1 with padding": (lambda: nn.Conv2d(6, 4, 1, padding=1), (2, 6, 3, 5), True),
    "1x1 with padding by name": (lambda: nn.Conv2d(6, 4, 1, padding="same"), (2, 6, 3, 5), False),
    "1x1 in groups": (lambda: nn.Conv2d(6, 4, 1, groups=2), (2, 6, 3, 5), True),
    "1x1 with no batch": (lambda: nn.Conv2d(6, 4, 1), (6, 3, 5), False),
    "1x1 in float64": (lambda: nn.Conv2d(6, 4, 1).double(), (2, 6, 3, 5), False),
    "3x3": (lambda: nn.Conv2d(6, 4, 3), (2, 6, 3, 5), True),
    "the whole image": (lambda: nn.Conv2d(3, 2, 7), (3, 3, 7, 7), True),
    "the whole image, to one output": (lambda: nn.Conv2d(3, 1, 7), (3, 3, 7, 7), False),
    "depthwise": (lambda: nn.Conv2d(6, 6, 3, groups=6), (2, 6, 3, 5), True),
    "each setting different": (lambda: nn.Conv2d(6, 4, (3, 2), (1, 2), (3, 4), (2, 1)), (2, 6, 7, 5), True),
    "mirrored padding": (lambda: nn.Conv2d(6, 4, 3, padding=1, padding_mode="reflect"), (2, 6, 3, 5), True),
    "a weight that is worked out": (lambda: timm.layers.StdConv2d(6, 4, 3), (2, 6, 3, 5), False),
}


@pytest.mark.parametrize("is_contiguous", [True, False])
@pytest.mark.parametrize("name", LAYERS)
@torch.no_grad()
def test_each_layer_gives_what_it_gives_outside(name, is_contiguous, rerouted):
    make_layer, shape, is_rerouted = LAYERS[name]
    layer = make_layer()
    inputs = torch.randn(shape, dtype=layer.weight.dtype)
    if not is_contiguous:
        inputs = inputs.movedim(1, -1).contiguous().movedim(-1, 1)
    with PackedProducts():
        outputs = layer(inputs)
    torch.testing.assert_close(outputs, layer(inputs))
    assert len(rerouted) == is_rerouted


@pytest.mark.parametrize("name", ["test_vit", "test_convnext", "test_efficientnet", "test_byobnet"])
@torch.no_grad()
def test_a_whole_network_gives_what_it_gives_outside(name, rerouted):
    model, images = timm.create_model(name, num_classes=0).eval(), torch.randn(3, 3, 160, 160)
    with PackedProducts():
        features = model(images)
    torch.testing.assert_close(features, model(images))
    assert rerouted


@torch.no_grad()
def test_convolutions_of_many_shapes_give_what_they_give_outside():
    sizes = product((1, 8), (1, 3), (1, 2, 17), (1, 3, 7), (1, 2), (0, 1, 6))
    for groups, n_inputs, n_outputs, kernel, stride, room in sizes:
        layer = nn.Conv2d(groups * n_inputs, groups * n_outputs, kernel, stride, groups=groups)
        images = torch.randn(3, layer.in_channels, kernel + room, kernel + room)
        with PackedProducts():
            outputs = layer(images.contiguous(memory_format=torch.channels_last))
        torch.testing.assert_close(outputs, layer(images), msg=f"{layer} on {images.shape}")


@torch.no_grad()
def test_a_weight_is_packed_once_and_serves_batches_of_any_size(monkeypatch):
    packings = calls_of(monkeypatch, "_reorder_linear_weight", "_reorder_convolution_weight")
    model, products = nn.Sequential(nn.Conv2d(3, 32, 3), nn.Linear(6, 40)), PackedProducts()
    for n_photos in (8, 1, 20):
        images = torch.randn(n_photos, 3, 8, 8)
        with products:
            outputs = model(images)
        torch.testing.assert_close(outputs, model(images))
    assert len(packings) == 2


def test_each_pass_has_the_weights_of_its_own_time(monkeypatch):
    pretend_cpu(monkeypatch, "AMD", "AVX512")
    layer, outputs = nn.Conv2d(3, 2, 3, bias=False), []
    for _ in range(2):
        with model_outputs(layer, [Image.new("RGB", (8, 8))], [range(1)], Preprocessing.for_size(8)) as rows:
            outputs += rows
        layer.weight.data *= 2
    torch.testing.assert_close(outputs[1], 2 * outputs[0])


@pytest.mark.skipif(not cpu_has_bfloat16(), reason="this processor has no bfloat16")
@pytest.mark.parametrize("name", ["test_vit", "test_efficientnet"])
def test_bfloat16_is_as_close_to_float32_inside_as_outside(name, rerouted):
    torch.manual_seed(0)
    model, images = timm.create_model(name, num_classes=0).eval(), torch.randn(3, 3, 160, 160)

    def outputs_and_gradients(kernels, is_mixed):
        with kernels, torch.autocast("cpu", enabled=is_mixed):
            features = model(images).float()
        return features, torch.autograd.grad(features[:, 0].sum(), next(model.parameters()))[0]

    exact, outside = outputs_and_gradients(nullcontext(), False), outputs_and_gradients(nullcontext(), True)
    for true, theirs, ours in zip(exact, outside, outputs_and_gradients(UnfusedAttention(), True), strict=True):
        assert 0 < (ours - true).norm() < 2 * (theirs - true).norm()
    with torch.no_grad(), PackedProducts(), torch.autocast("cpu"), UnfusedAttention():
        assert 0 < (model(images) - exact[0]).norm() < 2 * (outside[0] - exact[0]).norm()
    assert rerouted


@pytest.mark.parametrize("option", [{"is_causal": True}, {"scale": 3.0}, {"attn_mask": torch.eye(5) > 0}])
def test_attention_with_an_option_is_left_to_pytorch(option):
    tokens = torch.randn(2, 3, 5, 4).bfloat16()
    with torch.autocast("cpu"), UnfusedAttention():
        outputs = nn.functional.scaled_dot_product_attention(tokens, tokens, tokens, **option)
    assert torch.equal(outputs, nn.functional.scaled_dot_product_attention(tokens, tokens, tokens, **option))


def test_arguments_by_name_are_passed_on():
    tokens, weight, bias = torch.randn(2, 5, 6), nn.Parameter(torch.randn(4, 6)), torch.randn(4)
    with PackedProducts():
        outputs = nn.functional.linear(tokens, weight, bias=bias)
    torch.testing.assert_close(outputs, tokens @ weight.T + bias)


def pretend_cpu(monkeypatch, maker, capability):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"sse4a": maker == "AMD"}, raising=False)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)


@pytest.mark.parametrize(
    ("maker", "capability", "n_calls"), [("AMD", "AVX512", 2), ("Intel", "AVX512", 0), ("AMD", "AVX2", 0)]
)
def test_each_batch_thread_reroutes_only_where_it_gains(monkeypatch, rerouted, maker, capability, n_calls):
    pretend_cpu(monkeypatch, maker, capability)
    images, batches = [Image.new("RGB", (8, 8))] * 2, [range(1), range(1, 2)]
    with model_outputs(nn.Conv2d(3, 2, 1), images, batches, Preprocessing.for_size(8)) as rows:
        assert len(list(rows)) == 2
    assert len(rerouted) == n_calls


def test_nothing_is_rerouted_on_a_gpu_or_with_onednn_turned_off(monkeypatch):
    pretend_cpu(monkeypatch, "AMD", "AVX512")
    assert isinstance(quickest_products(torch.device("cuda")), nullcontext)
    assert isinstance(quickest_attention(torch.device("cuda"), torch.bfloat16), nullcontext)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    assert isinstance(quickest_products(torch.device("cpu")), nullcontext)


def test_nothing_is_rerouted_when_pytorch_cannot_name_the_maker(monkeypatch):
    pretend_cpu(monkeypatch, "AMD", "AVX512")
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert isinstance(quickest_products(torch.device("cpu")), nullcontext)
