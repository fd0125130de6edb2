"""ONNX files, run as the manual says to run them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import fastai.vision.all as fastai
import nbformat
import numpy as np
import pytest
from conftest import TINY, refusal
from pictures import drawing, save, save_deep_colour, save_with_profile
from PIL import Image

import rawtorch

MANUAL = Path(__file__).parents[1] / "nbs" / "manual" / "your_own_model.ipynb"


def converted(shapes, out, item, batch=None):
    dls = fastai.ImageDataLoaders.from_folder(shapes, valid_pct=0.2, item_tfms=item, batch_tfms=batch, bs=8)
    rawtorch.convert(fastai.vision_learner(dls, "test_resnet", pretrained=False), out)


def unusual_photos(shapes, folder):
    """Transparent, deep and profiled files."""
    photo, rng = rawtorch.open_image(shapes / "disc" / "1.jpg"), np.random.default_rng(0)
    grey, cutout = np.asarray(photo.convert("L")), photo.convert("RGBA")
    cutout.putalpha(Image.radial_gradient("L").resize(photo.size))
    paths = [
        save(cutout, folder / "cutout.png"),
        save(cutout.convert("LA"), folder / "grey cutout.png"),
        save(photo.convert("P"), folder / "palette.gif", transparency=int(photo.convert("P").getpixel((0, 0)))),
        save(drawing(rng, "ring", "white"), folder / "white.png"),
        save(Image.fromarray(grey.astype(np.uint16) * 16), folder / "12 bits.png"),
        save(Image.fromarray(grey / np.float32(3) - 20), folder / "floats.tif"),
        save_deep_colour(np.asarray(photo, np.uint16) * 4, folder / "10 bits in colour.png"),
        save_with_profile(photo, folder / "profiled.jpg"),
        save_with_profile(cutout, folder / "profiled cutout.png"),
        save(photo, folder / "broken profile.jpg", icc_profile=b"not a profile"),
    ]
    channels = [Image.fromarray(grey.astype(np.uint16) * factor) for factor in (16, 1)]
    paths.append(save(channels[0], folder / "pages.tif", save_all=True, append_images=[channels[1], photo.reduce(4)]))
    paths.append(save(photo.resize((301, 40)), folder / "long.png"))
    return list(map(str, paths))


def with_deep_files(shapes, folder):
    """The photos and two deep ones, so that a model saves a range for integers and one for floats."""
    shutil.copytree(shapes, folder)
    save(Image.fromarray(np.arange(16_000, dtype=np.uint16).reshape(100, -1)), folder / "disc" / "deep.png")
    save(Image.fromarray(np.linspace(-50, 90, 900, dtype=np.float32).reshape(30, -1)), folder / "disc" / "deep.tif")
    return folder


MODELS = {
    "default": lambda shapes, out: rawtorch.train(shapes, out, size=28, report=False),
    "heads": lambda shapes, out: rawtorch.cv(
        with_deep_files(shapes, out.parent / "photos"), out, folds=2, report=False, **TINY
    ),
    "ensemble": lambda shapes, out: rawtorch.cv(
        shapes, out, folds=2, model="test_resnet", pretrained=False, head="fastai", epochs=1, size=40, report=False
    ),
    "padded": lambda shapes, out: converted(shapes, out, fastai.Resize(64, "pad"), fastai.aug_transforms(size=48)),
    "squished": lambda shapes, out: converted(shapes, out, fastai.RandomResizedCrop((40, 56))),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_manuals_example_predicts_as_rawtorch_does_without_torch(cli, shapes, tmp_path, name):
    MODELS[name](shapes, tmp_path / "model")
    assert cli("export", tmp_path / "model", "--out", tmp_path / "model.onnx")[0] == 0
    assert b"site-packages" not in (tmp_path / "model.onnx").read_bytes()

    text = "\n".join(cell.source for cell in nbformat.read(MANUAL, as_version=4).cells)
    (example,) = re.findall(r"```python\n(import json\n.*?)```", text, flags=re.DOTALL)
    photos = [str(shapes / "disc" / f"{number}.jpg") for number in range(1, 6)] + unusual_photos(shapes, tmp_path)
    script = f"import sys; sys.modules.update(torch=None, rawtorch=None)\n{example}"
    done = subprocess.run([sys.executable, "-c", script, *photos], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for line, ours in zip(done.stdout.splitlines(), rawtorch.predict(tmp_path / "model", photos), strict=True):
        assert json.loads(line) == [ours.file, ours.label, pytest.approx(ours.confidence, abs=1e-4)]


@pytest.mark.parametrize("name", ["model.html", "model.pt"])
def test_the_name_of_another_kind_of_file_is_refused(cli, tmp_path, name):
    assert "only ONNX" in refusal(cli("export", tmp_path / "model", "--out", tmp_path / name))
    assert not any(tmp_path.iterdir())


def test_a_file_that_runs_differently_is_not_written(cli, model_folder, tmp_path, monkeypatch):
    from rawtorch.saving import onnx as exporting

    to_onnx = exporting._to_onnx
    monkeypatch.setattr(
        exporting, "_to_onnx", lambda model, *rest: to_onnx(model[:-1].eval(), *rest)
    )  # with no softmax
    assert "onnxruntime" in refusal(cli("export", model_folder, "--out", tmp_path / "model.onnx"))
    assert not any(tmp_path.iterdir())
