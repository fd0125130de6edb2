"""Batches made on the device are crops of the right photos, put through the lessons' augmentation."""

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.transforms.functional import normalize, to_tensor

from rawtorch import ImageDataset, Preprocessing
from rawtorch.data.augmentation import draws_for
from rawtorch.fast.augment import batch_transforms, presized_shape
from rawtorch.fast.on_device import DeviceBatches, ToBytes
from rawtorch.reading.preprocessing import Resizing

OBLONG = Preprocessing((Resizing("crop", 20, 10),))


def noise(sizes):
    random = np.random.default_rng(0)
    return [Image.fromarray(random.integers(0, 256, (height, width, 3), dtype="uint8")) for width, height in sizes]


def batches_of(images, augment, batch_size=4):
    to_bytes = ToBytes(presized_shape(augment, OBLONG))
    dataset = ImageDataset(range(len(images)), range(len(images)), None, to_bytes, images.__getitem__)
    return DeviceBatches(dataset, OBLONG, torch.device("cpu"), batch_size, seed=5, augment=augment)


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


def test_standard_is_the_aug_transforms_of_the_lesson():
    images, augment = noise([(26, 13)] * 8), batch_transforms("standard", OBLONG)
    batches = batches_of(images, "standard")
    batches.set_epoch(3)
    for number, (made, chosen) in enumerate(batches):
        presized = torch.stack([to_tensor(images[index]) for index in chosen])
        expected = augment.apply(presized, draws_for(augment, presized.shape, 5, 3, number))
        assert made.shape == (4, 3, 10, 20) and torch.equal(made, normalize(expected, OBLONG.mean, OBLONG.std))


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


@pytest.mark.parametrize(("size", "shape"), [((1, 1), (20, 20)), ((1, 5000), (40, 20)), ((5000, 1), (10, 80))])
def test_a_tiny_or_endless_photo_takes_little_room(size, shape):
    assert ToBytes((10, 20))(Image.new("RGB", size)).shape == (3, *shape)
