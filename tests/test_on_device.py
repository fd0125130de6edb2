"""Batches made on the device are crops of the right photos, drawn as the transforms for one photo draw them."""

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import wasserstein_distance
from torchvision.transforms.functional import normalize, pil_to_tensor, to_tensor

from rawtorch import ImageDataset, Preprocessing
from rawtorch.data.loaders import seeded
from rawtorch.fast.augment import augmented_transforms
from rawtorch.fast.on_device import DeviceBatches
from rawtorch.reading.preprocessing import Resizing

OBLONG = Preprocessing((Resizing("crop", 20, 10),))
WHOLE = Preprocessing((Resizing("fit", 40, 20, stretch=1.6),), mean=(0, 0, 0), std=(1, 1, 1))


def noise(sizes):
    random = np.random.default_rng(0)
    return [Image.fromarray(random.integers(0, 256, (height, width, 3), dtype="uint8")) for width, height in sizes]


def batches_of(images, augment, batch_size=4, preprocessing=OBLONG):
    dataset = ImageDataset(range(len(images)), range(len(images)), None, pil_to_tensor, images.__getitem__)
    return DeviceBatches(dataset, preprocessing, torch.device("cpu"), batch_size, seed=5, augment=augment)


def test_a_crop_is_a_window_on_its_own_photo_and_moves_from_epoch_to_epoch():
    images = noise([(20, 31), (47, 10), (20, 10), (33, 10)] * 17)  # more than are loaded at once
    batches, corners = batches_of(images, "crop"), set()
    for crops, numbers in [*batches, *batches]:
        for crop, number in zip(crops, numbers.tolist(), strict=True):
            windows = normalize(to_tensor(images[number]), OBLONG.mean, OBLONG.std).unfold(1, 10, 1).unfold(2, 20, 1)
            ((top, left),) = (windows == crop[:, None, None]).all(dim=(0, 3, 4)).nonzero().tolist()
            corners.add((number, top, left))
    assert len(corners) > 1.6 * len(images)
    assert max(top for _, top, _ in corners) >= 18 and max(left for _, _, left in corners) >= 24


def pieces(views):
    """The middle and the extent of what each view shows of a ruler, across and down. A mirror's is negative."""
    left, right, top, bottom = views[:, 0, 10, 2], views[:, 0, 10, -3], views[:, 1, 2, 20], views[:, 1, -3, 20]
    return (left + right) / 2, right - left, (top + bottom) / 2, bottom - top


@pytest.mark.parametrize("augment", ["crop", "standard"])
def test_a_choice_means_the_same_for_a_batch_as_for_one_photo(augment):
    across, down = np.meshgrid(np.linspace(0, 255, 52), np.linspace(0, 255, 26))
    ruler = Image.fromarray(np.dstack([across, down, np.full_like(down, 128)]).round().astype("uint8"))
    ((on_device, _),) = batches_of([ruler] * 600, augment, 600, WHOLE)
    with seeded(0):
        one_by_one = torch.stack([augmented_transforms(augment, WHOLE)(ruler) for _ in range(600)])
    for ours, theirs in zip(pieces(on_device), pieces(one_by_one), strict=True):
        assert wasserstein_distance(ours.abs(), theirs.abs()) < 0.015  # of the ruler's length
    assert (pieces(on_device)[1] < 0).float().mean().item() == pytest.approx(0.5 * (augment == "standard"), rel=0.15)
    assert torch.allclose(on_device[:, 2], one_by_one[:, 2])  # the lighting stays
    assert torch.allclose(on_device[:, 0, 0], on_device[:, 0, -1])  # and nothing is turned or warped


def test_two_processes_share_the_batches_of_one(monkeypatch):
    images = noise([(40, 30), (25, 50)] * 4)
    whole, halves = list(batches_of(images, "standard")), []
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        halves.append(list(batches_of(images, "standard")))
    for (expected, targets), first, second in zip(whole, *halves, strict=True):
        assert torch.equal(torch.cat([first[1], second[1]]), targets)
        assert torch.allclose(torch.cat([first[0], second[0]]), expected, atol=1e-5)


@pytest.mark.parametrize("augment", ["crop", "standard"])
def test_a_piece_of_a_tiny_or_endless_photo_holds_none_of_its_neighbours(augment):
    images = [Image.new("RGB", size, (grey,) * 3) for grey, size in enumerate([(1, 1), (1, 500), (500, 1), (9, 9)])]
    ((views, numbers),) = batches_of(images, augment)
    for view, number in zip(views, numbers.tolist(), strict=True):
        assert torch.allclose(view, OBLONG.transforms()(images[number]))
