"""A user's own Learner keeps fastai's tools when it takes our parts."""

import pytest
import torch
from fastai.vision.all import ClassificationInterpretation, CrossEntropyLossFlat, Learner

import rawtorch
from rawtorch.interop import opt_func, plain_dataloaders, splitter, to_learner


@pytest.fixture
def loaders(shapes):
    paths = sorted(shapes.glob("*/*.jpg"))
    transforms = rawtorch.train_transforms(32), rawtorch.valid_transforms(32)
    datasets = [
        rawtorch.ImageDataset(side, [p.parent.name for p in side], ["triangle", "cross", "disc"], transform)
        for side, transform in zip(rawtorch.split_items(paths), transforms, strict=True)
    ]
    return rawtorch.make_loaders(*datasets, batch_size=8)


@pytest.fixture
def model():
    rawtorch.set_seed(0)
    return rawtorch.create_model("resnet10t", 3, pretrained=False)


@pytest.fixture
def learn(loaders, model):
    return Learner(plain_dataloaders(*loaders), model, CrossEntropyLossFlat(), opt_func=opt_func, splitter=splitter)


def changed_by_fit(learn, **options):
    before = {name: weight.detach().clone() for name, weight in learn.model.named_parameters()}
    learn.fit(1, **options)
    return {name for name, weight in learn.model.named_parameters() if not torch.equal(weight, before[name])}


def test_freeze_and_unfreeze(learn):
    convolutions = {name for name, weight in learn.model.named_parameters() if weight.ndim == 4}
    learn.freeze()
    frozen = changed_by_fit(learn)
    assert not frozen & convolutions and any(name.startswith("head") for name in frozen)
    learn.unfreeze()
    assert changed_by_fit(learn) >= convolutions


def test_slice_rates_rise_from_the_first_layers_to_the_head(learn):
    learn.unfreeze()
    learn.fit(1, lr=slice(1e-5, 1e-3))
    rates = [hyper["lr"] for hyper in learn.opt.hypers]
    assert rates == sorted(rates) and (rates[0], rates[-1]) == pytest.approx((1e-5, 1e-3))


def test_wd_shrinks_weights_and_spares_biases_and_norms(learn):
    learn.loss_func = lambda logits, labels: 0 * logits.sum()  # no gradient, so only the decay moves a weight
    learn.unfreeze()
    assert changed_by_fit(learn, wd=0) == set()
    assert changed_by_fit(learn, wd=0.5) == {name for name, p in learn.model.named_parameters() if p.ndim > 1}


def test_to_learner_has_fastais_tools_and_our_numbers(loaders, model):
    learn = to_learner(model, *loaders, device="cpu")
    valid_set = loaders[1].dataset
    expected = torch.cat([model.eval()(images).softmax(dim=1) for images, _ in loaders[1]])
    probabilities, targets = learn.get_preds()
    assert torch.allclose(probabilities, expected, atol=1e-6) and targets.tolist() == list(valid_set.targets)
    label, _, row = learn.predict(valid_set.paths[0])
    assert label == valid_set.vocab[expected[0].argmax()] and torch.allclose(row, expected[0], atol=1e-6)

    learn.dls.show_batch()
    learn.show_results()
    assert "Total params" in learn.summary()
    interpretation = ClassificationInterpretation.from_learner(learn)
    interpretation.plot_top_losses(2)
    assert interpretation.confusion_matrix().sum() == len(valid_set)
