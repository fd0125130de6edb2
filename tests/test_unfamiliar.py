"""A model flags photos that are unlike its training photos, and few others."""

import csv
import json
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from conftest import TINY
from PIL import Image

import rawtorch
from rawtorch.fast import familiarity
from rawtorch.interop import to_learner
from rawtorch.reading.photos import read_photos

SHAPES = ("Cross", "disc", "triangle")
OPTIONS = TINY | {"size": 64, "report": False}


def texture(seed):
    rng = np.random.default_rng(seed)
    return Image.fromarray(rng.integers(0, 255, (16, 16, 3), np.uint8)).resize((64, 64), Image.Resampling.BICUBIC)


@pytest.fixture(scope="module")
def photos(place, tmp_path_factory):
    """Shapes to train on, new shapes, and textures."""
    folder = tmp_path_factory.mktemp("unfamiliar")
    for shape in SHAPES:
        for number in range(1, 61):
            place(f"{shape}_{number}", folder / ("known" if number <= 40 else "new") / shape / f"{number}.jpg")
    (folder / "other").mkdir()
    for seed in range(20):
        texture(seed).save(folder / "other" / f"{seed}.png")
    return folder


@pytest.fixture(scope="module")
def model(photos):
    rawtorch.train(photos / "known", photos / "model", **OPTIONS)
    return photos / "model"


def share_flagged(classifier, folder, **options):
    return np.mean([prediction.unfamiliar for prediction in rawtorch.predict(classifier, folder, **options)])


@pytest.mark.parametrize(
    "job, options",
    [
        ("train", {}),
        ("train", {"epochs": 1}),
        ("train", {"epochs": 1, "head": "fastai"}),
        ("cv", {"folds": 2}),
        ("cv", {"folds": 2, "epochs": 1}),
        ("search", {"space": {"head_penalty": [1]}}),
    ],
)
def test_other_photos_are_flagged_and_new_ones_of_the_same_kind_are_not(photos, job, options):
    classifier = getattr(rawtorch, job)(photos / "known", **OPTIONS, **options)
    assert share_flagged(classifier, photos / "other") >= 0.9
    assert share_flagged(classifier, photos / "new") <= 0.05


def test_the_flag_changes_no_probability_and_holds_with_tta(model, photos):
    classifier, files = rawtorch.load(model), sorted((photos / "new" / "disc").iterdir())
    for tta in (False, True):
        confidences = [prediction.confidence for prediction in classifier.predict(files, tta)]
        assert confidences == pytest.approx(classifier.probabilities(files, tta=tta).amax(dim=1).tolist(), abs=1e-6)
    assert share_flagged(classifier, photos / "other", tta=True) == share_flagged(classifier, photos / "other") >= 0.9


def test_the_command_has_the_column_the_key_and_the_count(cli, model, photos, tmp_path):
    files = photos / "known" / "disc" / "1.jpg", photos / "other" / "0.png"
    _, out, err = cli("predict", model, *files, "--top", 2)
    assert [row["unfamiliar"] for row in csv.DictReader(out.splitlines())] == ["false", "true"] and "1 of 2" in err
    rows = json.loads(cli("predict", model, *files, "--json")[1])["predictions"]
    assert [row["unfamiliar"] for row in rows] == [False, True]

    older = rawtorch.load(model)
    older.familiarity = None
    older.save(tmp_path / "older")
    _, out, err = cli("predict", tmp_path / "older", *files)
    assert [row["unfamiliar"] for row in csv.DictReader(out.splitlines())] == ["", ""] and "Unlike" not in err


def test_copies_do_not_make_the_threshold_strict(photos, tmp_path):
    for copy in ("a", "b"):
        for path in (photos / "known").glob("*/*.jpg"):
            (tmp_path / path.parent.name).mkdir(exist_ok=True)
            rawtorch.open_image(path).save(tmp_path / path.parent.name / f"{copy}{path.name}", quality=ord(copy) - 3)
    assert share_flagged(rawtorch.train(tmp_path, **OPTIONS), photos / "new") <= 0.05


def test_a_few_strays_do_not_make_it_lax():
    usual = torch.linspace(0.8, 0.9, 120)
    assert (
        familiarity._threshold(torch.cat([usual, torch.tensor([0.1, 0.1])]), [Mock(family=n) for n in range(122)]) > 0.6
    )


def test_what_is_kept_stays_small_and_has_every_class(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(familiarity, "_MOST_REFERENCES", 16)
    folder = shutil.copytree(photos / "known", tmp_path / "photos")
    references = rawtorch.train(folder, **OPTIONS).familiarity.references
    assert references.shape == (16, 1024) and references.dtype == torch.int8
    chosen = familiarity._some_of_each(read_photos(folder).photos, n_classes=1)
    assert sorted(sum(photo.label == shape for photo in chosen) for shape in SHAPES) == [5, 5, 6]


def test_a_learner_that_changes_the_body_ends_the_flags(model, photos, tmp_path):
    classifier = rawtorch.load(model)
    to_learner(classifier, data=photos / "new", path=tmp_path).fit(1, 1e-5)
    assert classifier.predict(photos / "other" / "0.png")[0].unfamiliar is None
