"""A photo is decoded once, and the model cannot tell."""

import io
import pickle
import sys
from collections import Counter
from dataclasses import replace

import diskcache
import numpy as np
import pytest
import torch
from conftest import TINY
from PIL import Image
from torch.utils.data import DataLoader
from torchvision.transforms.functional import pil_to_tensor

import rawtorch
from rawtorch.data import images
from rawtorch.data.dataset import ImageDataset
from rawtorch.fast.decoded import DecodedPhotos, before_augmenting
from rawtorch.fast.threads import load_batch
from rawtorch.reading.kept import PixelFile
from rawtorch.reading.photos import read_photos
from rawtorch.reading.preprocessing import Preprocessing, Resizing


def preprocessing_by(kind, side):
    steps = Resizing(kind, side, side, "bicubic", "constant", 1.6), Resizing("centre", side - 8, side - 8)
    return Preprocessing(steps, decode_at_least=512)


@pytest.fixture(scope="module")
def mixed_sizes(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sizes")
    for number, size in enumerate([(20, 30), (100, 75), (1500, 1100), (1100, 1500)], start=1):
        for label, suffix in (("disc", "jpg"), ("square", "png")):
            (folder / label).mkdir(exist_ok=True)
            Image.open(sample / f"{label}_{number}.jpg").resize(size).save(folder / label / f"{number}.{suffix}")
    return folder


@pytest.mark.parametrize("kind", ["fit", "crop", "pad", "squish"])
def test_kept_pixels_give_the_input_that_the_file_gives_even_if_another_was_expected(mixed_sizes, kind):
    expected = preprocessing_by(kind, 40)
    photos = read_photos(mixed_sizes, keep_for=[expected]).photos
    assert all(photo.pixels.image_for(expected) for photo in photos)
    for used in (expected, preprocessing_by(kind, 64), replace(expected, decode_at_least=None)):
        kept, read = (load_batch(sources, range(8), used) for sources in (photos, [photo.path for photo in photos]))
        assert torch.equal(kept, read)


@pytest.mark.parametrize("decode_at_least", [256, 512, 700, None])
@pytest.mark.parametrize("kind, augment", [("crop", "none"), ("crop", "standard"), ("fit", "standard")])
def test_an_epoch_gets_the_pixels_that_the_files_give(mixed_sizes, decode_at_least, kind, augment):
    used = replace(preprocessing_by(kind, 40), decode_at_least=decode_at_least)
    photos = read_photos(mixed_sizes, keep_for=[used, before_augmenting(used, augment)]).photos
    # The two large JPEGs are first opened at half their size, and at 256 the others might be decoded smaller too.
    assert sum(photo.pixels is not None for photo in photos) == {256: 0, 512: 8, 700: 6, None: 6}[decode_at_least]
    read = DecodedPhotos(photos, before_augmenting(used, augment), cache_share=1)
    assert all(read(photo.path).tobytes() == read.decode(photo.path).tobytes() for photo in photos)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_forked_workers_read_the_kept_pixels_side_by_side(mixed_sizes, monkeypatch):
    used = preprocessing_by("crop", 40)
    photos = read_photos(mixed_sizes, keep_for=[used]).photos
    read, paths = DecodedPhotos(photos, used, cache_share=1), [photo.path for photo in photos]
    expected = torch.stack([pil_to_tensor(read.decode(path)) for path in paths])
    monkeypatch.setattr(DecodedPhotos, "decode", None)
    dataset = ImageDataset(paths * 100, [0] * 800, None, pil_to_tensor, read)
    loader = DataLoader(dataset, batch_size=8, num_workers=2, multiprocessing_context="fork")
    assert [torch.equal(batch, expected) for batch, _ in loader] == [True] * 100


@pytest.mark.parametrize(
    "options", [{}, {"epochs": 2}, {"epochs": 1, "head": "fastai"}, {"epochs": 1, "batch_augment": True}], ids=str
)
def test_train_and_evaluate_decode_each_photo_once(shapes, place, tmp_path, monkeypatch, options):
    decoded, to_rgb = Counter(), images.to_rgb

    def counting(image, decoding):
        decoded[image.filename] += 1
        return to_rgb(image, decoding)

    monkeypatch.setattr(images, "to_rgb", counting)
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path / "empty cache"))
    place("disc_40", tmp_path / "new" / "disc" / "1.jpg")
    place("triangle_40", tmp_path / "new" / "triangle" / "1.jpg")
    rawtorch.evaluate(rawtorch.train(shapes, **TINY, **options), tmp_path / "new")
    assert list(decoded.values()) == [1] * 38
    with diskcache.Cache(tmp_path / "empty cache" / "computed") as cache:
        assert {np.load(io.BytesIO(cache[name])).ndim for name in cache} == {1}  # features, and no pixels


def test_photos_beyond_the_limit_are_read_from_their_files(mixed_sizes, monkeypatch):
    monkeypatch.setattr("rawtorch.reading.kept.MOST_KEPT", 1)
    expected = preprocessing_by("crop", 40)
    photos = read_photos(mixed_sizes, keep_for=[expected]).photos
    assert any(photo.pixels is None for photo in photos) and len(load_batch(photos, range(8), expected)) == 8


def test_the_cache_has_its_room_for_the_photos_that_were_not_kept(mixed_sizes, tmp_path, monkeypatch):
    used = preprocessing_by("crop", 40)
    *kept, last = read_photos(mixed_sizes, keep_for=[used]).photos
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path))
    monkeypatch.setenv("RAWTORCH_CACHE_GB", "1")
    read = DecodedPhotos([*kept, replace(last, pixels=None)], used, cache_share=4000 / 10**9)  # room for one photo
    first = read(last.path)
    monkeypatch.setattr(DecodedPhotos, "decode", None)
    assert read(last.path).tobytes() == first.tobytes()


def test_evaluate_keeps_no_pixels_of_a_training_folder(model_folder, place, tmp_path, monkeypatch):
    for split, numbers in {"train": range(30, 36), "test": [40]}.items():
        for number in numbers:
            for shape in ("disc", "triangle"):
                place(f"{shape}_{number}", tmp_path / split / shape / f"{number}.jpg")
    kept = []
    monkeypatch.setattr(PixelFile, "keep", lambda _, image, is_full_size: kept.append(image))
    assert rawtorch.evaluate(model_folder, tmp_path)["n_valid"] == len(kept) == 2


def test_a_photo_can_be_sent_to_a_worker(mixed_sizes):
    photo = read_photos(mixed_sizes, keep_for=[preprocessing_by("crop", 40)]).photos[0]
    sent = pickle.loads(pickle.dumps(photo))
    assert photo.pixels and sent.pixels is None and sent == photo
