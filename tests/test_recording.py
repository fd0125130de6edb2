"""A recording sees what a run really does, and leaves nothing changed behind it."""

import pickle
import sys
from functools import partial
from types import ModuleType

import fastai.vision.all as fastai
import pytest
import timm.optim
import torch
from torch import nn

from rawtorch.data.loaders import seeded
from rawtorch.interop import compare, plain_dataloaders, record
from rawtorch.interop.running import run_script

KINDS = ("batches", "logits", "gradients", "settings", "weights", "buffers")
SCRIPT = """
import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Flatten(), nn.Dropout(0.2), nn.Linear(12, 2))
images, targets = torch.rand(4, 3, 2, 2), torch.tensor([0, 1, 1, 0])
groups = [{"params": [model[2].weight]}, {"params": [model[2].bias], "weight_decay": 0}]
optimizer = torch.optim.AdamW(groups, lr=0.1, betas=(0.9, 0.99), eps=1e-5)
for epoch in range(3):
    nn.functional.cross_entropy(model.train()(images), targets, torch.tensor([1.0, 3.0])).backward()
    optimizer.step()
    optimizer.zero_grad()
    with torch.no_grad():
        for image in images.split(1):
            model.eval()(image)
"""


def make_learner(kind=fastai.Learner, **options):
    with seeded(0):
        model = nn.Sequential(nn.Flatten(), nn.Dropout(0.2), nn.Linear(12, 2))
        batches = [(torch.rand(4, 3, 2, 2), torch.tensor([0, 1, 1, 0]))]
    loss_func = fastai.CrossEntropyLossFlat(weight=torch.tensor([1.0, 3.0]))
    learn = kind(plain_dataloaders(batches, batches, "cpu"), model, loss_func, **options)
    learn.logger = fastai.noop
    return learn.remove_cb(fastai.ProgressCallback)


def recorded(learn, n_epochs=3, **options):
    with record(learn, dtype=torch.float64, **options) as recording:
        learn.fit(n_epochs, 0.1)
    return recording


@pytest.fixture
def script(tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)
    with record(dtype=torch.float64) as recording:
        run_script(tmp_path / "train.py", [], tmp_path)
    return recording


def test_a_file_as_it_is_agrees_with_its_learner_in_float64(script):
    comparison = compare(recorded(make_learner()), pickle.loads(pickle.dumps(script)), 1e-14, KINDS)
    assert comparison.same and comparison.n_steps == 3, comparison


class Clipping(fastai.Learner):
    def _step(self):
        nn.utils.clip_grad_norm_(self.model.parameters(), 0.01)
        super()._step()


def with_gradient_hook():
    learn = make_learner()
    learn.model[2].weight.register_hook(lambda gradient: gradient.clamp(min=0))
    return learn


def with_live_decay():
    learn = make_learner()
    learn.create_opt()
    learn.opt.set_hypers(wd=0.3)
    return learn


@pytest.mark.parametrize(
    "make, kind",
    [(partial(make_learner, Clipping), "weights"), (with_gradient_hook, "weights"), (with_live_decay, "settings")],
)
def test_what_only_the_live_learner_does_is_seen(script, make, kind):
    comparison = compare(recorded(make()), script, 1e-10, KINDS)
    assert (comparison.first_step, comparison.first_kind) == (1, kind)


def test_an_optimizer_that_has_trained_goes_on_in_float64():
    learn = make_learner()
    learn.fit(1)
    recorded(learn)
    assert learn.opt.state[learn.model[2].weight]["grad_avg"].dtype == torch.float64


def test_the_weights_are_those_that_lookahead_leaves():
    learn = make_learner(opt_func=partial(fastai.ranger, k=2))
    recording = recorded(learn, n_epochs=2)
    assert torch.equal(recording.steps[-1].update.weights, recording.weights)


@pytest.mark.parametrize("kind", [torch.optim.Adafactor, torch.optim.RMSprop, timm.optim.Adan, timm.optim.MADGRAD])
def test_any_optimizer_can_be_recorded(kind):
    model, loss_func = nn.Linear(2, 2), nn.MSELoss()
    optimizer = kind(model.parameters(), lr=0.5)
    with record(model, loss_func) as recording:
        for _ in range(2):
            loss_func(model(torch.ones(1, 2)), torch.ones(1, 2)).backward()
            optimizer.step()
    assert [step.settings[0].lr for step in recording.steps] == [0.5, 0.5]


def test_following_hides_no_difference():
    leader = recorded(make_learner())
    follower = recorded(make_learner(wd_bn_bias=True), follow=leader)  # only the two biases differ
    comparison = compare(leader, follower)
    assert comparison.first_kind == "weights" and comparison.differences["logits"] == 0


def test_a_script_gets_its_own_neighbour_and_ours_comes_back(tmp_path, monkeypatch):
    ours = ModuleType("parts")
    monkeypatch.setitem(sys.modules, "parts", ours)
    (tmp_path / "parts.py").write_text("WORD = 'beside the script'")
    (tmp_path / "train.py").write_text("import parts\nprint(parts.WORD)")
    assert run_script(tmp_path / "train.py", [], tmp_path) == "beside the script\n" and sys.modules["parts"] is ours


def test_nothing_is_left_behind_by_a_run_that_fails():
    learn = make_learner()
    before = torch.autograd.backward, fastai.Optimizer.step, list(learn.cbs), torch.get_rng_state().tolist()
    with pytest.raises(ZeroDivisionError), record(learn, dtype=torch.float64):
        learn.fit(1, cbs=fastai.Callback(after_step=lambda _: 1 / 0))
    assert before == (torch.autograd.backward, fastai.Optimizer.step, list(learn.cbs), torch.get_rng_state().tolist())
    assert not nn.modules.module._global_forward_hooks
