"""`train` runs the code that the lessons teach, and its options do what they say."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from conftest import TINY, TINY_OPTIONS, refusal

import rawtorch
from rawtorch.training import schedule

PACKAGE = Path(rawtorch.__file__).parent
PARTS = ("parts", "data", "models", "training", "inference")


def test_backward_is_reached_through_the_lessons_loop_within_six_frames(shapes, monkeypatch):
    stacks, backward = [], torch.Tensor.backward

    def watched(loss):
        stacks.append([frame.function for frame in inspect.stack(0)[1:7]])
        backward(loss)

    monkeypatch.setattr(torch.Tensor, "backward", watched)
    rawtorch.train(shapes, **TINY, head="fastai", epochs=1)
    assert stacks == [["step", "train_one_epoch", "epochs", "train_stages", "train_epochs", "train"]] * 2


def test_fine_tune_cv_and_search_share_the_stage_loop(shapes, monkeypatch):
    callers, epochs = [], schedule.epochs

    def watched(*arguments):
        callers.append(inspect.stack(0)[2].function)
        return epochs(*arguments)

    monkeypatch.setattr(schedule, "epochs", watched)
    batches = [(torch.rand(4, 2), torch.tensor([0, 1, 0, 1]))]
    rawtorch.fine_tune(torch.nn.Linear(2, 2), batches, batches, 1, frozen_epochs=0)
    rawtorch.cv(shapes, folds=2, epochs=1, **TINY)
    rawtorch.search(shapes, space={"lr": [1e-3]}, epochs=1, **TINY)
    assert len(callers) == 1 + 2 + 2 and set(callers[1:]) == {"train_epochs"}


def test_the_parts_come_from_lessons_and_can_be_lifted_into_another_project(tmp_path):
    modules = [path for part in PARTS for path in sorted((PACKAGE / part).glob("[!_]*.py"))]
    assert all("nbs/lessons/" in path.read_text() for path in modules if path.parent.name == "parts")

    for part in PARTS:
        shutil.copytree(PACKAGE / part, tmp_path / "mine" / part)
    shutil.copy(PACKAGE / "errors.py", tmp_path / "mine")
    imports = "".join(f"import mine.{path.parent.name}.{path.stem}\n" for path in modules)
    script = f"import sys\nsys.modules.update(rawtorch=None, fastai=None)\n{imports}"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_results_have_one_type_before_and_after_loading(shapes, tmp_path):
    trained = rawtorch.train(shapes, tmp_path, report=False, **TINY).results
    loaded = rawtorch.load(tmp_path).results
    assert type(loaded) is type(trained) and str(loaded) == str(trained)
    assert loaded.score == trained.score and loaded["accuracy"] == trained.score.value
    assert json.loads(json.dumps(trained)).keys() - loaded.keys() == {"suspects"}


def test_patience_stops_early_and_keeps_the_best_epoch(cli, shapes, model_folder, tmp_path):
    ruinous = TINY | {"lr": 0.05, "lr_spread": 1, "batch_size": 8, "schedule": "constant"}
    classifier = rawtorch.train(shapes, epochs=6, patience=2, **ruinous)
    assert [result.epoch for result in classifier.results.history] == [0, 1, 2]
    assert torch.equal(classifier.model.head.weight, rawtorch.load(model_folder).model.head.weight)
    assert "--patience" in refusal(cli("cv", shapes, "--out", tmp_path / "model", "--epochs", 2, "--patience", 1))


@pytest.fixture(scope="module")
def lopsided(place, tmp_path_factory):
    """Forty squares and five triangles to learn from, and twenty of each to test on."""
    folder = tmp_path_factory.mktemp("lopsided")
    for shape, n_train in (("square", 40), ("triangle", 5)):
        for number in [*range(1, n_train + 1), *range(41, 61)]:
            place(f"{shape}_{number}", folder / ("train" if number <= 40 else "test") / shape / f"{number}.jpg")
    return folder


def test_a_rare_class_is_found_by_default(lopsided):
    default, unweighted = (rawtorch.train(lopsided, **TINY, **choice) for choice in ({}, {"class_weights": False}))
    found, found_unweighted = (c.results.test.per_class["triangle"].recall for c in (default, unweighted))
    assert found >= 0.5 > 2 * found_unweighted and default.results.test.value > unweighted.results.test.value
    assert default.recipe.class_weights and str(default.results).startswith("Out of fold: balanced accuracy")


def test_class_weights_reach_the_loss_of_the_epochs(lopsided):
    losses = [
        rawtorch.train(lopsided, **TINY, head="fastai", class_weights=choice).results.history[0].train_loss
        for choice in (None, True, False)
    ]
    assert losses[0] == losses[1] != losses[2]


@pytest.mark.parametrize("old_classes_too", [True, False])
def test_a_model_gains_a_class_and_keeps_its_body(model_folder, shapes, place, tmp_path, capsys, old_classes_too):
    photos = shutil.copytree(shapes, tmp_path / "photos")
    if not old_classes_too:
        shutil.rmtree(photos / "cross")
    for number in range(1, 13):
        place(f"Five_Star_{number}", photos / "star" / f"{number}.jpg")
    options = {} if old_classes_too else {"epochs": 3, "batch_size": 4}
    rawtorch.train(photos, tmp_path / "grown", model=model_folder, report=False, **options)
    grown, earlier = rawtorch.load(tmp_path / "grown"), rawtorch.load(model_folder)
    assert grown.classes == ["cross", "disc", "star", "triangle"]
    for name in ("star", "disc"):
        assert sum(prediction.label == name for prediction in grown.predict(photos / name)) >= 6
    assert ("may forget them: cross" in capsys.readouterr().err) != old_classes_too
    if old_classes_too:
        assert all(map(torch.equal, grown.model.body.parameters(), earlier.model.body.parameters()))


def test_an_unknown_choice_is_not_called_damage(cli, model_folder, shapes, tmp_path):
    config = shutil.copytree(model_folder, tmp_path / "model") / "config.json"
    saved = json.loads(config.read_text())
    config.write_text(json.dumps(saved | {"recipe": saved["recipe"] | {"warp_drive": 1}}))
    message = refusal(cli("predict", tmp_path / "model", shapes)).replace(str(tmp_path), "")
    assert "warp_drive" in message and "upgrade" in message and "damaged" not in message


def test_a_folder_with_a_cut_off_configuration_can_be_trained_again(cli, model_folder, shapes, tmp_path):
    config = shutil.copytree(model_folder, tmp_path / "model") / "config.json"
    config.write_bytes(config.read_bytes()[:100])
    assert "--overwrite" in refusal(cli("predict", tmp_path / "model", shapes))
    assert cli("train", shapes, "--out", tmp_path / "model", "--overwrite", "--no-report", *TINY_OPTIONS)[0] == 0
    assert rawtorch.load(tmp_path / "model").classes == ["cross", "disc", "triangle"]


def test_a_bare_module_gets_a_sentence(tmp_path):
    with pytest.raises(rawtorch.InputError, match="knows no classes"):
        rawtorch.export(torch.nn.Linear(1, 1), tmp_path / "model.onnx")
