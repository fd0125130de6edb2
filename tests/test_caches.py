"""A cache changes the time that a run takes, and nothing else."""

import os
import shutil
from pathlib import Path

import diskcache
import numpy as np
import pytest
import torch
from conftest import TINY, planned
from torch.utils.data import DataLoader

import rawtorch
from rawtorch.fast.cache import _open, cached_array, find_array, store_array
from rawtorch.fast.features import body_features
from rawtorch.reading.photos import read_photos
from rawtorch.recipe import Reading
from rawtorch.training.loop import validate
from rawtorch.workflows.batches import make_batches
from rawtorch.workflows.epochs import train_epochs
from rawtorch.workflows.training import predict_after


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def entries(cache):
    return list(cache.rglob("*.val"))


def test_a_cold_warm_damaged_or_tiny_cache_gives_the_same_model(shapes, cache, monkeypatch):
    def loss():
        return rawtorch.train(shapes, **TINY, epochs=1).results["history"][-1]["valid_loss"]

    cold = loss()
    with diskcache.Cache(cache / "computed") as plain:
        assert len(plain) and loss() == cold
        for name in list(plain):
            content, checksum = plain.get(name, tag=True)
            plain.set(name, content[:200].ljust(len(content), b"\0"), tag=checksum)
        assert loss() == cold
        monkeypatch.setenv("RAWTORCH_CACHE_GB", "0.00005")
        assert loss() == cold and sum(len(plain[name]) for name in list(plain)) <= 50_000


def test_a_frozen_body_runs_once_and_a_change_is_never_missed(shapes, model_folder, cache, tmp_path):
    folder, classifier = shutil.copytree(shapes, tmp_path / "photos"), rawtorch.load(model_folder)
    body, n_passed = classifier.model.body, []
    body.register_forward_hook(lambda module, inputs, output: n_passed.append(len(output)))
    path = folder / "disc" / "1.jpg"

    def features(preprocessing=classifier.preprocessing):
        photos = read_photos(folder, Reading()).photos
        return body_features(body, photos, preprocessing)[[photo.path for photo in photos].index(path)]

    first = features()
    assert torch.equal(features(), first) and sum(n_passed) == 40  # the last batch is filled up
    assert not torch.equal(features(rawtorch.Preprocessing.for_size(32)), first)
    stamp = path.stat()
    rawtorch.open_image(path).rotate(90).save(path)
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    second = features()
    next(body.parameters()).data.mul_(1.01)
    assert not torch.equal(second, first) and not torch.equal(features(), second)


def test_new_photos_cost_only_their_own_time_and_change_no_digit(shapes, model_folder, cache, tmp_path, monkeypatch):
    classifier, photos, n_passed = rawtorch.load(model_folder), read_photos(shapes).photos, []
    body, preprocessing = classifier.model.body, classifier.preprocessing
    body_features(body, photos[3:], preprocessing)
    body.register_forward_hook(lambda module, inputs, output: n_passed.append(len(output)))
    in_two_goes = body_features(body, photos, preprocessing)
    assert n_passed == [8]
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path / "cold"))
    assert torch.equal(body_features(body, photos, preprocessing), in_two_goes)


def test_the_last_epoch_validates_its_own_weights_and_leaves_nothing_to_compute_again(shapes, cache):
    run, n_passed = planned(shapes, **TINY, epochs=2, precision="fp32"), []
    probe, *_, last = train_epochs(run)
    loss, _ = validate(run.classifier.model, make_batches(run, workers=0)[1])
    assert last.valid_loss == pytest.approx(loss, rel=1e-4) and last.valid_loss != pytest.approx(probe.valid_loss)
    run.classifier.model.body.register_forward_hook(lambda module, inputs, output: n_passed.append(len(output)))
    assert predict_after(run, run.split.valid).score().value == last.accuracy and n_passed == []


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


def test_falling_back_keeps_the_head_but_epochs_alone_do_not(shapes, model_folder):
    ruinous = TINY | {"lr": 0.05, "lr_spread": 1, "batch_size": 8}
    head = rawtorch.load(model_folder).model.head.weight
    assert torch.equal(rawtorch.train(shapes, epochs=2, fall_back=True, **ruinous).model.head.weight, head)
    assert not torch.equal(rawtorch.train(shapes, epochs=1, **ruinous).model.head.weight, head)


def test_a_damaged_index_is_replaced(cache):
    store_array("a", np.ones(3))
    _open(cache / "computed", 10**10).close()
    _open.cache_clear()
    (cache / "computed" / "cache.db").write_bytes(b"no database" * 1000)
    assert cached_array("a", lambda: np.zeros(3)).sum() == 0 and find_array("a").sum() == 0


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(file.read_bytes()[:-1] + b"?"), Path.unlink])
def test_pixels_whose_file_is_spoiled_are_computed_again(cache, spoil):
    store_array("a", np.ones(100_000, np.uint8))
    (file,) = (cache / "computed").rglob("*.val")
    spoil(file)
    assert cached_array("a", lambda: np.zeros(3)).sum() == 0


def test_a_cache_that_cannot_be_made_only_costs_time(cache):
    cache.write_text("a file is in the way")
    assert cached_array("a", lambda: np.ones(3)).sum() == 3


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_pickle_in_the_cache_is_never_loaded(cache, tmp_path):
    store_array("a", np.ones(3))
    with diskcache.Cache(cache / "computed") as plain:
        (name,) = plain
        plain[name] = MakesFolder(tmp_path / "ran")
    assert find_array("a") is None and not (tmp_path / "ran").exists()


def test_the_entries_unused_for_longest_go_first(cache, monkeypatch):
    monkeypatch.setenv("RAWTORCH_CACHE_GB", "0.003")
    for number in range(60):
        store_array(str(number), np.zeros(100_000, np.uint8))
        assert find_array("0") is not None
    assert find_array("1") is None and find_array("59") is not None and len(entries(cache)) <= 30


def square_through_cache(number):
    return cached_array(str(number % 20), lambda: np.full(5000, (number % 20) ** 2))[-1]


def test_workers_share_the_cache_with_their_parent(cache):
    square_through_cache(0)
    squares = DataLoader(range(200), None, num_workers=2, collate_fn=square_through_cache)
    assert list(squares) == [(number % 20) ** 2 for number in range(200)]
    assert len(entries(cache)) == 20 and find_array("19")[0] == 361
