"""Paths through the project lessons that their own runs do not take."""

import pickle
from pathlib import Path

import nbformat
import numpy as np
import pytest
import torch
from torch import nn
from torchvision.datasets import cifar

from rawtorch.fast.probe import fit_probe
from rawtorch.training.task import SingleLabel

LESSONS = Path(__file__).parents[1] / "nbs" / "lessons"


def run_until(lesson, last, monkeypatch, changes=None):
    """A lesson's variables after a tiny run as far as the cell that holds `last`, with a reader's `changes` made."""
    monkeypatch.setenv("IN_TEST", "1")
    variables = {}
    for cell in nbformat.read(LESSONS / f"{lesson}.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            for old, new in (changes or {}).items():
                cell.source = cell.source.replace(old, new)
            exec(cell.source, variables)
            if last in cell.source:
                return variables
    raise AssertionError(f"No cell holds {last!r}.")


def test_another_pair_comes_from_torchvisions_cifar10_renumbered(tmp_path, monkeypatch):
    folder = tmp_path / cifar.CIFAR10.base_folder
    folder.mkdir()
    targets = np.arange(30) % 10
    batch = {"labels": targets.tolist(), "data": np.repeat(targets, 3072).reshape(30, -1).astype(np.uint8)}
    for name, _ in cifar.CIFAR10.train_list + cifar.CIFAR10.test_list:
        (folder / name).write_bytes(pickle.dumps(batch))
    names = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
    (folder / cifar.CIFAR10.meta["filename"]).write_bytes(pickle.dumps({"label_names": names}))
    monkeypatch.setattr(cifar, "check_integrity", lambda path, md5: True)  # so it downloads nothing

    changes = {
        "CIFAR_FOLDER = None": f"CIFAR_FOLDER = {str(tmp_path)!r}",
        "ImageFolder(train_folder).classes[:2]": "['truck', 'bird']",
    }
    found = run_until("16_planes_and_cars", "def datasets(", monkeypatch, changes)
    assert [(image.getpixel((0, 0))[0], target) for image, target in found["pictures"](False)] == [(2, 1), (9, 0)] * 3
    images, targets = next(iter(found["train_loader"]))
    assert images.shape == (8, 3, 32, 32) and set(targets.tolist()) == {0, 1}


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_lessons_probe_is_the_one_that_train_fits(n_classes, monkeypatch):
    written_out = run_until("18_small_data", "def fit_probe(", monkeypatch)["fit_probe"]
    targets = torch.arange(60) % n_classes
    features = 5 + 3 * torch.randn(60, 20, generator=torch.Generator().manual_seed(0)) + targets[:, None]
    head = nn.Linear(20, n_classes)
    fit_probe(head, features, targets, SingleLabel(), holdouts=[], penalty=10.0)
    torch.testing.assert_close(written_out(features, targets, 10.0)(features), head(features))
    assert not torch.allclose(written_out(features, targets, 1.0)(features), head(features), atol=0.01)
