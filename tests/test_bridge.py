"""A user's own Learner keeps fastai's tools when it takes our parts."""

import io

import numpy as np
import pandas as pd
import pytest
import torch
from fastai.vision.all import ClassificationInterpretation, CrossEntropyLossFlat, Learner, load_learner
from matplotlib import pyplot as plt
from PIL import Image
from torch import nn
from torch.utils.data import (
    BatchSampler,
    DataLoader,
    Dataset,
    SubsetRandomSampler,
    TensorDataset,
    WeightedRandomSampler,
    default_collate,
    random_split,
)
from torchvision import transforms as T
from torchvision.datasets import ImageFolder

import rawtorch
from rawtorch.data.augmentation import AugmentedBatches, AugTransforms
from rawtorch.data.dataset import ToTensor
from rawtorch.errors import InputError
from rawtorch.interop import opt_func, plain_dataloaders, splitter, to_learner
from rawtorch.training.targets import MultiLabel, Regression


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


SQUISH = T.Compose([T.Resize((8, 8)), T.ToTensor()])


def linear(n_outputs=3):
    torch.manual_seed(0)
    return nn.Sequential(nn.Flatten(), nn.Linear(3 * 8 * 8, n_outputs))


def test_two_samplers_over_one_dataset_stay_apart(shapes):
    photos = ImageFolder(shapes, SQUISH)
    train, valid = list(range(0, 36, 2)), [1, 3, 13, 15, 25, 27]
    loaders = [DataLoader(photos, 6, sampler=SubsetRandomSampler(indexes)) for indexes in (train, valid)]
    learn = to_learner(linear(), *loaders, device="cpu")
    assert [sum(len(images) for images, _ in loader) for loader in learn.dls.loaders] == [18, 6]
    assert [str(file) for file in learn.dls.valid_ds.items] == [photos.samples[index][0] for index in valid]
    assert len(learn.get_preds(0)[0]) == 18 and learn.get_preds()[1].tolist() == [0, 0, 1, 1, 2, 2]


def brighten(items):
    images, labels = default_collate(items)
    return images + 1, labels


GIVEN = {
    "weights": lambda dice: {"batch_size": 4, "sampler": WeightedRandomSampler(range(1, 37), 20, generator=dice)},
    "generator": lambda dice: {"batch_size": 5, "shuffle": True, "generator": dice},
    "in order": lambda dice: {"batch_size": 5, "drop_last": True},
    "batch sampler": lambda dice: {"batch_sampler": BatchSampler(range(30, 3, -3), 4, False)},
    "collate": lambda dice: {"batch_size": 8, "collate_fn": brighten},
}


@pytest.mark.parametrize("given", GIVEN)
def test_a_learner_trains_on_its_loaders_very_batches(shapes, given):
    def loader():
        return DataLoader(ImageFolder(shapes, SQUISH), **GIVEN[given](torch.Generator().manual_seed(0)))

    learn, seen = to_learner(linear(), loader(), loader(), device="cpu"), []
    learn.model.register_forward_pre_hook(lambda model, inputs: seen.append(inputs[0]) if model.training else None)
    learn.fit(2)
    plain = loader()
    expected = [images for _ in range(2) for images, _ in plain]
    assert len(seen) == len(expected) and all(map(torch.equal, seen, expected))


class Inline(Dataset):
    """Keeps no transform, no classes and no labels, and is as many people's first Dataset."""

    def __init__(self, folder):
        self.files = sorted(folder.glob("*/*.jpg"))

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        file = self.files[index]
        return 2 * SQUISH(Image.open(file)) - 1, ["cross", "disc", "triangle"].index(file.parent.name)


class FromTable(Dataset):
    def __init__(self, folder):
        names = [str(file.relative_to(folder)) for file in sorted(folder.glob("*/*.jpg"))]
        self.folder, self.table = folder, pd.DataFrame({"name": names, "label": np.arange(36) // 12})

    def __len__(self):
        return len(self.table)

    def __getitem__(self, index):
        row = self.table.iloc[index]
        return SQUISH(Image.open(self.folder / row["name"])), row["label"]


LOADERS = {
    "ImageFolder": lambda folder: DataLoader(ImageFolder(folder, SQUISH), 8),
    "random_split": lambda folder: DataLoader(random_split(ImageFolder(folder, SQUISH), [30, 6])[0], 8),
    "inline": lambda folder: DataLoader(Inline(folder), 8),
    "table": lambda folder: DataLoader(FromTable(folder), 8),
    "collate": lambda folder: DataLoader(ImageFolder(folder, SQUISH), 8, collate_fn=brighten),
    "wrapper": lambda folder: AugmentedBatches(DataLoader(ImageFolder(folder, SQUISH), 8), AugTransforms()),
}
WRITTEN_IN = {"inline": lambda image: 2 * SQUISH(image) - 1, "table": SQUISH}  # the transforms that cannot be found


@pytest.mark.parametrize("kind", LOADERS)
def test_the_extras_work_over_any_dataset(shapes, kind, tmp_path):
    loader, model = LOADERS[kind](shapes), linear()
    learn = to_learner(model, loader, loader, device="cpu", transform=WRITTEN_IN.get(kind), path=tmp_path)
    expected = torch.cat([model(images).softmax(dim=1) for images, _ in loader])
    probabilities, targets = learn.get_preds()
    assert torch.allclose(probabilities, expected, atol=1e-6)
    assert torch.equal(targets, torch.cat([labels for _, labels in loader]))
    file = learn.dls.valid_ds.items[3]
    assert torch.allclose(learn.predict(file)[2], expected[3], atol=1e-6)

    learn.dls.show_batch(max_n=1)
    learn.show_results(max_n=1)
    interpretation = ClassificationInterpretation.from_learner(learn)
    interpretation.plot_top_losses(1)
    plt.close("all")
    assert interpretation.confusion_matrix().sum() == len(expected) == len(learn.tta(n=1)[0])
    assert "Total params" in learn.summary()
    learn.export()
    with pytest.warns(UserWarning, match="pickle"):
        assert torch.allclose(load_learner(tmp_path / "export.pkl").predict(file)[2], expected[3], atol=1e-6)


def test_tensors_in_memory_need_a_transform_only_for_new_photos(shapes):
    loader = DataLoader(TensorDataset(torch.rand(10, 3, 8, 8), torch.arange(10) % 3), 4)
    learn = to_learner(linear(), loader, loader, device="cpu")
    assert ClassificationInterpretation.from_learner(learn)[[0, 1]][2].tolist() == [0, 1]
    with pytest.raises(InputError, match="give to_learner that `transform`"):
        learn.predict(shapes / "disc" / "1.jpg")
    learn = to_learner(linear(), loader, loader, device="cpu", transform=SQUISH, classes="abc")
    assert learn.predict(shapes / "disc" / "1.jpg")[0] in "abc"


def test_a_transform_inside_getitem_is_asked_for_only_to_predict_new_photos(shapes):
    loader, model = DataLoader(Inline(shapes), 8), linear()
    learn = to_learner(model, loader, loader, device="cpu")
    expected = torch.cat([model(images).softmax(dim=1) for images, _ in loader])
    assert torch.allclose(learn.get_preds()[0], expected, atol=1e-6)
    with pytest.raises(InputError, match="give to_learner that `transform`"):
        learn.predict(shapes / "disc" / "1.jpg")
    # One that does not give the Dataset's pixels serves for new photos, and never for the loader's own.
    learn = to_learner(model, loader, loader, device="cpu", transform=SQUISH)
    assert torch.allclose(learn.get_preds()[0], expected, atol=1e-6)


def test_tta_uses_the_training_transform(loaders, model):
    learn = to_learner(model, *loaders, device="cpu")
    assert not torch.allclose(learn.tta(n=1, beta=0)[0], learn.get_preds()[0], atol=1e-5)


def test_predict_takes_all_that_fastais_does(model_folder, shapes):
    file = shapes / "disc" / "1.jpg"
    loader = DataLoader(ImageFolder(shapes, SQUISH), 8)
    for learn in (to_learner(model_folder), to_learner(linear(), loader, loader)):
        image, expected = Image.open(file), learn.predict(file)[2]
        for source in (str(file), file.read_bytes(), io.BytesIO(file.read_bytes()), np.asarray(image), image):
            assert torch.equal(learn.predict(source)[2], expected)
        assert torch.equal(learn.predict(torch.tensor(np.asarray(image)))[2], expected)


@pytest.mark.parametrize(
    "task, classes, label",
    [
        (MultiLabel(), ["a", "b"], lambda n: ["a", "a b", "b"][n % 3]),
        (Regression(50, 10), ["value"], lambda n: str(9 * n)),
    ],
    ids=["multi-label", "regression"],
)
def test_a_learner_follows_a_classifiers_task(model_folder, shapes, tmp_path, task, classes, label):
    saved = rawtorch.load(model_folder)
    network = rawtorch.create_model("test_resnet", len(classes), "linear", pretrained=False).eval()
    classifier = rawtorch.Classifier(network, classes, saved.preprocessing, saved.architecture, task=task)
    files = sorted((shapes / "disc").glob("*.jpg"))
    expected = classifier.probabilities(files)
    assert torch.allclose(to_learner(classifier).predict(files[0])[2], expected[0], atol=1e-4)

    targets = task.targets([label(number) for number in range(12)], classes)
    loader = DataLoader(rawtorch.ImageDataset(files, list(targets), None, saved.preprocessing.transforms()), 4)
    learn = to_learner(classifier, loader, loader)
    ours = rawtorch.validate(network, loader, task.loss_func(), task.metric())
    assert list(learn.validate()) == pytest.approx(ours, rel=1e-4)
    assert torch.allclose(learn.get_preds()[0], expected, atol=1e-4)
    learn.dls.show_batch(max_n=1)
    plain = DataLoader(
        rawtorch.ImageDataset(files, list(targets), None, nn.Sequential(T.Resize((8, 8)), ToTensor())), 4
    )
    guessed = to_learner(linear(len(classes)), plain, plain)
    assert type(guessed.loss_func.func) in type(task.loss_func()).__mro__
