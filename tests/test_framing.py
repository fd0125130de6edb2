"""No part of a photo goes unseen: in training, in validation or in prediction."""

from types import SimpleNamespace

import numpy as np
import pytest
import timm
import torch
from conftest import TINY
from PIL import Image

import rawtorch
from rawtorch.data.images import BY_ITSELF
from rawtorch.data.loaders import seeded
from rawtorch.fast.augment import training_transforms
from rawtorch.recipe import PRESETS, Recipe
from rawtorch.saving.old_formats.framing import input_of_version
from rawtorch.workflows.inputs import choose_input


def photos_of(sizes):
    return [SimpleNamespace(size=size, decoding=BY_ITSELF) for size in sizes]


@pytest.mark.parametrize(
    "sizes, squares",
    [
        ([(400, 300), (300, 400), (600, 400), (400, 600), (800, 500)], (1, 1)),
        ([(600, 400)] * 9 + [(4000, 400)], (1, 1)),
        ([(600, 400)] * 4 + [(1280, 720)], (1, 2)),
        ([(720, 1280)], (2, 1)),
        ([(1280, 720), (720, 1280)], (2, 2)),
        ([(1200, 400)], (1, 3)),
        ([(9000, 100)], (1, 4)),
    ],
)
def test_only_long_photos_cost_more_than_one_square(sizes, squares):
    architecture, preprocessing = choose_input(Recipe(), photos_of(sizes))
    assert preprocessing.shape == (224 * squares[0], 224 * squares[1])
    assert architecture.get("tiled", False) == (squares != (1, 1))


def with_marked_corners(width, height):
    pixels, (rows, columns) = np.zeros((height, width, 3), np.uint8), (height // 16, width // 16)
    pixels[:rows, :columns, 0] = pixels[-rows:, -columns:, 1] = 255
    return Image.fromarray(pixels)


@pytest.mark.parametrize("choices", [*PRESETS.values(), {"model": "resnet18", "head": "fastai"}], ids=str)
def test_the_corners_of_any_photo_reach_the_model(choices):
    _, preprocessing = choose_input(Recipe(**choices), photos_of([(400, 300)]))
    for size in [(300, 300), (400, 300), (600, 400), (720, 1280), (1600, 200)]:
        assert (np.asarray(preprocessing.resize(with_marked_corners(*size))).max(axis=(0, 1))[:2] > 200).all()


def test_a_very_long_photo_is_stretched_by_no_more_than_eight_fifths():
    _, preprocessing = choose_input(Recipe(), photos_of([(400, 300)]))
    assert preprocessing.resize(Image.new("RGB", (1600, 400), "white")).getbbox() == (0, 67, 224, 157)
    assert preprocessing.resize(Image.new("RGB", (1, 5000), "white")).getbbox() == (111, 0, 112, 224)


@pytest.mark.parametrize("augment", ["crop", "standard"])
def test_training_sees_the_corners_and_the_proportions_that_validation_sees(augment):
    _, preprocessing = choose_input(Recipe(size=64), photos_of([(300, 200)]))
    photo, transform = with_marked_corners(300, 200), training_transforms(augment, preprocessing)
    photo.paste("blue", (130, 80, 170, 120))

    def proportions(view):  # of the square in the middle
        return int((view[2] > 0).any(dim=0).sum()) / int((view[2] > 0).any(dim=1).sum())

    with seeded(0):
        views = torch.stack([transform(photo) for _ in range(100)])
    assert (views[:, :2].amax(dim=(2, 3)) > 1).sum(dim=0).min() >= 10
    in_training = np.median([proportions(view) for view in views])
    assert in_training == pytest.approx(proportions(preprocessing.transforms()(photo)), rel=0.1)


def marks_at_the_side(folder, size):
    """Noisy pictures with a red or a blue mark at one end, where the middle square does not reach."""
    rng, side = np.random.default_rng(0), 16
    for colour in ("red", "blue"):
        (folder / colour).mkdir(parents=True)
        for number in range(20):
            image = Image.fromarray(rng.integers(100, 156, (6, 8), np.uint8)).resize(size).convert("RGB")
            left, top = (size[0] - side) * (number % 2), rng.integers(size[1] - 2 * side)
            image.paste(colour, (left, top, left + side, top + 2 * side))
            image.save(folder / colour / f"{number}.png")
    return folder


@pytest.mark.parametrize("size", [(128, 96), (144, 96), (171, 96)], ids=["4:3", "3:2", "16:9"])
def test_a_subject_at_the_side_is_found_also_in_a_lone_longer_photo(tmp_path, size):
    options = TINY | {"size": 64, "copies": "exact", "report": False}
    results = rawtorch.train(marks_at_the_side(tmp_path / "photos", size), tmp_path / "model", **options).results
    assert results["accuracy"] >= 0.9
    longer = sorted(marks_at_the_side(tmp_path / "longer", (176, 96)).glob("*/*.png"))
    predictions = rawtorch.predict(tmp_path / "model", longer)
    assert sum(p.label == path.parent.name for p, path in zip(predictions, longer, strict=True)) >= 34


def test_a_subject_at_the_side_is_found_after_fine_tuning(tmp_path):
    options = TINY | {"size": 64, "copies": "exact", "epochs": 2, "batch_size": 8, "valid_share": 0.4}
    assert rawtorch.train(marks_at_the_side(tmp_path, (144, 96)), **options).results["accuracy"] >= 0.9


def test_a_transformer_takes_long_photos_and_opens_again(tmp_path):
    options = {"model": "test_vit", "pretrained": False, "size": 32, "epochs": 1, "batch_augment": True}
    folder = marks_at_the_side(tmp_path / "photos", (176, 99))
    trained = rawtorch.train(folder, tmp_path / "model", copies="exact", report=False, **options)
    photos = [folder / "red" / "1.png"]
    assert trained.preprocessing.shape == (32, 64)
    assert torch.equal(rawtorch.load(tmp_path / "model").logits(photos), trained.logits(photos))


def test_format_2_framed_a_photo_as_timm_does():
    name = next(name for name in timm.list_pretrained() if timm.get_pretrained_cfg(name).crop_mode == "squash")
    config, photo = timm.get_pretrained_cfg(name), Image.linear_gradient("L").resize((100, 300)).convert("RGB")
    settings = {key: getattr(config, key) for key in ("interpolation", "mean", "std", "crop_pct", "crop_mode")}
    _, preprocessing = input_of_version(2, Recipe(name, size=224), photos_of([(400, 300)]))
    theirs = timm.data.create_transform(224, **settings)(photo)
    assert torch.allclose(preprocessing.transforms()(photo), theirs, atol=0.04)
