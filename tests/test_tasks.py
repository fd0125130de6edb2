"""Several labels a photo, and numbers, from the sheet to the ONNX file."""

import csv
import json

import numpy as np
import onnxruntime
import pytest
import torch
from conftest import HELD_OUT, TINY, TINY_OPTIONS, refusal
from PIL import Image, ImageDraw

import rawtorch
from rawtorch.reading.tasks import task_from_json


@pytest.fixture(scope="module")
def marked(sample, tmp_path_factory):
    """Discs and stars, of which every other one has stripes over it, and a sheet with both labels."""
    folder = tmp_path_factory.mktemp("marked")
    rows = ["file,tags"]
    for shape, name in (("disc", "disc"), ("Five_Star", "star")):
        for number in range(1, 41):
            image = rawtorch.open_image(sample / f"{shape}_{number}.jpg").resize((64, 64))
            for top in range(0, 64, 8) if number % 2 else ():
                ImageDraw.Draw(image).line([(0, top), (64, top)], "white")
            image.save(folder / f"{name}{number}.png")
            rows.append(f"{name}{number}.png,{'striped ' if number % 2 else ''}{name}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def priced(sample, tmp_path_factory):
    """Pictures whose number, in the hundred thousands, is how far a black bar reaches across them."""
    folder = tmp_path_factory.mktemp("priced")
    rows = ["file,price"]
    for number in range(1, 61):
        image = Image.blend(
            rawtorch.open_image(sample / f"disc_{number}.jpg").resize((64, 64)),
            Image.new("RGB", (64, 64), "white"),
            0.5,
        )
        image.paste("black", (0, 0, number, 64))
        image.save(folder / f"{number}.png")
        rows.append(f"{number}.png,{100_000 + 5_000 * number}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_several_labels_from_the_command_line(cli, marked, tmp_path):
    data = marked, "--labels", marked / "labels.csv", "--copies", "exact"  # the stripes make photos look alike
    options = "--out", tmp_path / "model", *TINY_OPTIONS, "--size", 64, "--json"
    assert "--task multi-label" in refusal(cli("train", *data, *options))
    on_all = json.loads(cli("train", *data, *options, "--task", "multi-label")[1])
    assert on_all["n"] == on_all["n_train"] == 80 and on_all["interval"][0] > on_all["baseline"]
    results = json.loads(cli("train", *data, *options, "--task", "multi-label", "--valid-share=0.2", "--overwrite")[1])
    assert results["classes"] == ["disc", "star", "striped"] and results["baseline"] == 0.25
    assert results["interval"][0] > results["baseline"] and results["per_class"]["striped"]["n"] == 8
    assert "gets every label right" in (tmp_path / "model.report.html").read_text()

    evaluated = json.loads(cli("evaluate", tmp_path / "model", *data, "--json")[1])
    assert (evaluated["n"], evaluated["accuracy"]) == (16, results["accuracy"])
    rows = rows_of(cli("predict", tmp_path / "model", marked / "star1.png", marked / "disc2.png")[1])
    assert [row["label"] for row in rows] == ["star striped", "disc"]
    assert "cannot change its task" in refusal(cli("evaluate", tmp_path / "model", *data, "--task", "regression"))


def test_numbers_from_the_command_line(cli, priced, tmp_path):
    data = priced, "--labels", priced / "labels.csv", "--copies", "exact"  # the bars make photos look alike
    options = "--out", tmp_path / "model", *TINY_OPTIONS, "--json"
    assert "--task regression" in refusal(cli("train", *data, *options))
    assert "no classes" in refusal(cli("train", *data, *options, "--task", "regression", "--label-smoothing", 0.1))
    on_all = json.loads(cli("train", *data, *options, "--task", "regression")[1])
    assert on_all["n"] == on_all["n_train"] and on_all["interval"][1] < on_all["baseline"]
    results = json.loads(cli("train", *data, *options, "--task", "regression", "--valid-share=0.2", "--overwrite")[1])
    low, high = results["interval"]
    assert low < results["mean_absolute_error"] < high < results["baseline"] and "accuracy" not in results
    assert "Largest errors" in (tmp_path / "model.report.html").read_text()

    evaluated = json.loads(cli("evaluate", tmp_path / "model", *data, "--json")[1])
    assert evaluated["mean_absolute_error"] == pytest.approx(results["mean_absolute_error"], rel=1e-3)
    (row,) = rows_of(cli("predict", tmp_path / "model", priced / "30.png")[1])
    assert float(row["label"]) == pytest.approx(250_000, abs=40_000) and row["confidence"] == ""


@pytest.fixture(params=["multi-label", "regression"])
def job(request, marked, priced):
    folder = marked if request.param == "multi-label" else priced
    return TINY | {"data": folder, "labels": folder / "labels.csv", "task": request.param}


def test_the_ensemble_of_folds_is_saved_and_exported_with_its_task(job, tmp_path):
    ensemble = rawtorch.cv(**job, out=tmp_path / "model", folds=2, epochs=1, batch_augment=True, mix="mixup")
    photos = sorted(job["data"].glob("*.png"))[:3]
    images = torch.stack([ensemble.preprocessing.transforms()(rawtorch.open_image(photo)) for photo in photos])
    mean_logits = torch.stack([member(images) for member in ensemble.model.members]).mean(dim=0)
    expected = ensemble.task.activation(mean_logits).detach()
    loaded = rawtorch.load(tmp_path / "model")
    assert loaded.task == ensemble.task and str(loaded.results).endswith(str(ensemble.results.score))
    assert torch.allclose(loaded.probabilities(photos), expected, rtol=1e-3, atol=1e-4)
    assert len(rows_of((tmp_path / "model.oof.csv").read_text())) == ensemble.results.score.n

    # A small network in place of the ensemble, since exporting is slow and only the activation is in question.
    loaded.model = torch.nn.Sequential(torch.nn.Conv2d(3, len(loaded.classes), 32), torch.nn.Flatten())
    rawtorch.export(loaded, tmp_path / "model.onnx")
    (outputs,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"images": images.numpy()})
    assert np.allclose(outputs, loaded.probabilities(photos), rtol=1e-3, atol=1e-4)


def test_a_search_knows_which_way_is_better(job):
    results = rawtorch.search(**job, space={"head_penalty": [1e6, 10]}).results
    assert results["best"] == {"head_penalty": 10} and results.trials[0].valid_loss < results.trials[1].valid_loss


def test_photos_with_no_class_are_learned_scored_and_predicted(marked, tmp_path):
    rows = [f"{photo.name},{'striped' if int(photo.stem[4:]) % 2 else ''}" for photo in marked.glob("*.png")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,tags", *rows]))
    data = {"data": marked, "labels": tmp_path / "labels.csv", "copies": "exact"}  # stripes make photos look alike
    rawtorch.train(**data, out=tmp_path / "model", task="multi-label", **HELD_OUT | {"size": 64})
    evaluated = rawtorch.evaluate(tmp_path / "model", **data)
    assert (evaluated["n"], evaluated["baseline"]) == (16, 0.5) and evaluated["accuracy"] > 0.9
    predictions = rawtorch.predict(tmp_path / "model", [marked / "star1.png", marked / "star2.png"])
    assert [prediction.label for prediction in predictions] == ["striped", ""]
    (tmp_path / "labels.csv").write_text("\n".join(["file,tags", *(row for row in rows if row.endswith(","))]))
    evaluated = rawtorch.evaluate(tmp_path / "model", **data)
    assert evaluated["n"] == 8 and evaluated["accuracy"] > 0.8


def test_each_output_has_its_own_scale_and_keeps_its_digits(priced, tmp_path):
    rows = [f"{number}.png,{5_000 * (number * 7 % 60)};{51.5 + number / 1e7:.7f}" for number in range(1, 61)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,place", *rows]))
    rawtorch.train(priced, tmp_path / "model", labels=tmp_path / "labels.csv", task="regression", **TINY)
    classifier = rawtorch.load(tmp_path / "model")
    targets = classifier.task.targets([row.split(",")[1].replace(";", " ") for row in rows], classifier.classes)
    assert targets.std(dim=0, correction=0).tolist() == pytest.approx([1, 1])
    predictions = classifier.predict([priced / "10.png", priced / "50.png"])
    steps = [(float(prediction.label.split()[1]) - 51.5) * 1e7 for prediction in predictions]
    assert steps == pytest.approx([10, 50], abs=12)


def test_numbers_that_agree_in_six_digits_are_trained_on(priced, tmp_path):
    rows = [f"{number}.png,{1_000_000 + number / 100}" for number in range(1, 61)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,depth", *rows]))
    results = rawtorch.train(priced, labels=tmp_path / "labels.csv", task="regression", **TINY).results
    assert results["baseline"] == pytest.approx(0.15) and results["interval"][1] < results["baseline"]


def test_one_mean_for_all_outputs_predicts_as_it_was_stored():
    task, logits = (
        task_from_json({"name": "regression", "mean": 45.1, "std": 10.3}),
        torch.linspace(-2, 2, 8).view(4, 2),
    )
    assert torch.equal(task.activation(logits), logits * 10.3 + 45.1)
