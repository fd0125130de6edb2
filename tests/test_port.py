"""A ported project does what its Learner does, or is not written."""

import csv
import json
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import fastai.vision.all as fastai
import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from rawtorch import InputError
from rawtorch.interop import port
from rawtorch.interop.catalogue import EXAMPLES, write_photos
from rawtorch.interop.porting.draft import make_draft
from rawtorch.interop.porting.proof import prove


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"))


def learner(photos, loaders=None, **options):
    torch.manual_seed(0)
    settings = {
        "valid_pct": 0.25,
        "seed": 0,
        "item_tfms": fastai.Resize(40),
        "bs": 6,
        "num_workers": 0,
        "device": "cpu",
    }
    dls = fastai.ImageDataLoaders.from_folder(photos, **settings | (loaders or {}))
    return fastai.vision_learner(dls, "test_resnet", pretrained=False, **options)


def fine_tune(learn):
    learn.fine_tune(2)


def rows_of(path):
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return list(csv.DictReader(file))


def assert_passes_ruff(*folders):
    rules = ["--isolated", "--no-cache", "--line-length", "120", "--select", "E,F,W,I,B,UP,SIM,C4,PTH"]
    done = subprocess.run([sys.executable, "-m", "ruff", "check", *rules, *folders], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


SOME_EXAMPLES = ["presizing", "pad", "several labels", "regression", "ViT", "float16", "momentum", "flat cosine"]
SOME_EXAMPLES += ["mixup", "frozen statistics", "early stopping", "plateau", "all at once"]


@pytest.mark.parametrize("name", SOME_EXAMPLES)
def test_a_learner_of_the_catalogue_is_ported(photos, tmp_path, name):
    torch.manual_seed(0)
    project = port(EXAMPLES[name].build(photos), tmp_path, EXAMPLES[name].train)
    assert project.proof.n_steps >= 4 and project.proof.difference < 1e-10
    assert_passes_ruff(tmp_path)


def gradually(learn):
    learn.freeze_to(-2)
    learn.fit_one_cycle(1, slice(1e-4, 1e-2), div_final=10)
    learn.fit(1, 1e-3, wd=0.3)  # goes on with Adam's averages, and the momentum that the cycle left
    learn.validate()
    learn.show_results(max_n=1)
    learn.freeze()
    learn.fit_flat_cos(1, pct_start=0.2)


def three_groups(model):
    body = list(model[0].parameters())
    return [body[:8], body[8:], list(model[1].parameters())]


def unusual(**options):
    return {"loaders": options}


OTHERS = {
    "gradual unfreezing": (lambda: {"splitter": three_groups, "wd_bn_bias": True}, gradually),
    "Adam's settings": (
        lambda: {"opt_func": partial(fastai.Adam, sqr_mom=0.9, eps=1e-3), "moms": (0.8, 0.6, 0.7)},
        fine_tune,
    ),
    "plain SGD": (lambda: {"opt_func": fastai.SGD}, lambda learn: learn.fine_tune(1, freeze_epochs=0)),
    "focal loss": (lambda: {"loss_func": fastai.FocalLossFlat(gamma=1.5)}, fine_tune),
    "a function for a loss": (lambda: {"loss_func": nn.functional.cross_entropy, "drop_path_rate": 0.2}, fine_tune),
    "no validation": (lambda: unusual(valid_pct=0.01, shuffle=False), fine_tune),
    "oblongs": (lambda: unusual(item_tfms=fastai.Resize((40, 56), resamples=(3, 0)), val_bs=2), fine_tune),
    "the best accuracy": (
        lambda: {"metrics": [fastai.accuracy, fastai.F1Score(average="macro"), fastai.RocAuc()]},
        lambda learn: learn.fine_tune(3, cbs=[fastai.SaveModelCallback("accuracy"), fastai.CutMix(0.7)]),
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_what_else_people_write_is_ported(photos, tmp_path, name):
    options, fit = OTHERS[name]
    assert port(learner(photos, **options()), tmp_path, fit).proof.difference < 1e-10
    assert_passes_ruff(tmp_path)


def test_only_the_parts_that_are_needed_are_written(photos, tmp_path):
    port(learner(photos), tmp_path, lambda learn: learn.fine_tune(7))
    program = (tmp_path / "train.py").read_text()
    assert "EPOCHS = [1, 7]" in program and '{"train": 6, "valid": 6}' in program and "def train_one_epoch(" in program
    assert not any(name in program for name in ("AugTransforms", "mixup", "GradScaler", "FocalLoss", "rawtorch"))
    assert len([line for line in program.splitlines() if line]) < 350
    required = [line.split("==")[0] for line in (tmp_path / "requirements.txt").read_text().split()]
    assert required == ["pillow", "safetensors", "timm", "torch", "torchvision", "tqdm"]


ODD_NAMES = ['it\'s "{x}", \\n', "two\nlines  # é猫", "'''); raise SystemExit #"]


def test_the_project_runs_by_itself_whatever_its_names_hold(photos, tmp_path):
    data = tmp_path / 'my "photos", {all}'
    for name, odd_name in zip(("Cross", "disc", "triangle"), ODD_NAMES, strict=True):
        shutil.copytree(photos / name, data / odd_name)
    learn, out = learner(data, metrics=fastai.error_rate), tmp_path / "out"
    port(learn, out, fine_tune)
    assert json.loads((out / "classes.json").read_text()) == sorted(ODD_NAMES)
    rows = rows_of(out / "items.csv")
    for split, loader in (("train", learn.dls.train), ("valid", learn.dls.valid)):
        expected = [(str(path), path.parent.name) for path in loader.items]
        assert [(row["file"], row["label"]) for row in rows if row["split"] == split] == expected

    photo = rows[0]["file"]
    script = """
import contextlib, runpy, sys
sys.modules.update(fastai=None, fastcore=None, rawtorch=None)
out, photo = sys.argv[1:]
sys.path.insert(0, out)
runs = [("predict", [photo], "before"), ("train", [], "log"), ("predict", ["gone.jpg", photo], "after")]
for program, arguments, log in runs:
    sys.argv = [program, *arguments]
    with open(log, "w") as file, contextlib.redirect_stdout(file):
        try:
            runpy.run_path(f"{out}/{program}.py", run_name="__main__")
        except SystemExit as exit:
            print("status", exit.code, file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script, out, photo], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.index("status 0") < done.stderr.index("Cannot read gone.jpg") < done.stderr.index("status 1")
    log = (tmp_path / "log").read_text().splitlines()
    assert len(log) == 3 and all("valid_loss" in line and "error_rate" in line for line in log)

    for printed, weights in (("before", "learner"), ("after", "trained")):
        saved = load_file(out / f"{weights}.safetensors")
        names = runpy.run_path(out / "train.py")["make_model"]().state_dict()
        learn.model.load_state_dict(dict(zip(learn.model.state_dict(), map(saved.get, names), strict=True)))
        with learn.no_bar():
            label, _, probabilities = learn.predict(photo)
        (row,) = rows_of(tmp_path / printed)
        assert (row["file"], row["label"]) == (photo, label)
        assert float(row["confidence"]) == pytest.approx(probabilities.max().item(), abs=1e-5)
    assert rows_of(tmp_path / "before") != rows_of(tmp_path / "after")


def test_several_labels_may_have_spaces_in_their_names(photos, tmp_path):
    block = fastai.DataBlock(
        (fastai.ImageBlock, fastai.MultiCategoryBlock),
        get_items=fastai.get_image_files,
        get_y=lambda path: [f"a {path.parent.name}", "a"],
        item_tfms=fastai.Resize(40),
    )
    loss_func = fastai.BCEWithLogitsLossFlat(thresh=0.3, pos_weight=torch.tensor([0.1, 1, 2, 3]))
    dls = block.dataloaders(photos, bs=6, num_workers=0, device="cpu")
    port(fastai.vision_learner(dls, "test_resnet", pretrained=False, loss_func=loss_func), tmp_path, fine_tune)
    assert ["a", "a disc"] in [json.loads(row["label"]) for row in rows_of(tmp_path / "items.csv")]


def test_the_learner_and_its_files_stay_as_they_were(photos, tmp_path):
    learn = learner(photos, path=tmp_path, metrics=lambda logits, targets: logits.mean())
    stage = learn.save("stage1")
    saved, weights, state = (
        stage.read_bytes(),
        [t.clone() for t in learn.model.state_dict().values()],
        torch.get_rng_state(),
    )

    def fit(learn):
        learn.fine_tune(1, cbs=[fastai.SaveModelCallback(fname="stage1"), fastai.CSVLogger()])
        learn.save("stage1")
        learn.export()

    project = port(learn, tmp_path / "out", fit)
    assert stage.read_bytes() == saved and sorted(path.name for path in tmp_path.iterdir()) == ["models", "out"]
    assert all(map(torch.equal, weights, learn.model.state_dict().values())) and torch.equal(
        state, torch.get_rng_state()
    )
    for text in (repr(project), (tmp_path / "out/README.md").read_text()):
        assert "CSVLogger is left out" in text and "metric <lambda> has no twin" in text


def test_an_earlier_port_is_replaced_only_when_asked(photos, tmp_path):
    learn = learner(photos)
    (tmp_path / "train.py").write_text("mine")
    with pytest.raises(InputError, match="not a port"):
        port(learn, tmp_path, fine_tune, overwrite=True)
    for name in ("learner.safetensors", "trained.safetensors", "notes.txt"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="overwrite=True"):
        port(learn, tmp_path, fine_tune)
    port(learn, tmp_path, fine_tune, overwrite=True)
    assert (tmp_path / "notes.txt").read_text() == "mine" and not (tmp_path / "trained.safetensors").exists()


class Invert(fastai.Transform):
    order, split_idx = 20, 0

    def encodes(self, image: fastai.TensorImage):
        return image.max() - image


class Halve(nn.Module):
    def forward(self, features):
        return features / 2


class Sharpen(fastai.Callback):
    def after_pred(self):
        self.learn.pred = 3 * self.pred


def hinge(logits, targets):
    return nn.functional.multi_margin_loss(logits, targets)


def test_all_that_has_no_twin_is_named_at_once(photos, tmp_path):
    loaders = {"item_tfms": [fastai.Resize(40), fastai.FlipItem()], "batch_tfms": Invert()}
    head = nn.Sequential(fastai.create_head(96, 3), Halve())
    with pytest.raises(InputError) as refusal:
        port(learner(photos, loaders, custom_head=head, loss_func=hinge, cbs=Sharpen()), tmp_path / "out", fine_tune)
    for words in ("item transform FlipItem", "batch transform Invert", "layer Halve", "loss hinge", "callback Sharpen"):
        assert words in str(refusal.value)
    assert not any(tmp_path.iterdir())


def with_hook(learn):
    learn.model[0].register_forward_hook(lambda body, inputs, features: features / 2 if body.training else features)
    learn.fit(1)


def larger_later(learn):
    learn.fit(1)
    learn.dls = fastai.DataLoaders(*(loader.new(bs=2) for loader in learn.dls.loaders))
    learn.fit(1)


def going_back(learn):
    learn.save("start")
    learn.fit(1)
    learn.load("start")
    learn.fit(1)


REFUSED = {
    "RandomErasing": (lambda: unusual(batch_tfms=fastai.RandomErasing()), fine_tune),
    "loader PartialDL": (lambda: unusual(dl_type=fastai.PartialDL), fine_tune),
    "own shuffle_fn": (lambda: unusual(shuffle_fn=lambda indices: indices[::-1]), fine_tune),
    "optimizer ranger": (lambda: {"opt_func": fastai.ranger}, fine_tune),
    "decouple_wd=False": (lambda: {"opt_func": partial(fastai.Adam, decouple_wd=False)}, fine_tune),
    "reduction='sum'": (lambda: {"loss_func": fastai.CrossEntropyLossFlat(reduction="sum")}, fine_tune),
    "fit_sgdr": (dict, lambda learn: learn.fit_sgdr(1, 1)),
    "on train_loss": (lambda: {"cbs": fastai.EarlyStoppingCallback("train_loss")}, fine_tune),
    "changes the Learner's dls": (dict, larger_later),
    "hook on a TimmBody": (dict, with_hook),
    "learn.load": (dict, going_back),
    "never trains": (dict, lambda learn: None),
    "must be a function": (dict, 3),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_carried_over_is_refused_by_name(photos, tmp_path, words):
    options, fit = REFUSED[words]
    with pytest.raises(InputError, match=words):
        port(learner(photos, **options()), tmp_path / "out", fit)
    assert not any(tmp_path.iterdir())


def test_a_learner_with_no_photos_gets_a_sentence(photos, tmp_path):
    learn = learner(photos)
    learn.dls = learn.dls.new_empty()
    with pytest.raises(InputError, match="no photos"):
        port(learn, tmp_path, fine_tune)
    with pytest.raises(InputError, match="rawtorch.convert"):
        port("export.pkl", tmp_path, fine_tune)


@pytest.fixture(scope="module")
def drafted(photos):
    learn = learner(photos, {"batch_tfms": fastai.aug_transforms()}, metrics=fastai.error_rate)
    return learn, make_draft(learn, fine_tune)


MISTAKES = {
    "images of step 1": ("train_py", "random=training, seed", "random=False, seed"),
    "outputs of step 1": ("train_py", "nn.Dropout(0.25)", "nn.Dropout(0.2)"),
    "weights before step 1": ("train_py", "    freeze(model)", "    freeze(model, train_norms=False)"),
    "weights before step 4": ("train_py", "warmup=0.3, div=5.0", "warmup=0.3"),
    "validation loss": ("train_py", "total_loss / len(targets)}", "total_loss}"),
    "metric error_rate": ("train_py", "1 - accuracy(", "accuracy("),
    "prediction for": ("predict_py", ".softmax(dim=0)", ".sigmoid()"),
}


@pytest.mark.parametrize("where", MISTAKES)
def test_the_proof_finds_a_mistake_in_the_written_code(drafted, where):
    (learn, draft), (file, right, wrong) = drafted, MISTAKES[where]
    assert right in getattr(draft, file)
    with pytest.raises(InputError, match=where):
        prove(learn, fine_tune, replace(draft, **{file: getattr(draft, file).replace(right, wrong)}))
