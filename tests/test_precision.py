"""16 bits are used where they are quicker, and change no label. A processor without them emulates them here."""

import csv
import io
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from conftest import TINY

import rawtorch
from rawtorch.fast import precision
from rawtorch.fast.precision import MARGINS, autocast_dtype, with_exact_labels
from rawtorch.training.targets import MultiLabel, Regression
from rawtorch.training.task import SingleLabel

BF16 = torch.bfloat16
STEADY = {"model": "resnet18", "size": 32, "device": "cpu"}  # unlike TINY, whose features 16 bits spoil


@pytest.mark.parametrize(
    ("choice", "device", "has_bfloat16", "dtype"),
    [
        ("auto", "cuda", True, torch.bfloat16),
        ("auto", "cuda", False, torch.float16),
        ("auto", "cpu", True, torch.bfloat16),
        ("auto", "cpu", False, None),
        ("auto", "mps", True, None),
        ("fp32", "cuda", True, None),
        ("fp32", "cpu", True, None),
        ("bf16", "cpu", False, torch.bfloat16),
    ],
)
def test_the_precision_follows_the_device(monkeypatch, choice, device, has_bfloat16, dtype):
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: has_bfloat16)
    # A T4 says that it supports bfloat16 unless it is asked to leave emulation out.
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation or has_bfloat16
    )
    assert autocast_dtype(choice, torch.device(device)) == dtype


@pytest.fixture(scope="module")
def photos(sample):
    return sorted(sample.iterdir())[::3]


@pytest.fixture(scope="module")
def with_bfloat16():
    with patch.object(precision, "cpu_has_bfloat16", lambda: True):
        yield


@pytest.fixture(scope="module")
def classifier(shapes, with_bfloat16, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "resnet"
    rawtorch.train(shapes, folder, report=False, **STEADY)
    return rawtorch.load(folder, "cpu")


@pytest.mark.parametrize("tta", [False, True])
def test_many_photos_get_16_bits_and_their_near_ties_32(classifier, photos, tta):
    exact = replace(classifier, allows_16_bits=False).logits(photos, tta=tta)
    quick = classifier.logits(photos, tta=tta)
    is_exact = (quick - exact).abs().amax(dim=1) < 1e-4
    closest = MARGINS["single-label"](quick, classifier.task).argsort()[:4]
    assert is_exact[closest].all() and not is_exact.all()
    assert torch.equal(quick.argmax(dim=1), exact.argmax(dim=1))


@pytest.mark.parametrize("task", [SingleLabel(), MultiLabel()])
@pytest.mark.parametrize("n_classes", [2, 30])
def test_a_steadier_model_has_fewer_photos_computed_twice_and_every_label_is_exact(task, n_classes):
    exact, noise = torch.randn(2, 2000, n_classes, generator=torch.Generator().manual_seed(0))
    exact[:, 2:] -= 3

    def labels(logits):
        return task.labels(task.activation(logits), list(map(str, range(n_classes))))

    def n_computed_twice(error):
        quick = exact + error * noise
        rows = with_exact_labels(lambda places, dtype: (quick if dtype else exact)[places], 2000, n_classes, task, BF16)
        assert labels(rows) == labels(exact) != labels(quick)
        return (rows == exact).all(dim=1).sum()

    assert 3 * n_computed_twice(0.01) < n_computed_twice(0.15)


def test_copies_of_one_steady_photo_do_not_hide_the_errors_of_the_others():
    exact = torch.tensor([[0.01, 0.0]] * 80 + [[0.0, 0.1 + number / 1000] for number in range(20)])
    quick = exact + torch.tensor([[0.0001, 0.0]] * 80 + [[0.3, 0.0]] * 20)
    rows = with_exact_labels(lambda places, dtype: (quick if dtype else exact)[places], 100, 2, SingleLabel(), BF16)
    assert rows.argmax(dim=1).equal(exact.argmax(dim=1))


def test_photos_whose_numbers_overflow_are_computed_again():
    exact = torch.tensor([[9.0, 0.0]] * 99 + [[0.0, 0.5]])
    quick = exact.flip(1).where(torch.arange(100)[:, None] == 99, exact)
    quick[:20], quick[20:40, 0] = torch.nan, torch.inf
    rows = with_exact_labels(lambda places, dtype: (quick if dtype else exact)[places], 100, 2, SingleLabel(), BF16)
    assert rows.equal(exact)


def test_few_photos_and_open_files_get_32_bits(classifier, photos):
    exact = replace(classifier, allows_16_bits=False).logits(photos)
    torch.testing.assert_close(classifier.logits(photos[:64]), exact[:64])
    torch.testing.assert_close(classifier.logits([io.BytesIO(photo.read_bytes()) for photo in photos]), exact)


def test_an_unreadable_photo_among_many_is_noted_in_its_place(classifier, photos):
    predictions = classifier.predict([*photos[:50], b"no photo", *photos[50:]])
    assert [place for place, one in enumerate(predictions) if one.problem] == [50]


def test_numbers_get_32_bits(classifier, photos):
    numbers = replace(classifier, task=Regression())
    assert torch.equal(numbers.logits(photos), replace(numbers, allows_16_bits=False).logits(photos))


def test_a_model_that_was_asked_for_32_bits_or_needs_them_keeps_them(classifier, shapes):
    exact, unsteady = rawtorch.train(shapes, precision="fp32", **STEADY), rawtorch.train(shapes, **TINY)
    assert classifier.allows_16_bits and not torch.equal(classifier.model.head.weight, exact.model.head.weight)
    assert not exact.allows_16_bits and not unsteady.allows_16_bits and unsteady.recipe.precision == "fp32"


def test_the_sheet_and_the_score_are_those_of_predict_in_32_bits(sample, with_bfloat16, tmp_path):
    trained = rawtorch.train(sample, tmp_path / "model", valid_share=0.3, report=False, **STEADY)
    rows = list(csv.DictReader((tmp_path / "model.photos.csv").read_text("utf-8-sig").splitlines()))
    exact = replace(trained, allows_16_bits=False)
    predictions = exact.predict([sample / row["file"] for row in rows])
    assert trained.allows_16_bits and [row["predicted"] for row in rows] == [one.label for one in predictions]
    scored = [(row, one) for row, one in zip(rows, predictions, strict=True) if row["scored"] == "True"]
    assert trained.results["accuracy"] == pytest.approx(np.mean([row["label"] == one.label for row, one in scored]))
