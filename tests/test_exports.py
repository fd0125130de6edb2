"""An export is read as data, whichever fastai 2 wrote it."""

import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from conftest import refusal
from PIL import Image

import rawtorch
from rawtorch import InputError
from rawtorch.interop.exports import read_export

EXPORTS = Path(__file__).parent / "fixtures/exports"
PREDICTIONS = json.loads((EXPORTS / "predictions.json").read_text())


def stripes(width, height):
    down, across, colour = np.indices((height, width, 3))
    levels = across * (colour + 1) + down * (3 - colour) + across * down // 64
    return Image.fromarray((levels % 256).astype(np.uint8))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_an_old_export_predicts_as_its_own_release_did(tmp_path, name):
    rawtorch.convert(EXPORTS / f"{name}.pkl", tmp_path / "model")
    classifier, pictures = rawtorch.load(tmp_path / "model"), [stripes(203, 131), stripes(31, 43), stripes(41, 33)]
    assert (classifier.probabilities(pictures) - torch.tensor(PREDICTIONS[name]["outputs"])).abs().max() < 1e-4
    if PREDICTIONS[name]["labels"]:
        assert [prediction.label for prediction in classifier.predict(pictures)] == PREDICTIONS[name]["labels"]


def test_an_export_converts_and_trains_on_with_no_fastai(shapes, tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['fastai', 'fastcore', 'fasttransform', 'plum']))\n"
        "from rawtorch.cli import main\n"
        "assert main(['convert', sys.argv[1], '--out', 'model']) == 0\n"
        "assert main(['train', sys.argv[2], '--model', 'model', '--epochs', '1', '--out', 'more']) == 0"
    )
    command = [sys.executable, "-c", script, EXPORTS / "2.7.10-convnext.pkl", shapes]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    before, after = rawtorch.load(tmp_path / "model"), rawtorch.load(tmp_path / "more")
    assert after.preprocessing == before.preprocessing and "disc" in after.classes
    assert not torch.equal(next(before.model.parameters()), next(after.model.parameters()))


class Calls:
    """When it is unpickled, it asks for a call."""

    def __init__(self, function, *arguments):
        self.request = function, arguments

    def __reduce__(self):
        return self.request


def write_pickle(path, content):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/data.pkl", content)
    return path


def test_nothing_that_a_file_names_is_called(cli, tmp_path):
    mark = tmp_path / "mark"
    requests = [
        Calls(os.mkdir, str(mark)),
        Calls(exec, f"open({str(mark)!r}, 'w').close()"),
        Calls(mark.touch),
        Calls(torch.storage._load_from_bytes, pickle.dumps(Calls(os.mkdir, str(mark)))),
        Calls(torch._tensor._rebuild_from_type_v2, os.mkdir, torch.Tensor, (str(mark),), {}),
    ]
    torch.save(SimpleNamespace(dls=requests, model=None), tmp_path / "export.pkl")
    assert len(read_export(tmp_path / "export.pkl").dls) == len(requests)
    assert "not laid out" in refusal(cli("convert", tmp_path / "export.pkl", "--out", tmp_path / "model"))
    assert [path.name for path in tmp_path.iterdir()] == ["export.pkl"]


def test_nothing_that_a_file_names_is_imported(tmp_path, monkeypatch):
    (tmp_path / "my_labels.py").write_text("def is_cat(name): ...")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="no Learner"):
        read_export(write_pickle(tmp_path / "export.pkl", b"cmy_labels\nis_cat\n)R."))
    assert "my_labels" not in sys.modules


def test_a_tensor_cannot_reach_past_its_bytes(tmp_path):
    storage = torch.zeros(4)._typed_storage()
    too_long = Calls(torch._utils._rebuild_tensor_v2, storage, 0, (400,), (1,), False, {})
    torch.save(SimpleNamespace(dls=None, model=too_long), tmp_path / "export.pkl")
    with pytest.raises(InputError, match="requiring a storage size"):
        read_export(tmp_path / "export.pkl")


OTHER_FILES = {
    "not learn.save": lambda path: torch.save({"model": {}, "opt": {}}, path),
    "BadZipFile": lambda path: path.write_bytes((EXPORTS / "2.0.0-pets.pkl").read_bytes()[:50_000]),
    "whole file": lambda path: path.touch(),
    "cannot be opened": lambda path: write_pickle(path, b"\x80\x02}q"),
    "no file": lambda path: None,
}


@pytest.mark.parametrize("words", OTHER_FILES)
def test_other_files_are_refused(cli, tmp_path, words):
    OTHER_FILES[words](tmp_path / "model.pth")
    assert words in refusal(cli("convert", tmp_path / "model.pth", "--out", tmp_path / "model"))
