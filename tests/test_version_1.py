"""What release 0.1.0 stored opens and goes on. That release writes the files itself, from the project's history."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch
from conftest import TINY
from PIL import Image

import rawtorch
from rawtorch.models.transfer import layer_groups

RELEASE = "f36ee2b"
SHARED = TINY | {"batch_size": 8, "augment": "crop", "report": False}
JOBS = {
    "fastai": ("train", SHARED | {"head": "fastai", "epochs": 2}),
    "falling back": ("train", SHARED | {"epochs": 2, "fall_back": True, "lr": 0.05, "lr_spread": 1}),
    "folds": ("cv", SHARED | {"head": "fastai", "epochs": 2, "folds": 2}),
}
SEARCH = TINY | {"space": {"head_penalty": [1, 10, 100]}, "report": False}

WRITER = """
import json, shutil, sys, rawtorch
from rawtorch.training.checkpoints import Checkpoint

assert rawtorch.__file__.startswith(sys.argv[1])
jobs, search = json.loads(sys.argv[2])
save = Checkpoint.save

def save_and_copy(checkpoint, state):  # the copy is what a kill in the middle of the last stage would leave
    save(checkpoint, state)
    if len(state["history"]) == 2:
        shutil.copytree(checkpoint.folder, f"{checkpoint.model_folder} unfinished.checkpoint", dirs_exist_ok=True)

Checkpoint.save = save_and_copy
for name, (job, options) in jobs.items():
    classifier = getattr(rawtorch, job)("photos", name, **options)
    with open(f"{name}.json", "w") as file:
        json.dump([prediction.probabilities for prediction in classifier.predict("photos")], file)
rawtorch.search("photos", "search", trials=2, **search)
"""


@pytest.fixture(scope="module")
def stored(shapes, tmp_path_factory):
    """A folder with the release's finished models, unfinished checkpoints and half-done search."""
    command = ["git", "archive", "--format=zip", RELEASE, "rawtorch"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip("this needs a clone with the project's history")
    release, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("stored")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(release)

    # Today a mirror image stays with its photo, and a rare class is weighted. The release did neither.
    photos = shutil.copytree(shapes, folder / "photos")
    with Image.open(photos / "disc" / "1.jpg") as image:
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(photos / "disc" / "mirrored.jpg")
    for number in range(4, 13):
        (photos / "cross" / f"{number}.jpg").unlink()
    command = [sys.executable, "-c", WRITER, release, json.dumps([JOBS, SEARCH])]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(release)}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return folder


def assert_predicts_as_the_release(classifier, stored, name):
    expected = json.loads((stored / f"{name}.json").read_text())
    for prediction, probabilities in zip(classifier.predict(stored / "photos"), expected, strict=True):
        assert prediction.probabilities == pytest.approx(probabilities, abs=1e-5)


def test_models_checkpoints_and_a_search(stored, capsys):
    """One test, so that the release runs once however the tests are shared among processes."""
    for name, (job, options) in JOBS.items():
        finished = rawtorch.load(stored / name)
        assert_predicts_as_the_release(finished, stored, name)
        saved = json.loads((stored / name / "config.json").read_text())["results"]
        assert {key: finished.results[key] for key in saved} == saved

        resumed = getattr(rawtorch, job)(stored / "photos", stored / f"{name} unfinished", resume=True, **options)
        assert_predicts_as_the_release(resumed, stored, name)
        assert resumed.architecture == finished.architecture
        assert resumed.results["accuracy"] == finished.results["accuracy"]
        for out in (name, f"{name} unfinished"):
            capsys.readouterr()
            getattr(rawtorch, job)(stored / "photos", stored / out, resume=True, **options)
            assert "finished already" in capsys.readouterr().err

    # A model with the old fastai head keeps its network and its three layer groups, also when it trains on.
    trained_on = rawtorch.train(stored / "photos", model=stored / "fastai", epochs=1, batch_size=8)
    assert len(layer_groups(trained_on.model)) == 3 and trained_on.model.head[1].num_features == 2048
    assert not torch.equal(trained_on.model.head[-1].weight, rawtorch.load(stored / "fastai").model.head[-1].weight)

    def trials():
        return list(csv.DictReader((stored / "search" / "trials.csv").read_text().splitlines()))

    before, chosen_by = trials(), rawtorch.load(stored / "search" / "model").results
    results = rawtorch.search(stored / "photos", stored / "search", **SEARCH).results
    assert "Trial 2 of" not in capsys.readouterr().err
    assert len(before) == 2 and len(trials()) == 3 and all(row in trials() for row in before)
    assert (results["n_train"], results["n"]) == (chosen_by["n_train"], chosen_by["n"])
