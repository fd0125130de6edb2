"""int8 serves only a probe's training photos. A processor that has bfloat16 is said here to lack it."""

import csv
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from pictures import frame, landscape, save
from torch import nn

import rawtorch
from rawtorch.fast import features, int8, precision
from rawtorch.fast.int8 import InInt8, cpu_has_int8, gains_from_int8
from rawtorch.reading.photos import read_photos
from rawtorch.reading.splits import make_split
from rawtorch.recipe import Reading, make_recipe
from rawtorch.workflows.runs import plan_run

pytestmark = pytest.mark.skipif(not cpu_has_int8(), reason="int8 is only for x86 processors")
SIZE = 112  # a quarter of the default's tokens


@pytest.fixture(autouse=True)
def without_bfloat16(monkeypatch):
    for module in (int8, precision):
        monkeypatch.setattr(module, "cpu_has_bfloat16", lambda: False)


def test_only_a_cpu_without_bfloat16_gains(monkeypatch):
    assert gains_from_int8(torch.device("cpu")) and not gains_from_int8(torch.device("mps"))
    with monkeypatch.context() as arm:
        arm.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
        assert not gains_from_int8(torch.device("cpu"))
    monkeypatch.setattr(int8, "cpu_has_bfloat16", lambda: True)
    assert not gains_from_int8(torch.device("cpu"))


@pytest.mark.parametrize("shape", [(1, 1, 64), (3, 50, 64), (2, 5, 7, 64)])
def test_a_layer_is_close_and_a_photo_does_not_depend_on_its_batch(shape):
    layer, tokens = nn.Linear(64, 40), torch.randn(shape) + 1
    outputs, exact = InInt8(layer)(tokens), layer(tokens)
    assert 0 < (outputs - exact).norm() < 0.02 * exact.norm()
    assert torch.equal(InInt8(layer)(torch.cat([tokens, 1000 * tokens]))[: len(tokens)], outputs)


def test_a_flat_token_and_a_row_of_zeros_are_no_trouble():
    layer = nn.Linear(64, 4)
    layer.weight.data[0], layer.weight.data[1:] = 0, 0.5
    tokens = torch.tensor([0.0, -3.0, 2.0])[None, :, None].repeat(1, 1, 64)
    torch.testing.assert_close(InInt8(layer)(tokens), layer(tokens))


def test_the_largest_products_do_not_overflow_with_avx2_alone():
    program = """
import torch
from rawtorch.fast.int8 import InInt8
layer, tokens = torch.nn.Linear(64, 64), torch.ones(1, 64, 64)
layer.weight.data[:], tokens[..., 0] = 1, 0
torch.testing.assert_close(InInt8(layer)(tokens), layer(tokens))
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True)


@pytest.fixture(scope="module")
def folder(sample, place, tmp_path_factory):
    """Two classes that have nothing in common."""
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for number, photo in enumerate(sorted(sample.iterdir())[::6]):
        place(photo.stem, folder / f"shape_{number}.jpg")
        save(landscape(rng), folder / f"landscape_{number}.jpg")
    return folder


def test_int8_is_for_the_training_photos_and_every_label_is_that_of_predict(folder, tmp_path, monkeypatch):
    computed, compute = {torch.int8: set(), None: set()}, features._computed

    def noting(body, photos, preprocessing, dtype):
        computed[dtype].update(photo.path.name for photo in photos)
        return compute(body, photos, preprocessing, dtype)

    monkeypatch.setattr(features, "_computed", noting)
    trained = rawtorch.train(folder, tmp_path / "model", size=SIZE, valid_share=0.2, device="cpu", report=False)
    rows = list(csv.DictReader((tmp_path / "model.photos.csv").read_text("utf-8-sig").splitlines()))
    scored = {row["file"] for row in rows if row["scored"] == "True"}
    assert computed[torch.int8] == {row["file"] for row in rows} - scored
    assert scored <= computed[None] and len(computed[None]) < len(rows) / 2

    predictions = trained.predict([folder / row["file"] for row in rows])
    assert [row["predicted"] for row in rows] == [one.label for one in predictions]
    assert not any(one.unfamiliar for one in predictions) and trained.results["accuracy"] > 0.9


def is_in_int8(photos, task=None, **choices):
    split = make_split(photos, valid_share=None, seed=0)
    return plan_run(make_recipe(size=SIZE, **choices), Reading(task=task), split, "cpu").probes_in_int8


def test_only_the_default_probe_on_many_photos_gets_it(folder):
    photos = read_photos(folder).photos
    assert is_in_int8(photos)
    for choices in ({"precision": "fp32"}, {"epochs": 1}, {"preset": "fast"}):
        assert not is_in_int8(photos, **choices)
    assert not is_in_int8(photos[::3])
    assert not is_in_int8([replace(photo, label=str(n)) for n, photo in enumerate(photos)], task="regression")


@pytest.mark.parametrize("n_cameras", [1, 20])
def test_photos_from_fixed_cameras_keep_to_float32(tmp_path, n_cameras):
    rng = np.random.default_rng(0)
    grounds = [landscape(rng) for _ in range(n_cameras)]
    for number in range(40):
        for kind, spot in (("sound", 0), ("flawed", 3)):
            save(frame(grounds[number % n_cameras], rng, spot), tmp_path / f"{kind}_{number}.jpg")
    assert not is_in_int8(read_photos(tmp_path, Reading(copies="exact")).photos)
