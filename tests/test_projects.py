"""Cross-validation, searches, submissions, tracking and the report."""

import csv
import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import pytest
import torch
from conftest import TINY, TINY_OPTIONS, refusal, same_weights

import rawtorch
from rawtorch.workflows import cross_validation, searching
from rawtorch.workflows.submissions import _graded_label


@pytest.mark.parametrize("epochs", [0, 1])
def test_cv_saves_the_mean_of_folds_that_each_start_afresh(shapes, tmp_path, monkeypatch, epochs):
    starts, train_epochs = [], cross_validation.train_epochs

    def watched(run, *arguments):
        classifier = run.classifier
        starts.append(torch.cat([weight.detach().flatten() for weight in classifier.model.parameters()]))
        return train_epochs(run, *arguments)

    monkeypatch.setattr(cross_validation, "train_epochs", watched)
    results = rawtorch.cv(shapes, tmp_path / "model", folds=3, epochs=epochs, report=False, **TINY).results
    assert len(starts) == 3 * epochs and all(torch.equal(start, starts[0]) for start in starts)

    photos = sorted(shapes.glob("*/*.jpg"))
    ensemble = rawtorch.load(tmp_path / "model")
    models = (
        ensemble.model.members
        if epochs
        else [torch.nn.Sequential(ensemble.model.body, head) for head in ensemble.model.head.members]
    )
    members = torch.stack([replace(ensemble, model=model).probabilities(photos) for model in models])
    assert torch.allclose(ensemble.probabilities(photos), members.mean(dim=0), atol=1e-5)
    rows = {row["file"]: row for row in csv.DictReader((tmp_path / "model.oof.csv").read_text().splitlines())}
    for number, photo in enumerate(photos):
        row = rows[str(photo)]
        assert float(row["confidence"]) == pytest.approx(members[int(row["fold"]) - 1, number].max().item(), abs=1e-4)
    assert results["accuracy"] == sum(row["label"] == row["predicted"] for row in rows.values()) / 36
    assert str(shapes) not in (tmp_path / "model" / "config.json").read_text()


def test_cv_finds_a_wrong_label(place, tmp_path):
    for number in range(1, 31):
        place(f"disc_{number}", tmp_path / "disc" / f"{number}.jpg")
        place(f"Five_Star_{number}", tmp_path / "star" / f"{number}.jpg")
    wrong = place("Five_Star_31", tmp_path / "disc" / "wrong.jpg")
    assert rawtorch.cv(tmp_path, **TINY | {"size": 96}).results["suspects"][0]["file"] == str(wrong)


def test_a_search_scores_photos_that_no_trial_saw(shapes, tmp_path, monkeypatch):
    seen, train_epochs = set(), searching.train_epochs

    def watched(run, *arguments, **options):
        seen.update(photo.path for photo in run.split.train + run.split.valid)
        return train_epochs(run, *arguments, **options)

    monkeypatch.setattr(searching, "train_epochs", watched)
    best = rawtorch.search(shapes, tmp_path / "50% #1?", space={"size": [32, 48], "head_penalty": [1, 99]}, **TINY)
    results, unseen = best.results, sorted(set(shapes.glob("*/*.jpg")) - seen)
    assert len({(row["size"], row["head_penalty"]) for row in results["trials"]}) == 4
    assert results["trials"][0]["valid_accuracy"] == results["history"][-1]["accuracy"]
    right = [p.label == path.parent.name for path, p in zip(unseen, best.predict(unseen), strict=True)]
    assert (results["n"], results["accuracy"]) == (len(unseen), sum(right) / len(unseen))
    assert [path.name for path in tmp_path.iterdir()] == ["50% #1?"]
    assert rawtorch.load(tmp_path / "50% #1?" / "model").recipe.size == results["best"]["size"]


@pytest.mark.parametrize(
    "space, words",
    [("lr", "names no choice"), ("seed=1,2", "cannot vary"), ("lr=1:0", "no range"), ("lr=1e-4:1e-2", "--epochs")]
    + [("size=big", "int"), ("optimizer=sgd,magic", "magic")],
)
def test_a_bad_space_is_refused_before_any_trial(cli, shapes, tmp_path, space, words):
    assert words in refusal(cli("search", shapes, "--out", tmp_path / "search", "--space", space, *TINY_OPTIONS))
    assert not any(tmp_path.iterdir())


def test_a_search_leaves_other_peoples_folders_alone(cli, shapes, tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    assert "not a rawtorch search" in refusal(cli("search", shapes, "--out", tmp_path, "--overwrite", *TINY_OPTIONS))


@pytest.fixture
def test_images(place, tmp_path):
    for name, picture in {"0007": "disc_1", "7": "Cross_1", "200001": "triangle_1", "unasked": "disc_2"}.items():
        place(picture, tmp_path / "test_images" / f"{name}.jpg")
    return tmp_path / "test_images"


@pytest.mark.parametrize("ids", [["7", "200001", "0007"], ["200001.jpg", "0007.jpg", "7.jpg"]])
def test_a_submission_keeps_the_samples_columns_ids_and_order(cli, model_folder, test_images, tmp_path, ids):
    (tmp_path / "sample.csv").write_text("Image_ID,Disease\n" + "".join(f"{photo_id},\n" for photo_id in ids))
    paths = [(test_images / photo_id).with_suffix(".jpg") for photo_id in ids]
    labels = [prediction.label for prediction in rawtorch.predict(model_folder, paths)]
    _, out, _ = cli("predict", model_folder, test_images, "--submission", tmp_path / "sample.csv")
    assert out.splitlines() == ["Image_ID,Disease", *map(",".join, zip(ids, labels, strict=True))]
    assert len(set(labels)) == 3


def test_a_submission_with_a_column_for_each_class(model_folder, test_images, tmp_path):
    (tmp_path / "sample.csv").write_text("id,triangle,disc,cross\n0007,0,0,0\n200001,0,0,0\n")
    first = rawtorch.submission(model_folder, test_images, tmp_path / "sample.csv")["rows"][0]
    (truth,) = rawtorch.predict(model_folder, test_images / "0007.jpg")
    expected = [truth.probabilities[name] for name in ("triangle", "disc", "cross")]
    assert list(map(float, first[1:])) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("ids", [["0008", "0007"], ["0007", "0008"]])
def test_a_submission_names_a_missing_photo(cli, model_folder, test_images, tmp_path, ids):
    (tmp_path / "sample.csv").write_text("id,label\n" + "".join(f"{photo_id},disc\n" for photo_id in ids))
    options = ["--submission", tmp_path / "sample.csv", "--out", tmp_path / "out.csv"]
    assert "0008" in refusal(cli("predict", model_folder, test_images, *options))
    assert not (tmp_path / "out.csv").exists()


def test_tensorboard_reads_the_run_back(shapes, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    results = rawtorch.train(shapes, tmp_path / "model", epochs=1, track="tensorboard", report=False, **TINY).results
    events = EventAccumulator(str(tmp_path / "runs" / "model")).Reload()
    logged = [event.value for event in events.Scalars("valid_loss")]
    assert logged == pytest.approx([epoch["valid_loss"] for epoch in results["history"]]) and events.Graph().node


def test_mlflow_reads_the_run_and_the_model_back(shapes, tmp_path, monkeypatch, closed_port):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{closed_port}")
    monkeypatch.chdir(tmp_path)
    results = rawtorch.train(shapes, "model", epochs=1, track="mlflow", report=False, **TINY).results
    client = MlflowClient(f"sqlite:///{tmp_path}/runs/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("rawtorch").experiment_id])
    logged = [metric.value for metric in client.get_metric_history(run.info.run_id, "valid_loss")]
    assert logged == [epoch["valid_loss"] for epoch in results["history"]] and run.data.params["epochs"] == "1"
    assert same_weights(client.download_artifacts(run.info.run_id, "model"), "model")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.photos.csv", "runs"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.addresses, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_beside_the_model_and_keeps_labels_as_text(cli, shapes, tmp_path):
    labels = {"cross": "<script>alert(1)", "disc": r"$\oops{$ 猫", "triangle": "=1+1"}
    for name, label in labels.items():
        shutil.copytree(shapes / name, tmp_path / "photos" / label)
    command = ["cv", tmp_path / "photos", "--out", tmp_path / "model", "--folds", 2, "--json", *TINY_OPTIONS]
    results = json.loads(cli(*command)[1])
    page = Page((tmp_path / "model.report.html").read_text())
    assert "<script>alert" not in (tmp_path / "model.report.html").read_text() and all(
        label in page.text for label in labels.values()
    )
    assert len(page.addresses) > 24 and all(address.startswith(("data:", "#")) for address in page.addresses if address)
    assert all(f"{figure:.1%}" in page.text for figure in (results["accuracy"], *results["interval"]))
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == ["config.json", "model.safetensors"]
    assert ",=1+1" not in (tmp_path / "model.oof.csv").read_text()


def test_a_search_goes_on_past_a_trial_that_runs_out_of_memory(shapes, monkeypatch):
    train_epochs = searching.train_epochs

    def small_device(run, *arguments, **options):
        if run.recipe.size > 32:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return train_epochs(run, *arguments, **options)

    monkeypatch.setattr(searching, "train_epochs", small_device)
    trials = rawtorch.search(shapes, space={"size": [48, 32]}, **TINY).results["trials"]
    assert [(row["size"], row["state"]) for row in trials] == [(32, "complete"), (48, "pruned")]


@pytest.mark.parametrize("job", ["cv", "search"])
def test_folds_and_trials_never_fall_back(cli, shapes, tmp_path, job):
    assert "--fall-back" in refusal(cli(job, shapes, "--out", tmp_path / "out", "--epochs", 1, "--fall-back"))


def test_a_submission_keeps_signed_labels_and_runs_no_formula():
    assert [_graded_label(label) for label in ("+ve", "-ve", "=1+1", "-A1+2")] == ["+ve", "-ve", "'=1+1", "'-A1+2"]
