"""What a model folder holds, and what happens when it is not whole."""

import json
import pickle
import shutil
from dataclasses import asdict, fields
from pathlib import Path

import pytest
import torch
from conftest import refusal
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

import rawtorch
from rawtorch import InputError, Preprocessing, Recipe
from rawtorch.reading.preprocessing import Resizing
from rawtorch.saving.folder import read_config, read_weights, write_folder

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_folder_of_format_version_1_opens_and_predicts_as_it_did():
    """Never write these files again: they stand for the folders that users have."""
    classifier = rawtorch.load(FIXTURES / "model-v1")
    expected = json.loads((FIXTURES / "model-v1.json").read_text())
    (prediction,) = classifier.predict(Image.effect_mandelbrot((90, 60), (-2, -1, 1, 1), 50))
    assert prediction.probabilities == pytest.approx(expected, abs=1e-4)
    assert classifier.recipe.size == 32 and classifier.results["n_train"] == len(classifier.seen["train"])


def test_a_folder_of_format_version_1_still_knows_its_training_photos(shapes):
    results = rawtorch.evaluate(FIXTURES / "model-v1", shapes)
    assert results["n_trained_on"] == rawtorch.load(FIXTURES / "model-v1").results["n_train"]


def edit_config(**changes):
    def edit(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))

    return edit


def flip_a_weight(folder):
    content = bytearray((folder / "model.safetensors").read_bytes())
    content[-100] ^= 1
    (folder / "model.safetensors").write_bytes(content)


@pytest.mark.parametrize(
    "damage, words",
    [
        (edit_config(format_version=99), "newer"),
        (edit_config(classes=["one"]), "damaged"),
        (edit_config(architecture={"kind": "timm", "name": "hf-hub:a/b", "head": "linear", "size": 32}), "hf-hub"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "model.safetensors"),
        (lambda folder: (folder / "model.safetensors").write_bytes(pickle.dumps(print)), "damaged"),
        (flip_a_weight, "damaged"),
    ],
)
def test_a_newer_or_damaged_folder_is_refused(cli, model_folder, shapes, tmp_path, damage, words):
    folder = shutil.copytree(model_folder, tmp_path / "m")
    damage(folder)
    assert words in refusal(cli("predict", folder, shapes / "disc")).replace(str(folder), "")


def test_no_other_command_opens_a_pickle(cli, shapes, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    export = tmp_path / "export.pkl"
    export.write_bytes(pickle.dumps(Trap()))
    for command in (["predict", export, shapes], ["evaluate", export, shapes]):
        assert "convert" in refusal(cli(*command))
    refusal(cli("train", shapes, "--model", export, "--out", tmp_path / "model"))
    assert not (tmp_path / "ran").exists()


def test_a_folder_holds_no_path(model_folder, shapes):
    for path in model_folder.iterdir():
        assert not any(words in path.read_bytes() for words in (bytes(shapes.parent), b".jpg", bytes(Path.home())))


def choice_values(entry):
    kind, among, within = entry.type, entry.metadata["among"], entry.metadata["within"]
    if among:
        return st.sampled_from(among)
    if within:
        low, high = within[0], min(within[1], 10**6)
        return st.integers(low, high) if kind in (int, int | None) else st.floats(low, high)
    return st.text(min_size=1) if kind is str else st.booleans()


@given(st.fixed_dictionaries({}, optional={entry.name: choice_values(entry) for entry in fields(Recipe)}))
def test_a_recipe_comes_back_from_json(choices):
    try:
        recipe = Recipe(**choices)
    except InputError:
        assume(False)
    assert Recipe(**json.loads(json.dumps(asdict(recipe)))) == recipe


SIDES, LEVELS = st.integers(8, 999), st.tuples(*[st.floats(0.01, 1)] * 3)
STEPS = st.lists(st.builds(Resizing, st.sampled_from(["crop", "squish", "centre"]), SIDES, SIDES), min_size=1)


@given(st.builds(Preprocessing, STEPS.map(tuple), LEVELS, LEVELS, st.none() | SIDES))
def test_preprocessing_comes_back_from_json(preprocessing):
    assert Preprocessing.from_dict(json.loads(json.dumps(asdict(preprocessing)))) == preprocessing


def test_weights_that_share_memory_are_saved_whole_and_as_readable_as_the_configuration(tmp_path):
    numbers = torch.arange(6.0)
    weights = {"first": numbers, "tied": numbers, "part": numbers[2:4], "alone": torch.arange(6.0)[3:]}
    write_folder(tmp_path / "model", weights, {}, {})
    loaded, _ = read_weights(tmp_path / "model", read_config(tmp_path / "model"))
    assert loaded.keys() == weights.keys() and all(torch.equal(loaded[name], weights[name]) for name in weights)
    assert len({path.stat().st_mode for path in (tmp_path / "model").iterdir()}) == 1
