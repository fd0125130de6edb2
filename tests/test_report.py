"""The report and the sheet of photos, without a browser."""

import csv
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from bs4 import BeautifulSoup
from conftest import HELD_OUT, TINY, TINY_OPTIONS, refusal
from PIL import Image

import rawtorch
from rawtorch.cli import make_parser
from rawtorch.plots.advice import harm_of_epochs
from rawtorch.plots.charts import confusion_counts
from rawtorch.plots.command import Command
from rawtorch.plots.pictures import photo_urls
from rawtorch.reading.preprocessing import Preprocessing
from rawtorch.scoring.scores import Score
from rawtorch.training.loop import EpochResult


def report_of(model):
    return BeautifulSoup(Path(f"{model}.report.html").read_text("utf-8"), "html.parser")


def words_in(tag):
    return " ".join(tag.get_text().split())


def sheet_of(model):
    with Path(f"{model}.photos.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_as_a_spreadsheet(rows, path):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture(scope="module")
def messy(shapes, place, tmp_path_factory):
    """A model of `shapes` with a mislabelled photo, a damaged file, and a copy under two labels."""
    photos = shutil.copytree(shapes, tmp_path_factory.mktemp("messy") / "photos")
    place("triangle_30", photos / "disc" / "card" / "1.jpg")
    place("Cross_1", photos / "triangle" / "copy.jpg")
    (photos / "disc" / "broken.jpg").write_text("no photo")
    results = rawtorch.train(photos, photos.with_name("model"), **TINY).results
    return photos, photos.with_name("model"), results


def test_the_first_screen_has_the_score_the_weakness_and_the_next_step_in_plain_words(messy):
    _, model, results = messy
    page = report_of(model)
    top = words_in(page.header)
    wrong = Counter((row["label"], row["predicted"]) for row in sheet_of(model) if row["label"] != row["predicted"])
    assert f"right {results['accuracy']:.1%} of the time" in top and f"guessing{results['baseline']:.1%}" in top
    assert f"{max(wrong.values())} of its {wrong.total()} mistakes" in top and "Next step" in top
    assert not re.search(r"\b(head|fold|interval|baseline|recall|probe|body|loss)\b", top)
    assert all(page.select(link["href"]) for link in page.header.select("a"))


def test_every_mistake_is_shown_under_its_path_and_odd_files_are_named(messy):
    photos, model, _ = messy
    page = report_of(model)
    tiles = {tile.small.text: words_in(tile) for tile in page.select("button.tile")}
    wrong = [row for row in sheet_of(model) if row["label"] != row["predicted"]]
    assert "disc/card/1.jpg" in [row["file"] for row in wrong]
    for row in wrong:
        assert tiles[row["file"]].startswith(f"Your label: {row['label']}Model says: {row['predicted']} (")
    text = words_in(page)
    assert "Cannot read disc/broken.jpg" in text and "cross/1.jpg (cross) = triangle/copy.jpg (triangle)" in text
    assert f"rawtorch train {photos} --out {model} --model {TINY['model']} --size 32" in text


@pytest.mark.parametrize(
    ("job", "options"),
    [("train", {"epochs": 1}), ("cv", {"folds": 2}), ("search", {"space": {"head_penalty": [1, 10]}})],
)
def test_the_sheet_has_every_photo_with_its_own_split_and_no_other(shapes, place, tmp_path, job, options):
    shutil.copytree(shapes, tmp_path / "photos" / "train")
    for name, folder in (
        ("disc_20", "disc"),
        ("Cross_20", "cross"),
        ("disc_1", "disc"),
    ):  # the last is a training photo
        place(name, tmp_path / "photos" / "test" / folder / f"{name}.jpg")
    classifier = getattr(rawtorch, job)(tmp_path / "photos", tmp_path / "out", report=False, **TINY, **options)
    rows = sheet_of(tmp_path / ("out/model" if job == "search" else "out"))
    assert len(rows) == len({row["file"] for row in rows}) == 39
    assert all(row["file"].startswith(f"{row['split']}/{row['label']}/") for row in rows)
    assert sum(row["scored"] == "True" for row in rows) == classifier.results["n"]
    others = [row for row in rows if row["scored"] == "False"]
    for row, prediction in zip(
        others, classifier.predict([tmp_path / "photos" / row["file"] for row in others]), strict=True
    ):
        assert (row["predicted"], float(row["confidence"])) == (
            prediction.label,
            pytest.approx(prediction.confidence, abs=1e-4),
        )


def test_a_sheet_edited_in_a_spreadsheet_is_trained_on_and_never_lost(cli, messy, tmp_path):
    photos, model, before = messy
    shutil.copytree(model, tmp_path / "model")
    shutil.copy(f"{model}.report.html", tmp_path)
    rows = [row | {"notes": "mine"} for row in sheet_of(model) if row["file"] != "triangle/copy.jpg"]
    next(row for row in rows if row["file"] == "disc/card/1.jpg")["label"] = "triangle"
    save_as_a_spreadsheet(rows, sheet := tmp_path / "model.photos.csv")
    edited = sheet.read_bytes()

    command = "train", photos, "--out", tmp_path / "model", "--overwrite", *TINY_OPTIONS
    assert f"--labels {sheet}" in refusal(cli(*command)) and sheet.read_bytes() == edited
    status, _, said = cli(*command, "--labels", sheet)
    assert status == 0 and "model.edited-1.csv" in said and (tmp_path / "model.edited-1.csv").read_bytes() == edited
    assert {row["file"]: row["label"] for row in sheet_of(tmp_path / "model")} == {r["file"]: r["label"] for r in rows}

    changes = words_in(report_of(tmp_path / "model").select_one("#changes"))
    n_right = sum(row["label"] == row["predicted"] for row in rows)
    assert f"1 label corrected, 1 photo left out. The score was {before['accuracy']:.1%}" in changes
    assert f"the last model was right for {n_right} of the 37 photos" in changes

    assert cli("train", photos, "--out", tmp_path / "second", "--labels", sheet, *TINY_OPTIONS)[0] == 0
    assert "No label has changed" in words_in(report_of(tmp_path / "second").select_one("#changes"))


def test_a_rare_class_is_held_to_its_own_baseline_and_asked_for(cli, place, tmp_path):
    for name, n in (("disc", 30), ("triangle", 6)):
        for number in range(1, n + 1):
            place(f"{name}_{number}", tmp_path / "photos" / name / f"{number}.jpg")
    _, _, said = cli("train", tmp_path / "photos", "--out", tmp_path / "model", *TINY_OPTIONS)
    top = words_in(report_of(tmp_path / "model").header)
    assert "Blind guessing50.0%" in top and "Add photos of “triangle”" in top and "Add photos of “triangle”" in said


def test_harmful_epochs_are_the_first_thing_said(cli, sample, tmp_path):
    options = "--epochs", 1, "--lr", 0.1, "--lr-spread", 1, "--valid-share", 0.5
    _, _, said = cli("train", sample, "--out", tmp_path / "model", *TINY_OPTIONS, *options)
    first, last = (f"{epoch['accuracy']:.1%}" for epoch in rawtorch.load(tmp_path / "model").results["history"])
    warning = words_in(report_of(tmp_path / "model").select_one("header .warning:has(~ h1)"))
    assert re.fullmatch(f"The epochs made the model worse: .*{first}.*{last}.*without --epochs.", warning)
    assert said.index(warning) < said.index("Next:")


@pytest.mark.parametrize(
    ("accuracies", "choices", "start", "words"),
    [
        ([0.87, 0.88, 0.86], {}, None, None),
        ([0.7, 0.9, 0.74], {}, None, "after epoch 1"),
        ([0.87, 0.8, 0.74], {"patience": 2}, None, None),
        ([0.87, 0.8, 0.74], {"fall_back": True}, None, None),
        ([0.74, 0.74], {}, 0.87, "saved model worse"),
    ],
)
def test_only_a_clear_fall_in_the_saved_model_is_harm(accuracies, choices, start, words):
    history = [EpochResult(epoch, 1, 1, {"accuracy": accuracy}, 1) for epoch, accuracy in enumerate(accuracies)]
    saved = max(accuracies) if choices else accuracies[-1]
    score = Score("accuracy", saved, [saved - 0.08, saved + 0.08], 0.5, 100)
    warning = harm_of_epochs(score, rawtorch.Recipe(epochs=2, **choices), [history], start)
    assert warning is None if words is None else words in warning


def test_only_new_photos_for_a_saved_model_get_the_advice_to_train_on_all(cli, model_folder, place, tmp_path):
    for name in ("Cross", "disc", "triangle"):
        for number in range(20, 25):
            place(f"{name}_{number}", tmp_path / "new" / name.lower() / f"{number}.jpg")
    command = "train", tmp_path / "new", "--out", tmp_path / "model", "--model", model_folder
    assert "train on all of them" in refusal(cli(*command))
    assert re.search("Next: .* train on all of them", cli(*command, "--epochs", 1)[2])


def test_a_cut_matrix_loses_no_mistake():
    targets, predicted = np.random.default_rng(0).integers(0, 30, (2, 500))
    names, counts = confusion_counts(targets, predicted, list(map(str, range(30))), most=12)
    assert len(names) == 12 and counts.sum() - counts[:12, :12].trace() == (targets != predicted).sum()


def test_pictures_keep_to_their_room_and_carry_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "the maker of the camera"
    noise = np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8)
    Image.fromarray(noise).save(path := tmp_path / "noise.jpg", exif=exif)
    preprocessing = Preprocessing.for_size(32)
    urls = photo_urls([path] * 10, preprocessing, 30_000)
    assert all(urls) and sum(map(len, urls)) <= 30_000
    large, gone = photo_urls([path, tmp_path / "gone.jpg"], preprocessing, 10**7)
    with urlopen(large) as content, Image.open(content) as image:
        assert image.size == (800, 600) and not image.getexif() and gone is None


def test_a_page_keeps_to_its_size_and_still_has_every_mistake(sample, tmp_path, monkeypatch):
    monkeypatch.setattr("rawtorch.plots.report.MOST_BYTES", 400_000)
    monkeypatch.setattr("rawtorch.plots.report._PAGE_BYTES", 50_000)
    results = rawtorch.train(sample, tmp_path / "model", pattern=r"(\d)\.jpg", **HELD_OUT).results  # meaningless labels
    page = report_of(tmp_path / "model")
    n_wrong = sum(row["label"] != row["predicted"] for row in sheet_of(tmp_path / "model"))
    assert n_wrong > 100 and len(page.select("section:not([data-title^=Right]) .tile img")) == n_wrong
    assert (tmp_path / "model.report.html").stat().st_size < 400_000
    assert results["accuracy"] < 0.2 and "not clearly better than guessing" in words_in(page.header)
    assert "mistakes are of many kinds" in words_in(page.header)


def test_a_jobs_command_parses_back_to_its_options(tmp_path):
    options = {
        "space": {"lr": (1e-4, 1e-2), "size": [32, 64]},
        "pattern": "-(.*) '$x",
        "class_weights": False,
        "trials": 3,
    }
    words = shlex.split(str(Command("search", tmp_path / "my photos", tmp_path / "out", options)))
    parsed = vars(make_parser().parse_args(words[1:]))
    del parsed["job"]
    paths = {"data": str(tmp_path / "my photos"), "out": str(tmp_path / "out")}
    assert parsed == options | paths | {"space": ["lr=0.0001:0.01", "size=32,64"]}
