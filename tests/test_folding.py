"""A model gives the same outputs with its BatchNorm layers folded, and is itself left as it was."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import pytest
import timm
import torch
import torchvision
from torch import nn

import rawtorch
from rawtorch.fast.features import body_features, weights_digest
from rawtorch.fast.folding import with_folded_norms
from rawtorch.reading.photos import read_photos
from rawtorch.recipe import Reading


def n_norms(model):
    return sum(isinstance(layer, nn.BatchNorm2d) for layer in model.modules())


def as_if_trained(model):
    """New BatchNorm layers change nothing, or in a residual block give zeros, so a wrong fold would not show."""
    torch.manual_seed(0)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            for numbers in filter(torch.is_tensor, (layer.weight, layer.bias, layer.running_mean, layer.running_var)):
                nn.init.uniform_(numbers, 0.5, 1.5)
    return model.double().eval()


def assert_same_outputs(folded, model):
    images = torch.randn(2, 3, 64, 64, dtype=torch.float64)
    expected = model(images)
    assert (folded(images) - expected).norm() < 1e-10 * expected.norm()


WHOLLY = ["resnet18", "resnet26", "mobilenetv3_small_100", "efficientnet_b0", "tf_efficientnetv2_b0"]
PARTLY = ["resnet10t", "ecaresnet26t", "resnetblur18", "mobilenetv4_conv_small", "test_byobnet", "densenet121"]


@pytest.mark.parametrize("name", WHOLLY + PARTLY)
@torch.no_grad()
def test_timms_networks(name):
    model = as_if_trained(timm.create_model(name, num_classes=0))
    before, folded = weights_digest(model), with_folded_norms(model)
    assert_same_outputs(folded, model)
    assert weights_digest(model) == before and (n_norms(folded) == 0 or name in PARTLY)


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
@torch.no_grad()
def test_torchvisions_resnets_as_fastai_cuts_them(name):
    model = as_if_trained(nn.Sequential(*list(torchvision.models.get_model(name).children())[:-2]))
    folded = with_folded_norms(model)
    assert_same_outputs(folded, model)
    assert n_norms(folded) == 0


class NormFirst(nn.Sequential):
    def forward(self, images):
        return self[0](self[1](images))


def hooked():
    model = nn.Sequential(nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3))
    model[0].register_forward_hook(lambda layer, inputs, outputs: outputs.abs())
    return model


@pytest.mark.parametrize(
    "make_model",
    [
        partial(NormFirst, nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3)),
        partial(nn.Sequential, timm.layers.StdConv2d(3, 3, 3), nn.BatchNorm2d(3)),
        partial(nn.Sequential, nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3, track_running_stats=False)),
        hooked,
    ],
)
def test_a_pair_that_computes_something_else_stays(make_model):
    model = as_if_trained(make_model())
    assert_same_outputs(with_folded_norms(model), model)


def test_a_layer_that_serves_twice():
    convolution = nn.Conv2d(3, 3, 1)
    model = as_if_trained(nn.Sequential(convolution, nn.BatchNorm2d(3), convolution, nn.BatchNorm2d(3), convolution))
    assert_same_outputs(with_folded_norms(model), model)


@pytest.mark.parametrize("dtype", [None, torch.bfloat16])
def test_only_a_pass_that_rounds_anyway_is_folded(dtype, shapes, sample, monkeypatch):
    classifier = rawtorch.train(shapes, model="resnet18", size=32, device="cpu", precision="fp32")
    monkeypatch.setattr("rawtorch.fast.precision.cpu_has_bfloat16", lambda: True)
    monkeypatch.setattr("rawtorch.fast.precision.NEAR_TIE", 0)  # or some photos would get float32 as well
    photos = read_photos(sample, Reading(copies="exact")).photos[:72]
    passes = (
        partial(body_features, classifier.model.body, photos, classifier.preprocessing, dtype),
        partial(replace(classifier, allows_16_bits=bool(dtype)).logits, photos),
    )
    for run in passes:
        with patch.object(nn.functional, "batch_norm", wraps=nn.functional.batch_norm) as batch_norm:
            run()
        assert batch_norm.called == (dtype is None)
