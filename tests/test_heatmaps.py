"""Heat maps for each kind of model that `train` makes."""

import shutil
from collections import OrderedDict
from dataclasses import replace

import pytest
import torch
from bs4 import BeautifulSoup
from conftest import TINY
from PIL import Image
from torch import nn

import rawtorch
from rawtorch import create_model, freeze, set_seed
from rawtorch.inference.heatmaps import heat_maps
from rawtorch.models.ensembles import Ensemble, with_mirror
from rawtorch.plots.evidence import photo_heat
from rawtorch.reading.preprocessing import Preprocessing, Resizing
from rawtorch.reading.shapes import Tiled
from rawtorch.saving.classifier import Classifier

NARROW_VIT = {"embed_dim": 24, "depth": 2, "num_heads": 2}
BODIES = {
    "resnet18": {},
    "test_resnet": {},
    "test_efficientnet": {},
    "test_convnext": {},
    "mobilenetv3_small_050": {},
    "swin_tiny_patch4_window7_224": {"embed_dim": 8, "depths": (1, 1, 1, 1), "num_heads": (1, 1, 1, 1)},
    "vit_small_patch14_reg4_dinov2": NARROW_VIT | {"init_values": 1.0},
    "deit_tiny_distilled_patch16_224": NARROW_VIT,
    "eva02_tiny_patch14_224": NARROW_VIT | {"embed_dim": 32},
}


@pytest.mark.parametrize("head", ["linear", "fastai"])
@pytest.mark.parametrize("name", BODIES)
def test_every_body_and_head_gets_a_map_and_is_left_as_it_was(name, head):
    set_seed(0)
    model, images = create_model(name, 3, head, False, 64, **BODIES[name]), torch.randn(3, 3, 64, 64)
    before = {key: value.clone() for key, value in model.state_dict().items()}
    maps = torch.stack([heat_maps(model, images, torch.full((3,), target)) for target in range(3)])
    assert maps.shape == (3, 3, 64, 64) and maps.min() >= 0 and maps.max() == 1 and maps.std(dim=0).max() > 0.1
    assert model.training and all(p.grad is None for p in model.parameters()) and not images.requires_grad
    assert all(torch.equal(before[key], value) for key, value in model.state_dict().items())

    freeze(model, train_norms=False)
    with torch.no_grad():
        assert torch.allclose(heat_maps(model, images[1:], torch.tensor([0, 0])), maps[0, 1:], atol=1e-3)


def colour_model():
    """Its three logits are the mean red, green and blue."""
    return nn.Sequential(OrderedDict(body=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()), head=identity()))


def identity():
    layer = nn.Linear(3, 3, bias=False)
    nn.init.eye_(layer.weight)
    return layer


@pytest.mark.parametrize(
    "make",
    [
        colour_model,
        lambda: with_mirror(colour_model()),
        lambda: Ensemble([colour_model(), with_mirror(colour_model())]),
        lambda: nn.Sequential(colour_model().body, Ensemble([identity(), identity()])),
    ],
)
def test_the_map_lies_on_the_evidence(make):
    images = torch.zeros(1, 3, 8, 12)
    images[0, 0, :4, :3] = images[0, 2, 6:, 10:] = 1
    assert torch.equal(heat_maps(make(), images), images[:, 0])
    assert torch.equal(heat_maps(make(), images, torch.tensor([2])), images[:, 2])


def test_a_transformers_map_says_what_fading_each_patch_would_cost():
    set_seed(0)
    model = create_model("vit_small_patch14_reg4_dinov2", 3, "linear", False, 42, **NARROW_VIT, init_values=1.0)
    model, images = model.double().eval(), torch.randn(1, 3, 42, 42).double()

    def logit_with(faded):
        kept = torch.ones(1, 5 + 9, 1).double()  # the class token and four registers come first
        kept[0, faded] = 1 - 1e-6
        with model.body.blocks[-1].attn.register_forward_pre_hook(lambda layer, inputs: inputs[0] * kept):
            return model(images)[0, 1].item()

    costs = torch.tensor([logit_with([]) - logit_with([5 + patch]) for patch in range(9)]).relu()
    expected = nn.functional.interpolate(costs.view(1, 1, 3, 3), 42, mode="bilinear")[:, 0]
    assert torch.allclose(heat_maps(model, images, torch.tensor([1])).float(), expected / expected.max(), atol=1e-4)


def test_a_model_with_no_places_has_no_map():
    assert heat_maps(create_model("test_resnet", 2, pretrained=False), torch.randn(2, 3, 32, 32)) is None
    flat = nn.Sequential(nn.Flatten(), nn.Linear(12, 3))
    assert heat_maps(flat, torch.randn(2, 3, 2, 2)) is None
    assert heat_maps(Ensemble([colour_model(), flat]), torch.randn(2, 3, 2, 2)) is None


@pytest.mark.parametrize(("job", "size"), [("train", 64), ("cv", 64), ("train", 32)])
def test_the_report_shows_the_evidence_for_its_worst_mistakes(shapes, place, tmp_path, job, size):
    shutil.copytree(shapes, tmp_path / "photos" / "train")
    mislabelled = tmp_path / "photos" / ("train" if job == "cv" else "valid")
    for number in range(20, 26):  # crosses, all labelled wrongly
        place(f"Cross_{number}", mislabelled / ("disc", "triangle")[number % 2] / f"{number}.jpg")
    options = {"folds": 2} if job == "cv" else {}
    getattr(rawtorch, job)(tmp_path / "photos", tmp_path / "model", **TINY | options | {"size": size})
    page = BeautifulSoup((tmp_path / "model.report.html").read_text("utf-8"), "html.parser")
    mistakes = [[name.text for name in tile.select("b")] for tile in page.select("section .tile")]
    maps = [[name.text for name in reversed(tile.select("b"))] for tile in page.select("figure:has([alt*=heat])")]
    assert len(maps) == (3 if size == 64 else 0)  # at 32 pixels the feature map has one place
    assert all(label != said and [label, said] in mistakes for label, said in maps)


def red_finder(steps, tile=None):
    model = colour_model()
    if tile:
        model.body = Tiled(model.body, tile)
    return Classifier(model, ["red", "green", "blue"], Preprocessing(steps, (0, 0, 0), (1, 1, 1)), {})


@pytest.mark.parametrize("size", [(400, 100), (100, 400), (150, 100)])
@pytest.mark.parametrize(
    "classifier",
    [
        red_finder((Resizing("fit", 48, 48, stretch=1.6),)),
        red_finder((Resizing("fit", 96, 48, stretch=1.6),), tile=48),
        red_finder((Resizing("squish", 48, 48),)),
        red_finder((Resizing("pad", 48, 48, padding="constant"),)),
        red_finder((Resizing("crop", 56, 56), Resizing("centre", 48, 48))),
        red_finder((Resizing("pad", 120, 48, padding="constant"),), tile=48),
        red_finder((Resizing("pad", 90, 90, padding="constant"),), tile=48),
    ],
)
def test_a_photos_map_lies_on_the_evidence_however_it_was_fitted_to_the_input(classifier, size):
    photo, (x, y) = Image.new("RGB", size, "blue"), (size[0] // 2, size[1] // 2)
    photo.paste("red", (x + 4, y - 36, x + 36, y - 4))
    for model in (classifier.model, Ensemble([classifier.model] * 2)):
        heat = photo_heat(replace(classifier, model=model), photo, 0)
        heat = nn.functional.interpolate(heat[None, None], size[::-1], mode="bilinear")[0, 0]  # (height, width)
        rows, columns = (heat > 0.5).nonzero().float().mean(dim=0).tolist()
        assert heat.max() > 0.9 and (rows, columns) == pytest.approx((y - 20, x + 20), abs=max(size) / 48)


def test_a_tile_with_little_evidence_stays_dark():
    photo = Image.new("RGB", (96, 48), (50, 0, 0))
    photo.paste((250, 0, 0), (48, 0, 96, 48))
    heat = photo_heat(red_finder((Resizing("pad", 96, 48, padding="constant"),), tile=48), photo, 0)
    assert heat[24, [24, 72]].tolist() == pytest.approx([0.2, 1])
