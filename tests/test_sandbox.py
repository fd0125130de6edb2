"""A user's `fit` function is run on a copy, and neither their Learner nor their files may change."""

import shutil
from copy import deepcopy
from pathlib import Path

import fastai.vision.all as fastai
import pytest
import safetensors.torch
import torch
from torch import nn

from rawtorch.errors import InputError
from rawtorch.interop import opt_func
from rawtorch.interop.diagnosis.rehearsal import rehearse
from rawtorch.interop.diagnosis.sandbox import sandbox


def make_learner(**options):
    points = [(torch.randn(4), number % 2) for number in range(32)]
    dls = fastai.DataLoaders.from_dsets(points, points, bs=8, num_workers=0, device="cpu")
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 2))
    splitter = lambda model: [fastai.params(layer) for layer in model]  # noqa: E731
    return fastai.Learner(dls, model, fastai.CrossEntropyLossFlat(), splitter=splitter, **options)


@pytest.fixture
def learn(tmp_path, monkeypatch):
    """A trained Learner in a project folder, with the files that its training left."""
    monkeypatch.chdir(tmp_path)
    learn = make_learner(metrics=fastai.accuracy, cbs=fastai.CSVLogger())
    with learn.no_bar():
        learn.fit(1, cbs=fastai.SaveModelCallback())
    learn.save("stage1")
    Path("export.pkl").write_text("an export")
    return learn


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def really_train(learn, fit):
    with sandbox(learn) as twin:
        fit(twin)


KEPT_APART = {
    "save": lambda learn: learn.save("stage1"),
    "absolute save": lambda learn: learn.save(Path("models/stage1").absolute()),
    "save upwards": lambda learn: learn.save("../models/stage1"),
    "export": lambda learn: learn.export(Path("export.pkl").absolute()),
    "best model": lambda learn: (learn.fit(2, cbs=fastai.SaveModelCallback(fname="best")), learn.load("best")),
    "save and load": lambda learn: learn.load(learn.save("stage2").stem),
    "rate finder": lambda learn: learn.lr_find(num_it=8, show_plot=False, suggest_funcs=None),
    "own path": lambda learn: torch.save(learn.model.state_dict(), learn.path / "weights.pth"),
}


@pytest.mark.parametrize("run", [rehearse, really_train])
@pytest.mark.parametrize("ending", KEPT_APART)
def test_what_the_copy_saves_is_kept_apart(learn, run, ending):
    before, weights, callbacks = files(), deepcopy(learn.model.state_dict()), list(learn.cbs)
    run(learn, lambda learn: (learn.fine_tune(1), KEPT_APART[ending](learn)))
    assert files() == before
    assert all(map(torch.equal, weights.values(), learn.model.state_dict().values()))
    assert list(learn.cbs) == callbacks and all(callback.learn is learn for callback in callbacks)


REFUSED = {
    "torch.save": lambda learn: torch.save(learn.model.state_dict(), "models/stage1.pth"),
    "safetensors": lambda learn: safetensors.torch.save_file(learn.model.state_dict(), "models/stage1.pth"),
    "text": lambda learn: Path("history.csv").write_text(""),
    "new folder": lambda learn: Path("runs").mkdir(),
    "delete": lambda learn: Path("export.pkl").unlink(),
    "delete folder": lambda learn: shutil.rmtree("models"),
    "move": lambda learn: shutil.move(learn.save("new"), "models/stage1.pth"),
    "another path": lambda learn: (setattr(learn, "path", Path()), learn.save("stage1")),
}


@pytest.mark.parametrize("ending", REFUSED)
def test_any_other_write_is_refused_before_it_happens(learn, ending):
    before = files()
    with pytest.raises(InputError, match="`fit` writes to"):
        rehearse(learn, lambda learn: (learn.fit(1), REFUSED[ending](learn)))
    assert files() == before
    torch.save({}, "afterwards.pth")


def test_a_function_that_uses_the_original_is_stopped(learn):
    before = files()
    with pytest.raises(InputError, match="the Learner that it is given"):
        rehearse(learn, lambda _: learn.fit(1))
    with pytest.raises(InputError, match="stage1.pth"):
        rehearse(learn, lambda twin: (twin.fit(1), learn.save("stage1")))
    assert files() == before


def test_the_copy_loads_the_users_own_weights(learn):
    saved = learn.model[0].weight.detach().clone()
    nn.init.zeros_(learn.model[0].weight)
    rehearsal = rehearse(learn, lambda learn: learn.load("stage1").fit(1))
    assert torch.equal(rehearsal.learn.model[0].weight, saved) and rehearsal.fits[0].loaded == ["stage1"]


@pytest.mark.parametrize("optimizer", [fastai.Adam, opt_func])
def test_a_rehearsal_has_the_rates_of_real_training(optimizer):
    def fit(learn):
        learn.fine_tune(2, cbs=fastai.GradientClip(0.1))
        learn.fit_flat_cos(1, 3e-3, wd=0.1)
        learn.fit(1, 1e-4, cbs=fastai.MixUp)

    learn, real = make_learner(opt_func=optimizer), []
    fits = rehearse(learn, fit).fits
    note = fastai.Callback(after_step=lambda c: real.append([{"lr": h["lr"], "mom": h["mom"]} for h in c.opt.hypers]))
    with learn.no_bar(), learn.no_logging():
        fit(learn.add_cb(note))
    assert [step for fit in fits for step in fit.plan] == real
    assert [fit.method for fit in fits] == ["fit_one_cycle", "fit_one_cycle", "fit_flat_cos", "fit"]
    assert [str(fit.callbacks) for fit in fits] == ["[GradientClip]", "[GradientClip]", "[]", "[MixUp]"]
    assert [fit.new_optimizer for fit in fits] == [True, True, False, False]
    assert [fit.trainable[0] for fit in fits] == [False, True, True, True]
    assert [fit.hypers[-1]["lr"] for fit in fits] == [2e-3, 1e-3, 3e-3, 1e-4]
    assert fits[1].arguments["pct_start"] == 0.3 and fits[2].hypers[0]["wd"] == 0.1
