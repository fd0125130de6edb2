"""The optimizer, the loop and the schedule, on the cases that their lessons leave out."""

import math
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from types import SimpleNamespace

import fastai.vision.all as fastai
import pytest
import torch
from conftest import planned
from scipy.stats import binomtest
from torch import nn
from torch.utils.data import TensorDataset

from rawtorch import InputError, adamw, find_lr, fine_tune, make_loaders, set_seed, train_one_epoch, validate
from rawtorch.inference.scores import interval
from rawtorch.models.transfer import layer_groups
from rawtorch.processes import local_shard
from rawtorch.saving.checkpoints import Checkpoint
from rawtorch.training.loop import EpochResult
from rawtorch.training.mixing import SmoothedCrossEntropy
from rawtorch.training.schedule import RateSearch, TrainingState, fine_tune_stages, train_stages
from rawtorch.training.steps import make_full_step
from rawtorch.training.targets import MultiLabel, Regression
from rawtorch.training.task import SingleLabel
from rawtorch.workflows import epochs as run_epochs


def new_model(seed=0):
    """Three layer groups, with all that has state: BatchNorm and dropout."""
    set_seed(seed)
    return nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, 3))


def new_loaders():
    points = torch.randn(40, 4, generator=torch.Generator().manual_seed(1))
    dataset = TensorDataset(points, points[:, :3].argmax(dim=1))
    return make_loaders(dataset, dataset, batch_size=8)


def same_state(first, second):
    return all(torch.equal(a, b) for a, b in zip(first.values(), second.values(), strict=True))


@pytest.mark.parametrize("epoch", [0, 3])
def test_find_lr_leaves_the_model_and_the_loaders_epoch_as_it_found_them(epoch):
    model, (searched, _), (untouched, _) = new_model(), new_loaders(), new_loaders()
    searched.sampler.set_epoch(epoch)
    untouched.sampler.set_epoch(epoch)
    before = deepcopy(model.state_dict())
    assert len(find_lr(model, searched, n_steps=23).rates) > 2 * len(searched)
    assert same_state(model.state_dict(), before)
    assert [points.tolist() for points, _ in searched] == [points.tolist() for points, _ in untouched]


def test_an_interrupted_search_puts_the_epoch_back_too():
    def interrupt(logits, targets):
        raise KeyboardInterrupt

    loader, _ = new_loaders()
    with pytest.raises(KeyboardInterrupt):
        find_lr(new_model(), loader, loss_func=interrupt)
    assert loader.sampler.epoch == 0


@pytest.mark.parametrize("batches", [[], [(torch.full((2, 4), math.nan), torch.tensor([0, 1]))]])
def test_a_search_that_can_try_no_rate_says_so(batches):
    with pytest.raises(InputError, match="No rate could be tried"):
        find_lr(new_model(), batches)


def test_the_suggestion_ignores_the_first_few_losses():
    losses = [0.1, 0.5, *[2.0] * 15, 0.5, 3.0, 9.0]
    assert RateSearch([10.0**n for n in range(20)], losses).suggestion == 1e16


@pytest.mark.parametrize("lr", [slice(1e-3), slice(1e-5, 1e-3), slice(3e-6, 2e-2), slice(0, 1e-3), 1e-3])
@pytest.mark.parametrize("n_groups", [1, 2, 3])
def test_adamw_gives_each_parameter_fastais_rate(lr, n_groups):
    body = [[], [nn.Linear(4, 4, bias=False)], [nn.Linear(4, 4)]][n_groups - 1]
    model = nn.Sequential(*body, nn.Linear(4, 2))
    assert len(layer_groups(model)) == n_groups
    theirs = fastai.Adam(layer_groups(model), lr=lr)
    expected = {p: group["lr"] for group in theirs.param_groups for p in group["params"]}
    rates = {p: group["lr"] for group in adamw(model, lr).param_groups for p in group["params"]}
    assert [rates[p] for p in model.parameters()] == pytest.approx([expected[p] for p in model.parameters()], rel=1e-12)


def test_adamw_refuses_the_wrong_number_of_rates():
    with pytest.raises(InputError, match="3 layer groups"):
        adamw(new_model(), [1e-4, 1e-3])


def as_batches(logits, targets):
    """A model that hands its input on, and batches of two rows and one."""
    model = nn.Linear(logits.shape[1], logits.shape[1], bias=False)
    nn.init.eye_(model.weight)
    return model, list(zip(logits.split(2), targets.split(2), strict=True))


def test_validate_scores_several_labels_a_photo():
    logits, targets = torch.tensor([[2.0, -2], [2, 2], [-2, 2]]), torch.tensor([[1.0, 0], [1, 1], [1, 1]])
    loss, score = validate(*as_batches(logits, targets), MultiLabel().loss_func(), MultiLabel().metric())
    assert loss == pytest.approx((5 * math.log1p(math.exp(-2)) + math.log1p(math.exp(2))) / 6)
    assert score == pytest.approx(2 / 3)


WEIGHT = torch.tensor([0.1, 1.0, 20.0])


@pytest.mark.parametrize(
    "loss_func",
    [
        nn.CrossEntropyLoss(WEIGHT, label_smoothing=0.1),
        SmoothedCrossEntropy(0.1, WEIGHT),
        partial(nn.functional.cross_entropy, weight=WEIGHT),
    ],
)
def test_a_class_weighted_loss_does_not_depend_on_the_batching(loss_func):
    logits, targets = torch.tensor([[3.0, 0, 0], [2, 1, 0], [1, 0, 0]]), torch.tensor([0, 0, 2])
    loss, _ = validate(*as_batches(logits, targets), loss_func)
    assert loss == loss_func(logits, targets).item()


def test_a_class_weighted_loss_does_not_depend_on_the_number_of_processes(monkeypatch):
    logits, targets = torch.randn(5, 3, generator=torch.Generator().manual_seed(0)), torch.tensor([0, 0, 0, 1, 2])
    run = SimpleNamespace(
        split=SimpleNamespace(valid=[SimpleNamespace(label="abc"[target]) for target in targets]),
        classifier=SimpleNamespace(task=SingleLabel(), classes=list("abc")),
        loss_func=partial(nn.CrossEntropyLoss, WEIGHT),
    )
    gathered = []
    monkeypatch.setattr(run_epochs, "all_gather", lambda own: gathered.extend(own) or gathered)
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        own = local_shard(list(range(5)))
        loss, _ = validate(*as_batches(logits[own], targets[own]), run.loss_func())
        joined = run_epochs._all_reduce(run, EpochResult(0, 0.0, loss, {}, 0.0))
    assert joined.valid_loss == pytest.approx(run.loss_func()(logits, targets).item())


def test_validate_scores_numbers():
    logits, targets = torch.tensor([[1.0], [2], [3]]), torch.tensor([[1.0], [3], [8]])
    loss, score = validate(*as_batches(logits, targets), Regression().loss_func(), Regression().metric())
    assert (loss, score) == pytest.approx((26 / 3, 2))


@pytest.mark.parametrize(
    ("targets", "loss_func"),
    [
        (torch.tensor([[1.0, 0], [1, 1], [0, 0]]), nn.BCEWithLogitsLoss()),
        (torch.zeros(8, 1), nn.MSELoss()),
        (torch.zeros(8), lambda logits, targets: nn.functional.mse_loss(logits[:, 0], targets)),
    ],
)
def test_validate_refuses_accuracy_for_targets_that_are_no_class_numbers(targets, loss_func):
    with pytest.raises(InputError, match="give another `metric`"):
        validate(*as_batches(targets.view(len(targets), -1), targets), loss_func)


@pytest.mark.parametrize("first_epoch", [0, 5])
@pytest.mark.parametrize("n_done", [1, 2, 3, 4, 5])  # inside each stage, between the two, and after the last
def test_train_stages_resumes_exactly(tmp_path, n_done, first_epoch):
    def figures(result):
        return result.epoch, result.train_loss, result.valid_loss, result.metrics

    unbroken, expected = new_model(), []
    stages = fine_tune_stages(unbroken, 3, lr=0.1, frozen_epochs=2)
    for result, state in train_stages(unbroken, stages, *new_loaders(), first_epoch=first_epoch):
        expected.append(figures(result))
        if len(expected) == n_done:
            checkpoint = {"model": unbroken.state_dict(), "state": asdict(state), "random": torch.get_rng_state()}
            torch.save(checkpoint, tmp_path / "checkpoint.pt")

    resumed, checkpoint = new_model(seed=1), torch.load(tmp_path / "checkpoint.pt")
    resumed.load_state_dict(checkpoint["model"])
    torch.set_rng_state(checkpoint["random"])
    state = TrainingState(**checkpoint["state"])
    rest = train_stages(resumed, stages, *new_loaders(), first_epoch=first_epoch, resume=state)
    assert [figures(result) for result, _ in rest] == expected[n_done:]
    assert same_state(resumed.state_dict(), unbroken.state_dict())


class Drawing:
    """A Dataset that notes each item that is asked for, with a random number as a crop would draw."""

    def __init__(self):
        self.met = []

    def __len__(self):
        return 8

    def __getitem__(self, index):
        self.met.append((index, torch.rand(()).item()))
        return torch.full((4,), float(index)), index % 3


def test_a_second_fine_tune_meets_new_orders_and_crops_and_resumes_exactly():
    model, items = new_model(), Drawing()
    loaders = make_loaders(items, Drawing(), batch_size=8)
    for _ in range(2):
        assert [result.epoch for result in fine_tune(model, *loaders, 2)] == [0, 1, 2]
    assert len(set(items.met)) == 6 * 8

    stages = fine_tune_stages(model, 2)
    states = [deepcopy(state) for _, state in train_stages(model, stages, *loaders)]
    again = Drawing()
    list(train_stages(model, stages, *make_loaders(again, Drawing(), batch_size=8), resume=states[1]))
    assert again.met == items.met[-8:]


def test_the_scale_of_float16_is_resumed():
    def run(model, resume=None):
        scaler = torch.amp.GradScaler("cpu", init_scale=2.0**22)  # so high that the first steps overflow
        make_step = partial(make_full_step, dtype=torch.float16, scaler=scaler)
        stages = fine_tune_stages(model, 3, frozen_epochs=0)
        for _, state in train_stages(model, stages, *new_loaders(), make_step=make_step, resume=resume, scaler=scaler):
            yield deepcopy((model, state))

    (model, state), *_, (unbroken, _) = run(new_model()[:2])
    assert state.scaler["scale"] < 2**22
    *_, (resumed, _) = run(model, state)
    assert same_state(resumed.state_dict(), unbroken.state_dict())


def test_a_jobs_checkpoint_holds_the_scale_that_its_steps_used(shapes, tmp_path, monkeypatch):
    for module in ("runs", "choices"):
        monkeypatch.setattr(f"rawtorch.workflows.{module}.autocast_dtype", lambda precision, device: torch.float16)
    checkpoint = Checkpoint(tmp_path, {})
    list(run_epochs.train_epochs(planned(shapes, model="test_vit", pretrained=False, size=16, epochs=1), checkpoint))
    state = checkpoint.load().state.scaler
    assert (state["scale"], state["_growth_tracker"]) != (2**16, 0)  # those of a scaler that has taken no step


def test_workers_do_not_change_which_batches_the_epochs_meet():
    def targets_met(workers):
        items, met = [(torch.zeros(1), number) for number in range(8)], []
        train_loader, _ = make_loaders(items, items, batch_size=8, workers=workers)
        for _ in range(2):
            train_one_epoch(nn.Linear(1, 8), train_loader, lambda _, y: met.append(y.tolist()) or torch.ones(()))
        return met

    assert targets_met(workers=1) == targets_met(workers=0)


@pytest.mark.parametrize("n_right, n", [(0, 1), (1, 1), (0, 40), (33, 40), (40, 40), (3461, 3669)])
def test_the_interval_is_scipys(n_right, n):
    assert interval(n_right / n, n) == pytest.approx(binomtest(n_right, n).proportion_ci(method="wilson"), abs=1e-12)
