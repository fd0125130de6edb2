"""The optimizer, the loop and the schedule, on the cases that their lessons leave out."""

import math
from copy import deepcopy
from dataclasses import asdict

import fastai.vision.all as fastai
import pytest
import torch
from scipy.stats import binomtest
from torch import nn
from torch.utils.data import TensorDataset

from rawtorch import InputError, adamw, find_lr, make_loaders, set_seed, train_one_epoch, validate
from rawtorch.inference.scores import interval
from rawtorch.models.transfer import layer_groups
from rawtorch.training.schedule import RateSearch, TrainingState, fine_tune_stages, train_stages
from rawtorch.training.targets import MultiLabel, Regression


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
