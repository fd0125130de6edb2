"""A cache changes the time that a run takes, and nothing else."""

import os
import shutil

import pytest
import torch
from conftest import TINY, planned

import rawtorch
from rawtorch.fast.features import body_features
from rawtorch.reading.photos import read_photos
from rawtorch.recipe import Reading
from rawtorch.workflows.batches import make_batches


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def entries(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def test_a_cold_warm_damaged_or_tiny_cache_gives_the_same_model(shapes, cache, monkeypatch):
    def loss():
        return rawtorch.train(shapes, **TINY, epochs=1).results["history"][-1]["valid_loss"]

    cold = loss()
    assert entries(cache) and loss() == cold
    for path in entries(cache):
        path.write_bytes(path.read_bytes()[:200])
    assert loss() == cold
    monkeypatch.setenv("RAWTORCH_CACHE_GB", "0.00005")
    assert loss() == cold and sum(path.stat().st_size for path in entries(cache)) <= 50_000


def test_a_frozen_body_runs_once_and_a_change_is_never_missed(shapes, model_folder, cache, tmp_path):
    folder, classifier = shutil.copytree(shapes, tmp_path / "photos"), rawtorch.load(model_folder)
    body, n_passed = classifier.model.body, []
    body.register_forward_hook(lambda module, inputs, output: n_passed.append(len(output)))
    path = folder / "disc" / "1.jpg"

    def features(preprocessing=classifier.preprocessing):
        photos = read_photos(folder, Reading()).photos
        return body_features(body, photos, preprocessing)[[photo.path for photo in photos].index(path)]

    first = features()
    assert torch.equal(features(), first) and sum(n_passed) == 36
    assert not torch.equal(features(rawtorch.Preprocessing.for_size(32)), first)
    stamp = path.stat()
    rawtorch.open_image(path).rotate(90).save(path)
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    second = features()
    next(body.parameters()).data.mul_(1.01)
    assert not torch.equal(second, first) and not torch.equal(features(), second)


@pytest.mark.parametrize("batch_augment", [False, True])
def test_prediction_sees_the_pixels_that_validation_saw(shapes, batch_augment):
    run = planned(shapes, **TINY, epochs=1, batch_augment=batch_augment)
    preprocessing, valid = run.classifier.preprocessing, run.split.valid
    _, batches = make_batches(run, workers=0)
    predicted_from = torch.stack([preprocessing.transforms()(preprocessing.read(photo.path)) for photo in valid])
    assert torch.equal(torch.cat([images for images, _ in batches]), predicted_from)


def test_streamed_batches_are_those_of_resident_data(shapes, monkeypatch):
    run = planned(shapes, **TINY, epochs=1, batch_size=8, batch_augment=True)

    def one_epoch():
        batches, _ = make_batches(run, workers=0)
        return bool(batches.kept), torch.cat([images for images, _ in batches])

    was_resident, resident = one_epoch()
    monkeypatch.setattr("rawtorch.fast.on_device._room_on", lambda device: 0)
    is_resident, streamed = one_epoch()
    assert was_resident and not is_resident and torch.equal(resident, streamed)


def test_falling_back_keeps_the_head_but_explicit_epochs_do_not(shapes, model_folder):
    ruinous = TINY | {"lr": 0.05, "lr_spread": 1, "batch_size": 8}
    head = rawtorch.load(model_folder).model.head.weight
    assert torch.equal(rawtorch.train(shapes, preset="best", **ruinous).model.head.weight, head)
    assert not torch.equal(rawtorch.train(shapes, preset="best", epochs=1, **ruinous).model.head.weight, head)
