"""A ported project does what its Learner does, or is not called proved."""

import csv
import json
import logging
import os
import random
import shutil
import subprocess
import sys
import time
from copy import deepcopy
from functools import partial
from pathlib import Path

import fastai.vision.all as fastai
import numpy as np
import pytest
import torch
from catalogue import EXAMPLES, write_photos
from PIL import Image, ImageFile
from safetensors.torch import load_file
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from torchvision import datasets, transforms
from torchvision.transforms import v2

from rawtorch import InputError
from rawtorch.interop import opt_func, port
from rawtorch.interop.porting import project as porting
from rawtorch.interop.reader.learner import read_learner
from rawtorch.interop.running import ScriptError, run_script


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"))


def loaders(photos, **options):
    settings = {"valid_pct": 0.25, "seed": 0, "item_tfms": fastai.Resize(40), "bs": 6, "num_workers": 0}
    return fastai.ImageDataLoaders.from_folder(photos, device="cpu", **settings | options)


def learner(photos, dls=None, **options):
    torch.manual_seed(0)
    return fastai.vision_learner(dls or loaders(photos), "test_resnet", pretrained=False, **options)


def small_learner(photos, dls=None, kind=fastai.Learner, **options):
    torch.manual_seed(0)
    model = nn.Sequential(fastai.ConvLayer(3, 4, stride=2), fastai.PoolFlatten(), nn.Linear(4, 3))
    return kind(dls or loaders(photos), model, **options)


def fine_tune(learn):
    learn.fine_tune(2)


def one_epoch(learn):
    learn.fit(1)


def rows_of(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def proved(learn, folder, fit):
    """Port, check the proof and the style of what was written, and return train.py."""
    assert port(learn, folder, fit).proof.difference < 1e-10
    rules = [
        "--isolated",
        "--no-cache",
        "--output-format",
        "concise",
        "--line-length",
        "120",
        "--select",
        "E,F,W,B,UP,SIM,C4",
    ]
    command = [sys.executable, "-m", "ruff", "check", *rules, "--exclude", "custom.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return (folder / "train.py").read_text()


SOME_EXAMPLES = ["presizing", "pad", "several labels", "regression", "ViT", "float16", "momentum", "flat cosine"]
SOME_EXAMPLES += ["frozen statistics", "early stopping", "plateau", "all at once"]


@pytest.mark.parametrize("name", SOME_EXAMPLES)
def test_a_learner_of_the_catalogue_is_ported(photos, tmp_path, name):
    torch.manual_seed(0)
    proved(EXAMPLES[name].build(photos), tmp_path, EXAMPLES[name].train)


@pytest.mark.parametrize("name", ["book_convolutions", "blog_digits_in_memory", "course_two_targets"])
def test_a_published_program_is_ported(monkeypatch, name):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    from porting import try_program

    attempt = try_program(name)
    assert attempt.outcome == "proved", attempt.reason


# ---- What else people write ----


def gradually(learn):
    learn.freeze_to(-2)
    learn.fit_one_cycle(1, slice(1e-4, 1e-2), div_final=10)
    learn.fit(1, 1e-3, wd=0.3)  # goes on with Adam's averages, and the momentum that the cycle left
    fastai.ClassificationInterpretation.from_learner(learn).plot_top_losses(1)
    learn.recorder.plot_loss()
    learn.summary()
    learn.export("stage-1.pkl")
    print(fastai.load_learner(learn.path / "stage-1.pkl").predict(learn.dls.items[0]), learn.tta(n=1))
    learn.freeze()  # the layers that have trained go on decaying
    learn.fit_flat_cos(1, pct_start=0.2)


def three_groups(model):
    return [fastai.params(model[0][0]), fastai.params(model[0][1]), fastai.params(model[2])]


def going_back(learn):
    start = deepcopy(learn.model.state_dict())
    learn.fit(1)
    learn.save("stage-1")
    learn.fit(2, cbs=fastai.SaveModelCallback("train_loss"))
    torch.save(learn.model.state_dict(), "best.pt")
    learn.load("stage-1")
    assert (learn.path / "models/stage-1.pth").exists()
    learn.fit(1)
    learn.model.load_state_dict(torch.load("best.pt"))
    learn.fit(1)
    learn.model.load_state_dict(start)


def searching(learn):
    learn.lr_find(num_it=12)
    learn.fit(1)
    learn.fit_one_cycle(1, learn.lr_find(num_it=20).valley / 2)


def margin(logits, targets):
    return (logits.topk(2).values.diff().abs()).mean()


class PrintLoss(fastai.Callback):
    def after_epoch(self):
        self.seen = getattr(self, "seen", 0) + 1
        print(f"{self.smooth_loss:.3f} at {self.opt.hypers[-1]['lr']}", self.model(self.dls.one_batch()[0]).mean())
        with (self.path / "notes.txt").open("a") as notes:
            print(self.recorder.log, file=notes)


class NowAndThen(fastai.Callback):
    every = 5

    def after_batch(self):
        if self.training and self.iter % 50 == 49:
            self.learn.save("latest")
        if 0.5 < self.loss < 0.6:
            logging.info("loss %s", self.loss)

    def after_epoch(self):
        if (self.epoch + 1) % self.every == 0:
            self.learn.export()


def with_reports(learn):
    learn.fine_tune(1)
    assert learn.validate()[1] > 0.1


def with_a_heat_map(learn):
    learn.fit(1)
    with fastai.hook_output(learn.model[0], grad=True):
        learn.model.eval()(learn.dls.one_batch()[0])[0, 1].backward()
    learn.dls.valid = learn.dls.test_dl(learn.dls.train.items[:2], with_labels=True)
    learn.validate()


class Right(fastai.Metric):
    def reset(self):
        self.n = 0

    def accumulate(self, learn):
        self.n += int((learn.pred.argmax(1) == learn.y).sum())

    @property
    def value(self):
        return self.n


class CFG:
    margin, token = 1, "secret"


def hinge(logits, targets):
    return (CFG.margin - logits.gather(1, targets[:, None])).clamp(min=0).mean()


OTHERS = {
    "gradual unfreezing": (lambda: {"splitter": three_groups, "wd_bn_bias": True}, gradually),
    "Adam's settings": (
        lambda: {"opt_func": partial(fastai.Adam, eps=1e-3, decouple_wd=False), "moms": (0.8, 0.6, 0.7)},
        lambda learn: learn.fit_one_cycle(2),
    ),
    "ranger": (lambda: {"opt_func": fastai.ranger}, lambda learn: learn.fit_flat_cos(2)),
    "RMSProp and restarts": (lambda: {"opt_func": fastai.RMSProp}, lambda learn: learn.fit_sgdr(2, 1)),
    "PyTorch's optimizer": (lambda: {"opt_func": opt_func}, lambda learn: (learn.fit_one_cycle(1), learn.fit(1))),
    "focal loss, mixed": (lambda: {"loss_func": fastai.FocalLossFlat(gamma=1.5), "cbs": fastai.CutMix()}, one_epoch),
    "going back": (dict, going_back),
    "a suggested rate": (dict, searching),
    "reports that need real scores": (lambda: {"metrics": fastai.accuracy}, with_reports),
    "a heat map and a test set": (dict, with_a_heat_map),
    "notes at some steps": (lambda: {"cbs": NowAndThen()}, one_epoch),
    "the user's own": (
        lambda: {"loss_func": hinge, "cbs": PrintLoss(), "metrics": [margin, Right(), fastai.F1Score(average="macro")]},
        lambda learn: learn.fit(3, cbs=[fastai.EarlyStoppingCallback("margin"), fastai.SaveModelCallback("right")]),
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_ways_to_train_are_ported(photos, tmp_path, name):
    options, fit = OTHERS[name]
    proved(small_learner(photos, **options()), tmp_path, fit)
    assert not any("secret" in file.read_text() for file in tmp_path.glob("*.py"))


class Invert(fastai.RandTransform):
    order = 20

    def encodes(self, image: fastai.TensorImage):
        return 1 - image  # the negative


class Albumentations(fastai.Transform):
    split_idx, order = 0, 2

    def __init__(self):
        import albumentations

        self.pipeline = albumentations.Compose([albumentations.Transpose(), albumentations.CoarseDropout(p=0.9)])

    def encodes(self, photo: fastai.PILImage):
        return fastai.PILImage.create(self.pipeline(image=np.array(photo))["image"])


def weighted(photos):
    block = fastai.DataBlock(
        (fastai.ImageBlock, fastai.CategoryBlock),
        get_items=fastai.get_image_files,
        get_y=fastai.parent_label,
        item_tfms=fastai.Resize(40),
    )
    return block.weighted_dataloaders(photos, wgts=range(1, 17), bs=6, num_workers=0, device="cpu")


def opened_by_the_user(photos):
    block = fastai.DataBlock(
        (fastai.ImageBlock, fastai.CategoryBlock),
        get_items=fastai.get_image_files,
        get_x=lambda path: fastai.PILImage.create(path).rotate(5),
        get_y=fastai.parent_label,
        item_tfms=fastai.Resize(40),
    )
    return block.dataloaders(photos, bs=6, num_workers=0, device="cpu")


def from_pytorch(photos):
    steps = [transforms.Resize((32, 32)), transforms.RandomHorizontalFlip(), transforms.ToTensor()]
    dataset = datasets.ImageFolder(photos, transforms.Compose(steps))
    return fastai.DataLoaders(DataLoader(dataset, 4, shuffle=True), DataLoader(dataset, 8))


class Arrays(torch.utils.data.Dataset):
    def __init__(self, photos, change):
        self.files, self.change = sorted(photos.glob("*/*.jpg")), change

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        return self.prepare(np.array(Image.open(self.files[index]))), index % 3

    def prepare(self, pixels):
        return self.change(pixels)


class AlbumentedArrays(Arrays):
    def prepare(self, pixels):
        return torch.tensor(self.change(image=pixels)["image"]).permute(2, 0, 1)


def from_arrays(photos):
    steps = [v2.ToPILImage(), v2.RandomResizedCrop(32), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    return fastai.DataLoaders.from_dsets(*[Arrays(photos, v2.Compose(steps))] * 2, bs=4, num_workers=0, device="cpu")


def from_albumented_arrays(photos):
    import albumentations

    steps = [albumentations.Resize(32, 32), albumentations.Transpose(), albumentations.Normalize()]
    dataset = AlbumentedArrays(photos, albumentations.Compose(steps))
    return fastai.DataLoaders(DataLoader(dataset, 4, shuffle=True), DataLoader(dataset, 8))


COLOURS = [fastai.Saturation(), fastai.Hue(), fastai.Rotate(30), fastai.RandomErasing(1, max_count=2), Invert(0.7)]
DATA = {
    "crops": partial(loaders, item_tfms=[fastai.CropPad(44), fastai.FlipItem(), fastai.RandomCrop(36)]),
    "colours": partial(loaders, item_tfms=[fastai.DihedralItem(), fastai.Resize(40)], batch_tfms=COLOURS),
    "Albumentations": lambda photos: loaders(photos, item_tfms=[fastai.Resize(40), Albumentations()]),
    "no validation": partial(loaders, valid_pct=0.01, shuffle=False),
    "oblongs": partial(loaders, item_tfms=fastai.Resize((40, 56), resamples=(3, 0)), val_bs=2),
    "weighted": weighted,
    "opened by the user": opened_by_the_user,
    "PyTorch's loaders": from_pytorch,
    "a Dataset with torchvision's v2": from_arrays,
    "a Dataset with Albumentations": from_albumented_arrays,
}


@pytest.mark.parametrize("name", DATA)
def test_other_data_is_ported(photos, tmp_path, monkeypatch, name):
    monkeypatch.setenv("NO_ALBUMENTATIONS_UPDATE", "1")
    proved(small_learner(photos, DATA[name](photos), loss_func=fastai.CrossEntropyLossFlat()), tmp_path, one_epoch)


class Bands(fastai.TensorImage):
    @classmethod
    def create(cls, file):
        return cls(torch.tensor(np.array(Image.open(file).resize((32, 32)))).permute(2, 0, 1).repeat(2, 1, 1) / 255)


def test_an_image_may_have_six_bands_and_a_class_of_its_own(photos, tmp_path):
    block = fastai.DataBlock(
        (fastai.TransformBlock(Bands.create), fastai.CategoryBlock),
        get_items=fastai.get_image_files,
        get_y=fastai.parent_label,
        batch_tfms=[fastai.Dihedral(), fastai.Normalize.from_stats([0.5] * 6, [0.2] * 6, cuda=False)],
    )
    proved(learner(photos, block.dataloaders(photos, bs=6, num_workers=0, device="cpu"), n_in=6), tmp_path, one_epoch)


class Skipping(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 3)

    def forward(self, logits):
        return logits if self.training and random.random() < 0.5 else logits + self.linear(logits)


def test_a_layer_that_some_steps_skip_goes_on_being_updated(photos, tmp_path):
    learn = small_learner(photos)
    learn.model.append(Skipping())
    proved(learn, tmp_path, lambda learn: learn.fine_tune(3, freeze_epochs=3))


class WorstBatch(fastai.Metric):
    def reset(self):
        self.value_so_far = 0.0

    def accumulate(self, learn):
        self.value_so_far = max(self.value_so_far, float(nn.functional.cross_entropy(learn.pred, learn.y)))

    @property
    def value(self):
        return self.value_so_far


def test_a_metric_that_is_a_class_gets_the_batches_that_it_did(photos, tmp_path):
    assert "WorstBatch(), 3)" in proved(
        small_learner(photos, loaders(photos, val_bs=3), metrics=WorstBatch()), tmp_path, one_epoch
    )


class Plain(nn.Module):
    def __init__(self, n_classes, width=4):
        super().__init__()
        self.conv, self.linear = nn.Conv2d(3, width, 3), nn.Linear(width, n_classes)

    def forward(self, images):
        return self.linear(self.conv(images).relu().mean(dim=(2, 3)))  # one number for each channel


class Gated(fastai.Module):
    def __init__(self):
        self.block = fastai.ResBlock(1, 3, 8, stride=2, reduction=2, sa=True)
        self.gate, self.head = nn.Parameter(torch.ones(1)), fastai.create_head(8, 5, lin_ftrs=[], bn_final=True)

    def forward(self, images):
        return self.head(self.gate * self.block(images))


@pytest.mark.parametrize("make, words", [(lambda: Plain(3), "width=4):"), (Gated, "self.gate * self.block")])
def test_the_users_own_network_goes_across_as_its_source(photos, tmp_path, make, words):
    proved(fastai.Learner(loaders(photos), make()), tmp_path, one_epoch)
    assert words in (tmp_path / "custom.py").read_text()


def test_several_labels_may_have_spaces_in_their_names_and_a_threshold_set_after_training(photos, tmp_path):
    block = fastai.DataBlock(
        (fastai.ImageBlock, fastai.MultiCategoryBlock),
        get_items=fastai.get_image_files,
        get_y=lambda path: [f"a {path.parent.name}", "a"],
        item_tfms=fastai.Resize(40),
    )
    loss_func = fastai.BCEWithLogitsLossFlat(pos_weight=torch.tensor([0.1, 1, 2, 3]))

    def fit(learn):
        learn.fit(1)
        learn.get_preds()
        learn.loss_func.thresh = 0.95

    def searching(learn):
        learn.fit(1, 0)
        learn.loss_func.thresh = round(float(learn.get_preds()[0].max()), 2)

    learn = learner(photos, block.dataloaders(photos, bs=6, num_workers=0, device="cpu"), loss_func=loss_func)
    proved(learn, tmp_path, fit)
    assert ["a", "a disc"] in [json.loads(row["label"]) for row in rows_of((tmp_path / "items.csv").read_text())]
    assert "THRESHOLD = 0.95" in (tmp_path / "predict.py").read_text() and loss_func.thresh == 0.5
    spec = read_learner(learn, searching)
    assert not spec.gaps and 0.5 < spec.task.threshold < 1 and "after a real run" in spec.notes[-1]


# ---- What a proof could miss ----


def with_sgd(learn):
    learn.opt = fastai.SGD(learn.splitter(learn.model), lr=0.1, mom=0.5)


def with_decay(learn):
    learn.create_opt()
    learn.opt.set_hypers(wd=0.3)


def trained_before(learn):
    with learn.no_bar(), learn.no_logging():
        learn.fit(1, wd=0.3)


def with_ignored_opt_func(learn):
    learn.create_opt()
    learn.opt_func = fastai.SGD


LIVE = {
    with_sgd: ["SGD(groups, momentum=0.5)"],
    with_decay: ["WEIGHT_DECAY = 0.3"],
    trained_before: ["WEIGHT_DECAY = 0.3", "load_averages("],
    with_ignored_opt_func: ["AdamW("],
}


@pytest.mark.parametrize("change", LIVE)
def test_the_live_optimizer_is_what_is_ported(photos, tmp_path, change):
    change(learn := small_learner(photos))
    program = proved(learn, tmp_path, one_epoch)
    assert all(words in program for words in LIVE[change])


class OverRows(nn.Module):
    """Gives a layer for sequences the rows of a feature map."""

    def __init__(self, layer):
        super().__init__()
        self.features, self.layer, self.head = nn.Conv2d(3, 4, 8, stride=8), layer, nn.Linear(4, 3)

    def forward(self, images):
        rows = self.features(images).mean(dim=3).transpose(1, 2)
        outputs = self.layer(rows, rows, rows) if isinstance(self.layer, nn.MultiheadAttention) else self.layer(rows)
        return self.head((outputs[0] if isinstance(outputs, tuple) else outputs).mean(dim=1))


FOR_SEQUENCES = {
    "RNN": lambda: nn.RNN(4, 4, nonlinearity="relu", bias=False, batch_first=True),
    "GRU": lambda: nn.GRU(4, 2, bidirectional=True, batch_first=True),
    "LSTM": lambda: nn.LSTM(4, 8, num_layers=2, proj_size=4, dropout=0.1, batch_first=True),
    "attention": lambda: nn.MultiheadAttention(4, 2, bias=False, batch_first=True),
    "transformer": lambda: nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 2),
}


@pytest.mark.parametrize("name", FOR_SEQUENCES)
def test_layers_for_sequences_are_ported(photos, tmp_path, name):
    proved(fastai.Learner(loaders(photos), OverRows(FOR_SEQUENCES[name]())), tmp_path / "out", one_epoch)


class TwoHeads(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(fastai.ConvLayer(3, 4, stride=2), fastai.PoolFlatten())
        self.for_shape, self.for_parity = nn.Linear(4, 3), nn.Linear(4, 2)

    def forward(self, images):
        features = self.body(images)
        return self.for_shape(features), self.for_parity(features)


def both_heads(outputs, shapes, parities):
    return nn.functional.cross_entropy(outputs[0], shapes) + 3 * nn.functional.cross_entropy(outputs[1], parities)


class RightParities(fastai.Metric):
    def reset(self):
        self.n_right = 0

    def accumulate(self, learn):
        self.n_right += int((learn.pred[1].argmax(dim=1) == learn.y[1]).sum())

    @property
    def value(self):
        return self.n_right


class TwiceTheFirst(RightParities):
    def accumulate(self, learner):
        self.n_right = 2 * learner.metrics[0].value


def two_headed_learner(photos, **options):
    block = fastai.DataBlock(
        (fastai.ImageBlock, fastai.CategoryBlock, fastai.CategoryBlock),
        n_inp=1,
        get_items=fastai.get_image_files,
        get_y=[fastai.parent_label, lambda path: sum(path.name.encode()) % 2],
        item_tfms=fastai.Resize(40),
    )
    dls = block.dataloaders(photos, bs=6, num_workers=0, device="cpu")
    return fastai.Learner(dls, TwoHeads(), loss_func=both_heads, **options)


def test_several_heads_are_ported_with_a_metric_of_one_and_without_one_that_reads_the_learner(photos, tmp_path):
    learn = two_headed_learner(photos, metrics=[RightParities(), TwiceTheFirst()])
    program = proved(learn, tmp_path, one_epoch)
    assert "heads=(3, 2)" in program and "RightParities" in program
    assert "twice_the_first is left out: it needs more" in (tmp_path / "README.md").read_text()


def test_a_callback_that_changes_one_head_late_in_a_run_is_named(photos, tmp_path):
    class Sharpen(fastai.Callback):
        def after_pred(self):
            if self.iter == self.n_iter - 1:
                self.pred[1].mul_(2)

    with pytest.raises(InputError, match="Sharpen, which changes the batch, the outputs or the loss"):
        port(two_headed_learner(photos, cbs=Sharpen()), tmp_path, one_epoch)


def test_a_first_layer_that_was_given_the_weights_for_grey_photos_is_ported(photos, tmp_path):
    model = fastai.resnet18(num_classes=3)
    model.conv1.weight = nn.Parameter(model.conv1.weight.sum(dim=1, keepdim=True))  # it still says three channels
    learn = fastai.Learner(loaders(photos, img_cls=fastai.PILImageBW), model)
    assert "nn.Conv2d(1, 64, 7" in proved(learn, tmp_path, one_epoch)


class Focal(fastai.CrossEntropyLossFlat):
    def __init__(self, gamma):
        super().__init__(weight=torch.tensor([1.0, 2.0, 3.0]), reduction="none")
        self.gamma = gamma

    def __call__(self, logits, targets, **options):
        losses = super().__call__(logits, targets, **options)
        return (losses * (1 - torch.exp(-losses)) ** self.gamma).mean()


class Squared(fastai.BCEWithLogitsLossFlat):
    def __call__(self, logits, targets):
        return super().__call__(logits, nn.functional.one_hot(targets, 3)) ** 2


@pytest.mark.parametrize("make_loss", [lambda: Focal(gamma=1.5), Squared])
def test_a_loss_that_builds_on_one_of_fastais_is_ported(photos, tmp_path, make_loss):
    proved(small_learner(photos, loss_func=make_loss()), tmp_path, one_epoch)
    assert "(BaseLoss):" in (tmp_path / "custom.py").read_text()


def test_the_loss_may_be_plotted_between_an_early_stop_and_the_next_fit(photos, tmp_path):
    def fit(learn):
        learn.fit(3, cbs=fastai.EarlyStoppingCallback())
        learn.recorder.plot_loss(skip_start=0)
        learn.fit(1, 1e-3)

    assert "waited(history" in proved(small_learner(photos), tmp_path, fit)


def test_a_score_for_each_class_is_left_out_with_a_note(photos, tmp_path):
    learn = small_learner(photos, metrics=[fastai.F1Score(average=None), fastai.Recall(average="macro")])
    program = proved(learn, tmp_path / "out", one_epoch)
    assert "recall_score" in program and "f1_score" not in program
    assert "f1_score is left out: it gives a score for each class" in (tmp_path / "out/README.md").read_text()


def with_waiting_gradients(learn):
    learn.fit(1, 0.1, cbs=fastai.GradientAccumulation(8))  # of twelve photos; the proof's short run leaves none
    learn.freeze()
    learn.fit(1, 0.1, cbs=fastai.GradientAccumulation(8))
    learn.lr_find(num_it=12, show_plot=False)
    learn.fit(1, 0.1)


def with_trackers(learn):
    lower = fastai.ReduceLROnPlateau(patience=2, min_delta=0.01, min_lr=0.02)
    stop = fastai.EarlyStoppingCallback(patience=5, min_delta=0.01)
    learn.fit(12, 1.0, cbs=[lower, stop, fastai.SaveModelCallback(with_opt=True), fastai.GradientClip(0.1)])
    learn.fit(1, 0.1)


@pytest.mark.parametrize("fit", [with_waiting_gradients, with_trackers])
def test_a_full_run_with_no_random_draws_ends_with_the_learners_weights(photos, tmp_path, fit):
    dls = loaders(photos, item_tfms=fastai.Resize(40, method="squish"), bs=2, shuffle=False)
    learn = small_learner(photos, dls, splitter=three_groups, opt_func=partial(fastai.SGD, mom=0.9), path=tmp_path)
    proved(learn, tmp_path / "out", fit)
    run_script(tmp_path / "out/train.py", ["--device", "cpu"], tmp_path)
    with learn.no_bar(), learn.no_logging():
        fit(learn)
    torch.testing.assert_close(load_file(tmp_path / "out/trained.safetensors"), dict(learn.model.state_dict()))


def test_a_load_of_an_early_epoch_is_ported(photos, tmp_path):
    def fit(learn):
        learn.fit_one_cycle(6, cbs=fastai.SaveModelCallback(every_epoch=True))
        learn.load("model_1")

    proved(small_learner(photos), tmp_path, fit)
    run_script(tmp_path / "train.py", [], tmp_path)
    trained, kept = (
        load_file(tmp_path / "trained.safetensors"),
        torch.load(tmp_path / "kept_stage_1_epoch_2.pt")["model"],
    )
    assert all(torch.equal(trained[name], kept[name]) for name in trained)
    assert int(trained["0.1.num_batches_tracked"]) == 4  # two epochs of two steps


def test_a_size_that_is_set_between_fits_is_ported_and_put_back(photos, tmp_path):
    learn = small_learner(photos, dls := loaders(photos))

    def fit(learn):
        learn.fit(1)
        for loader in dls.loaders:  # by its own name, and not through the Learner
            loader.after_item.fs[0].size = fastai.fastuple(56, 56)
        learn.fit(1)

    assert "CropResize(56" in proved(learn, tmp_path, fit)
    assert dls.train.after_item.fs[0].size == (40, 40)


def test_a_truncated_photo_opens_if_it_did_for_the_learner(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    for photo in shutil.copytree(photos, tmp_path / "data").glob("*/*.jpg"):
        photo.write_bytes(photo.read_bytes()[:-40])
    assert "LOAD_TRUNCATED_IMAGES = True" in proved(small_learner(tmp_path / "data"), tmp_path / "out", one_epoch)


class Clipping(fastai.Learner):
    def _step(self):
        nn.utils.clip_grad_norm_(self.parameters(), 1e6)  # so high that no short run would show it
        self.opt.step()


class LateBloomer(fastai.Callback):
    def before_batch(self):
        if self.train_iter > 0:
            self.opt.set_hyper("wd", 0.5)


class WithFastai(nn.Module):
    def forward(self, features):
        return fastai.L([features])[0]


def test_all_that_cannot_be_ported_is_named_at_once_and_the_rest_is_offered(photos, tmp_path):
    dls = loaders(photos, dl_type=fastai.PartialDL, batch_tfms=fastai.Flip(batch=True))
    learn = small_learner(
        photos, dls, Clipping, cbs=LateBloomer(), loss_func=lambda *pair: fastai.L([pair[0]])[0].mean()
    )
    learn.model.append(WithFastai())[2].weight.register_hook(lambda gradient: gradient.clamp(-1e6, 1e6))
    learn.model[0].register_forward_hook(lambda layer, inputs, features: features)
    named = ["loader PartialDL", "batch transform Flip", "layer WithFastai", "gradient of 2.weight", "loss <lambda>"]
    named += ["hook on the layer ConvLayer", "callback LateBloomer", "_step of Clipping"]
    with pytest.raises(InputError, match="todo=True") as refusal:
        port(learn, tmp_path / "out", one_epoch)
    assert not any(tmp_path.iterdir())

    project = port(learn, tmp_path / "out", one_epoch, todo=True)
    todos = "".join(line for line in (project.folder / "train.py").read_text().splitlines() if "# TODO" in line)
    assert project.proof is None and "NOT proved" in repr(project)
    for text in (str(refusal.value), todos, (project.folder / "README.md").read_text()):
        assert [words for words in named if words not in text] == [] and "What was proved" not in text


def between_fits(act):
    return lambda learn: (learn.fit(2), act(learn), learn.fit(1))


def late(event, act):
    """A fit with a callback that acts at one step only. It must be named before any proof is tried."""
    callback = fastai.Callback(**{event: lambda self: self.training and self.train_iter == 7 and act(self.learn)})
    return lambda learn: learn.fit(5, cbs=callback)


def stop(learn):
    raise fastai.CancelFitException


class KeepTheBest(fastai.Callback):
    order, best = 70, 1e9

    def after_epoch(self):
        if self.recorder.values[-1][1] < self.best:
            self.best = self.recorder.values[-1][1]
            self.learn.save("best")


class StopWhenGood(fastai.Callback):
    def after_epoch(self):
        if self.smooth_loss < 0.01 or self.recorder.loss.value < 0.01:
            stop(self)


class WarmingUp(nn.CrossEntropyLoss):
    def __init__(self):
        super().__init__()
        self.n_calls = 0

    def forward(self, logits, targets):
        self.n_calls += 1
        return super().forward(logits, targets) * (2 if self.n_calls > 1000 else 1)


class Fading(fastai.Transform):
    order, n_calls = 20, 0

    def encodes(self, images: fastai.TensorImage):
        self.n_calls += 1
        return images / 2 if self.n_calls > 1000 else images


SCALE = 1.0


def with_a_changed_global(learn):
    global SCALE
    learn.loss_func = lambda logits, targets: SCALE * hinge(logits, targets)
    learn.fit(1)
    SCALE = 2.0
    learn.fit(1)


def with_a_metric_that_acts(learn):
    learn.metrics = lambda logits, targets: hinge(logits, targets) > 100 and learn.opt.set_hyper("lr", 0) or 0
    learn.fit(3)


def with_the_better_stage(learn):
    learn.fit(1)
    first = learn.validate()[0], learn.save("first")
    learn.fit(1)
    if learn.validate()[0] > first[0]:
        learn.load("first")


def without_the_worst_photo(learn):
    losses = learn.get_preds(dl=learn.dls.train.new(shuffle=False), with_loss=True)[2]
    learn.dls.train.items[int(losses.argmax())] = learn.dls.train.items[0]


def for_a_moment(do, undo):
    """A fit with a callback that changes something for one late step, and then puts it back."""

    def act(self):
        if self.training and self.train_iter in (6, 7):
            (do if self.train_iter == 6 else undo)(self.learn)

    return lambda learn: learn.fit(5, cbs=[fastai.GradientClip(), fastai.Callback(before_batch=act)])


def setting(owner, name, value, usual):
    return for_a_moment(
        lambda learn: setattr(owner(learn), name, value), lambda learn: setattr(owner(learn), name, usual)
    )


class StopWhenLevel(fastai.Callback):
    last = 1e9

    def after_epoch(self):
        if abs(self.recorder.loss.value - self.last) < 1e-4:
            raise fastai.CancelFitException
        self.last = self.recorder.loss.value


class TimeLimit(fastai.Callback):
    def before_fit(self):
        self.began = time.time()

    def after_batch(self):
        time.time() - self.began > 3600 and stop(self)


def stop_when_told(callback):
    if Path("STOP").exists():
        stop(callback)


class Patient(fastai.EarlyStoppingCallback):
    pass


def more_if_middling(learn):
    learn.fit(1)
    loss = learn.validate()[0]
    if 0.5 < loss < 0.9:
        learn.fit(1)


def more_while_it_helps(learn):
    losses = []
    for _ in range(3):
        learn.fit(1)
        losses.append(learn.validate()[0])
        if len(losses) > 1 and abs(losses[-1] - losses[-2]) < 1e-3:
            break


class Relabel(fastai.Transform):
    def encodes(self, label: fastai.TensorCategory):
        return label * 0 if random.random() < 0.02 else label


class MirrorOneClass(fastai.ItemTransform):
    order = 9

    def encodes(self, pair):
        return pair[0].flip(-1) if pair[1] == 99 else pair[0], pair[1]


def with_item_transform(kind):
    return lambda learn: (learn.dls.add_tfms([kind()], "after_item"), learn.fit(1))


def weight_of(learn):
    return learn.model[2].weight


def from_the_lowered_rate(learn):
    learn.fit(9, cbs=fastai.ReduceLROnPlateau(patience=8))
    learn.fit(1, learn.opt.hypers[-1]["lr"])


def for_the_epochs_that_are_left(learn):
    learn.fit(5, cbs=fastai.EarlyStoppingCallback(patience=4))
    learn.fit(6 - len(learn.recorder.values))


def epochs_for(loss):
    return 3 if 0.5 < loss < 0.9 else 1


def sure(logits, targets, limit):
    return (logits.softmax(dim=1).max(dim=1).values > limit).float().mean()


def with_a_changed_metric(learn):
    for limit in (0.9, 0.99):
        learn.metrics = partial(sure, limit=limit)
        learn.fit(2, cbs=fastai.SaveModelCallback("sure"))


WEIGHTS = torch.ones(3)


class Weighted(nn.Module):
    scale = 1

    def forward(self, logits, targets):
        return CFG.margin * self.scale * nn.functional.cross_entropy(logits, targets, WEIGHTS)


def with_its_own_loss(fit):
    return lambda learn: (setattr(learn, "loss_func", Weighted()), fit(learn))


def inside(make_block):
    def fit(learn):
        with make_block(learn):
            learn.fit(1)

    return fit


def clamp(layer, inputs, outputs):
    outputs.data.clamp_(-1e6, 1e6)


def with_other_crops(learn):
    learn.dls.train.after_item[0].before_call = lambda batch, split_idx: None
    learn.fit(1)


def in_one_order(learn):
    learn.dls.train.randomize = lambda: learn.dls.train.rng.seed(0)
    learn.fit(1)


class SeldomFlip(fastai.RandTransform):
    def __init__(self):
        super().__init__(p=0.01)

    def encodes(self, photo: fastai.PILImage):
        return photo.flip_lr()  # a method that importing fastai gives to Pillow's images


TWO_SAVERS = [fastai.SaveModelCallback("train_loss"), fastai.SaveModelCallback("valid_loss")]
REFUSED = [
    ("acts on the Learner's scores", from_the_lowered_rate),
    ("acts on the Learner's scores", for_the_epochs_that_are_left),
    (
        "decision on `0.5 < loss < 0.9` in epochs_for",
        between_fits(lambda learn: learn.fit(epochs_for(learn.validate()[0]))),
    ),
    ("metric sure, which a callback watches", with_a_changed_metric),
    ("two SaveModelCallbacks", lambda learn: learn.fit(2, cbs=TWO_SAVERS)),
    ("Callback, which changes the weights", late("after_step", lambda learn: weight_of(learn).data.clamp_(-5, 5))),
    ("changes WEIGHTS", with_its_own_loss(late("before_batch", lambda learn: WEIGHTS.mul_(2)))),
    ("changes Weighted", with_its_own_loss(setting(lambda learn: Weighted, "scale", 2, 1))),
    ("changes CFG", with_its_own_loss(setting(lambda learn: CFG, "margin", 2, 1))),
    ("torch.autocast", inside(lambda learn: torch.autocast("cpu", torch.bfloat16))),
    ("hook on all modules", inside(lambda learn: nn.modules.module.register_module_forward_hook(clamp))),
    ("hook on the layer PoolFlatten", inside(lambda learn: fastai.Hook(learn.model[1], clamp))),
    ("Resize, which was given a function", with_other_crops),
    ("loader with its own randomize", in_one_order),
    ("failing without fastai.*flip_lr", with_item_transform(SeldomFlip)),
    ("ZeroDivisionError", between_fits(lambda learn: 1 / (learn.validate()[0] > 100))),
    ("acts on the Learner's scores", between_fits(lambda learn: learn.validate()[0] > 100 and learn.fit(1))),
    ("acts on the Learner's scores", between_fits(lambda learn: learn.recorder.values[-1][1] < 0.1 and learn.fit(1))),
    ("acts on the Learner's scores", between_fits(without_the_worst_photo)),
    ("acts on the Learner's scores", with_the_better_stage),
    ("acts on the Learner's scores", with_a_metric_that_acts),
    ("acts on the Learner's scores", lambda learn: learn.fit(4, cbs=KeepTheBest()) or learn.load("best")),
    ("changes the weights by itself", between_fits(lambda learn: weight_of(learn).data.clamp_(-100, 100))),
    ("changes the weights by itself", lambda learn: (learn.fit(1), learn.model.train()(learn.dls.one_batch()[0]))),
    ("optimizer's averages", between_fits(lambda learn: learn.opt.state[weight_of(learn)]["sqr_avg"].clamp_(max=1))),
    ("changes the network", between_fits(lambda learn: learn.model.append(nn.Dropout()))),
    ("changes the network", between_fits(lambda learn: setattr(learn.model[0][1], "momentum", 0.5))),
    ("changes SCALE, which your code reads", with_a_changed_global),
    ("Callback, which changes the weights", late("after_batch", lambda learn: learn.model(learn.x))),
    ("Callback, which changes the gradients", late("before_step", lambda learn: weight_of(learn).grad.clamp_(-9, 9))),
    ("Callback, which changes the optimizer's", late("after_batch", lambda learn: learn.opt.hypers[0].update(wd=2))),
    ("Callback, which changes the batch", late("after_pred", lambda learn: learn.pred.clamp_(-1e9, 1e9))),
    ("Callback, which changes the mode", late("after_batch", lambda learn: learn.model.eval())),
    ("Callback, which changes the training photos", late("after_batch", lambda learn: learn.dls.train.items.reverse())),
    ("Callback, which cuts training short", late("after_batch", stop)),
    ("StopWhenGood, which cuts training short", lambda learn: learn.fit(2, cbs=StopWhenGood())),
    ("changes the loss", lambda learn: (setattr(learn, "loss_func", WarmingUp()), learn.fit(1))),
    ("photos or their transforms", lambda learn: (learn.dls.add_tfms([Fading()], "after_batch"), learn.fit(1))),
    ("changes the weights", for_a_moment(*[lambda learn: weight_of(learn).data.neg_()] * 2)),
    ("changes which layers train", setting(weight_of, "requires_grad", False, True)),
    ("changes the network", setting(lambda learn: learn.model[0][1], "momentum", 0.5, 0.1)),
    ("changes another callback", setting(lambda learn: learn.gradient_clip, "max_norm", 0.1, 1.0)),
    ("changes the training photos", setting(lambda learn: learn.dls.train.after_item[0], "method", "squish", "crop")),
    ("hook on the gradient", late("after_batch", lambda learn: weight_of(learn).register_hook(torch.sign))),
    ("method _step", late("after_batch", lambda learn: setattr(learn, "_step", lambda: None))),
    ("decision on `abs.* in StopWhenLevel.after_epoch", lambda learn: learn.fit(3, cbs=StopWhenLevel())),
    ("decision on `time.time", lambda learn: learn.fit(1, cbs=TimeLimit())),
    ("decision on `Path", lambda learn: learn.fit(1, cbs=fastai.Callback(after_epoch=stop_when_told))),
    ("source cannot be found", eval("lambda learn: learn.fit(1) or learn.validate()[0] == 1 and learn.fit(1)")),
    ("Patient, which builds on", lambda learn: learn.fit(9, cbs=Patient(patience=8))),
    ("decision on `0.5 < loss < 0.9`", more_if_middling),
    ("decision on `len", more_while_it_helps),
    ("deletes photos", between_fits(lambda learn: learn.dls.items[0].unlink())),
    ("deletes photos", between_fits(lambda learn: shutil.copy(one := learn.dls.items[0], one.with_stem("copy")))),
    ("shell command `rm photo.jpg`", between_fits(lambda learn: os.system("rm photo.jpg"))),
    ("Relabel, which changes the labels", with_item_transform(Relabel)),
    ("not given the photo's target", with_item_transform(MirrorOneClass)),
    ("another Learner", lambda learn: fastai.Learner(learn.dls, learn.model).fit(1)),
    ("ZeroDivisionError", lambda learn: 1 / 0),
    ("never trains", lambda learn: None),
    ("must be a function", 3),
]


@pytest.mark.parametrize("words, fit", REFUSED)
def test_a_fit_that_cannot_be_ported_is_refused_by_name(photos, tmp_path, words, fit):
    with pytest.raises(InputError, match=words):
        port(small_learner(photos, path=tmp_path), tmp_path / "out", fit)
    assert not any(tmp_path.iterdir()) and SCALE == 1


@pytest.mark.parametrize("column", [0, 1])
def test_a_change_to_one_image_or_label_in_memory_is_named_and_undone(tmp_path, column):
    dataset = TensorDataset(torch.ones(200, 3, 8, 8), torch.ones(200, dtype=torch.int64))
    dls = fastai.DataLoaders(DataLoader(dataset, 50), DataLoader(dataset, 50))
    learn = small_learner(None, dls, loss_func=fastai.CrossEntropyLossFlat())
    with pytest.raises(InputError, match="changes the contents of a Dataset"):
        port(learn, tmp_path, between_fits(lambda learn: dataset.tensors[column][101].zero_()))
    assert dataset.tensors[column].all()


class Noisy(DataLoader):
    def __iter__(self):
        return ((images + torch.randn_like(images), labels) for images, labels in super().__iter__())


class SeldomFlipped(TensorDataset):
    def __getitem__(self, index):
        image, label = super().__getitem__(index)
        return image.flip(-1) if label == 2 and random.random() < 0.001 else image, label


class OnlyMostPhotos(Arrays):
    def __getitem__(self, index):
        return (torch.zeros(3, 8, 8), 0) if index == 2 else super().__getitem__(index)


def seldom(usual, other):
    return lambda file: other(file) if random.random() < 0.001 else usual(file)


def from_getters(photos, get_x=fastai.noop, get_y=fastai.parent_label):
    blocks, files = (fastai.ImageBlock, fastai.CategoryBlock), fastai.get_image_files(photos)
    block = fastai.DataBlock(blocks, get_x=get_x, get_y=get_y, item_tfms=fastai.Resize(8))
    return block.dataloaders(files, bs=4, num_workers=0, device="cpu").train


ROWS = TensorDataset(torch.ones(12, 3, 8, 8), torch.arange(12) % 3)
SHRINK = transforms.Compose([transforms.ToTensor(), transforms.Resize((8, 8))])
OTHER_LOADERS = {
    "own sampler": lambda photos: DataLoader(ROWS, 4, sampler=torch.utils.data.RandomSampler(ROWS, replacement=True)),
    "Noisy, which has its own __iter__": lambda photos: Noisy(ROWS, 4),
    "random changes of its own": lambda photos: DataLoader(SeldomFlipped(*ROWS.tensors), 4),
    "photo by photo": lambda photos: DataLoader(OnlyMostPhotos(photos, SHRINK), 4),
    "files that are drawn": partial(from_getters, get_x=seldom(Path, lambda file: next(file.parent.iterdir()))),
    "labels that are drawn": partial(from_getters, get_y=seldom(fastai.parent_label, lambda file: "disc")),
}


@pytest.mark.parametrize("words", OTHER_LOADERS)
def test_a_loader_that_a_short_run_would_not_tell_from_a_plain_one_is_named(photos, tmp_path, words):
    loader = OTHER_LOADERS[words](photos)
    learn = small_learner(None, fastai.DataLoaders(loader, loader), loss_func=fastai.CrossEntropyLossFlat())
    with pytest.raises(InputError, match=words):
        port(learn, tmp_path, one_epoch)


def test_a_patch_of_fastai_is_named(photos, tmp_path, monkeypatch):
    step = fastai.Optimizer.step
    monkeypatch.setattr(fastai.Optimizer, "step", lambda self: step(self))
    with pytest.raises(InputError, match="your patch of fastai's Optimizer.step"):
        port(small_learner(photos), tmp_path, one_epoch)


def test_what_is_no_learner_with_photos_gets_a_sentence(photos, tmp_path):
    learn = small_learner(photos)
    learn.dls = learn.dls.new_empty()
    with pytest.raises(InputError, match="no photos"):
        port(learn, tmp_path, one_epoch)
    with pytest.raises(InputError, match="rawtorch.convert"):
        port("export.pkl", tmp_path, one_epoch)


class UsesAPatch(nn.Module):
    def forward(self, features):
        return features + 0 * len(Path().ls())  # a method that importing fastai gives to Path


def test_code_that_needs_fastais_patches_is_not_proved(photos, tmp_path):
    learn = small_learner(photos)
    learn.model.append(UsesAPatch())
    with pytest.raises(InputError, match="failing without fastai.*'ls'"):
        port(learn, tmp_path, one_epoch)


MISTAKES = [
    ("step 1, in the batches", "train.py", "max_deg=10.0", "max_deg=11.0"),
    ("step 1, in the batches", "train.py", "alpha=0.4", "alpha=1.0"),
    ("step 2, in the weights", "train.py", "eps=1e-05", "eps=1e-08"),
    ("step 2, in the weights", "train.py", '"weight_decay": 0.0', '"weight_decay": 0.01'),
    ("step 1, in the gradients", "train.py", "accumulate=8", "accumulate=32"),
    ("step 1, in the logits", "train.py", "Dropout(0.25)", "Dropout(0.2)"),
    ("in the rates", "train.py", "div=5.0", "div=5.1"),
    ("number of steps", "train.py", "BATCH_SIZE = 6", "BATCH_SIZE = 4"),
    ("in error_rate", "parts.py", "1 - accuracy(", "accuracy("),
    ("predict.py gives", "predict.py", ".softmax(dim=0)", ".sigmoid()"),
]


@pytest.mark.parametrize("where, file, right, wrong", MISTAKES)
def test_the_proof_finds_a_mistake_in_the_written_code(photos, tmp_path, monkeypatch, where, file, right, wrong):
    render = porting.render

    def render_wrongly(*arguments):
        modules = render(*arguments)
        assert right in modules[file]
        return modules | {file: modules[file].replace(right, wrong)}

    monkeypatch.setattr(porting, "render", render_wrongly)
    callbacks = [fastai.GradientAccumulation(8), fastai.MixUp()]
    learn = small_learner(photos, loaders(photos, batch_tfms=fastai.aug_transforms()), metrics=fastai.error_rate)
    learn.model.insert(2, nn.Dropout(0.25))
    with pytest.raises(InputError, match=where):
        port(learn, tmp_path, lambda learn: learn.fit_one_cycle(2, div=5.0, cbs=callbacks))


# ---- The user's things ----


def test_the_learner_and_its_files_stay_as_they_were(photos, tmp_path):
    learn = learner(photos, path=tmp_path, metrics=lambda logits, targets: fastai.L([0.0])[0])
    stage, submission = learn.save("stage1"), tmp_path / "submission.csv"
    submission.write_text("mine")
    saved, attributes, state = stage.read_bytes(), dict(vars(learn)), torch.get_rng_state()
    weights = [weight.clone() for weight in learn.model.state_dict().values()]

    def fit(learn):
        learn.fine_tune(1, cbs=[fastai.SaveModelCallback(fname="stage1"), fastai.CSVLogger()])
        learn.save("stage1")
        learn.export()
        learn.load("stage1")
        probabilities, _ = learn.tta(dl=learn.dls.test_dl(learn.dls.valid.items))
        submission.write_text(str(probabilities))

    project = port(learn, tmp_path / "out", fit)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["models", "out", "submission.csv"]
    assert (stage.read_bytes(), submission.read_text()) == (saved, "mine")
    assert vars(learn).keys() == attributes.keys() and all(vars(learn)[name] is attributes[name] for name in attributes)
    assert all(map(torch.equal, weights, learn.model.state_dict().values()))
    assert all(weight.grad is None and weight.dtype == torch.float32 for weight in learn.model.parameters())
    assert torch.equal(state, torch.get_rng_state()) and learn.opt is None
    for text in (repr(project), (tmp_path / "out/README.md").read_text()):
        assert "CSVLogger is left out" in text and "metric <lambda> is left out" in text


def test_an_earlier_port_is_replaced_only_when_asked(photos, tmp_path):
    learn = small_learner(photos)
    (tmp_path / "train.py").write_text("mine")
    with pytest.raises(InputError, match="not a port"):
        port(learn, tmp_path, one_epoch, overwrite=True)
    for name in ("learner.safetensors", "trained.safetensors", "notes.txt"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="overwrite=True"):
        port(learn, tmp_path, one_epoch)
    port(learn, tmp_path, one_epoch, overwrite=True)
    assert (tmp_path / "notes.txt").read_text() == "mine" and not (tmp_path / "trained.safetensors").exists()


# ---- The project ----

ODD_NAMES = ['it\'s "{x}", \\n', "two\nlines  # é猫", "'''); raise SystemExit #"]


@pytest.fixture(scope="module")
def ported(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ported")
    for name, odd_name in zip(("Cross", "disc", "triangle"), ODD_NAMES, strict=True):
        shutil.copytree(photos / name, folder / 'my "photos", {all}' / odd_name)
    batch_tfms = [*fastai.aug_transforms(size=32, min_scale=0.75), fastai.Normalize.from_stats(*fastai.imagenet_stats)]
    learn = learner(None, loaders(folder / 'my "photos", {all}', batch_tfms=batch_tfms), metrics=fastai.error_rate)
    proved(learn, folder / "out", fine_tune)
    return learn, folder / "out"


def test_the_project_is_short_and_can_be_handed_on(ported):
    _, out = ported
    lines = (out / "train.py").read_text().splitlines()
    assert len(lines) <= 250 and lines.index("LR = 0.002") < 50 and "        loss.backward()" in lines
    assert json.loads((out / "classes.json").read_text()) == sorted(ODD_NAMES)
    for file in out.iterdir():
        assert str(out.parent).encode() not in file.read_bytes()
        assert file.stat().st_mode == (out / "train.py").stat().st_mode
    required = [line.split("==")[0] for line in (out / "requirements.txt").read_text().split()]
    assert required == ["numpy", "pillow", "safetensors", "timm", "torch", "torchvision", "tqdm"]

    before = set(out.iterdir())
    assert "--resume" in run_script(out / "train.py", ["--help"], out) and set(out.iterdir()) == before


def test_predict_takes_files_and_folders_and_gives_the_learners_answers(ported):
    learn, out = ported
    folder = learn.dls.valid.items[0].parent
    done = subprocess.run(
        [sys.executable, out / "predict.py", "gone.jpg", folder, "--batch-size", "3"], capture_output=True
    )
    assert done.returncode == 1 and b"Cannot read gone.jpg" in done.stderr and b"may be untrained" in done.stderr
    rows = rows_of(done.stdout.decode())
    assert [row["file"] for row in rows] == sorted(map(str, folder.iterdir()))
    with learn.no_bar():
        label, _, probabilities = learn.predict(rows[-1]["file"])
    assert (rows[-1]["label"], float(rows[-1]["confidence"])) == (
        label,
        pytest.approx(probabilities.max().item(), abs=1e-5),
    )


def test_an_interrupted_run_predicts_from_its_checkpoint_and_resumes_exactly(ported, tmp_path, monkeypatch):
    learn, out = ported
    run_script(out / "train.py", ["--out", "whole", "--epochs", 3, "--lr", 0.01], tmp_path)
    with monkeypatch.context() as patches, pytest.raises(ScriptError):
        patches.setattr(torch, "manual_seed", partial(fail_at, iter(range(4)), torch.manual_seed))
        run_script(out / "train.py", ["--out", "cut", "--epochs", 3, "--lr", 0.01], tmp_path)
    assert [(row["stage"], row["epoch"]) for row in rows_of((tmp_path / "cut/log.csv").read_text())][-1] == ("2", "2")
    photo = learn.dls.valid.items[0]
    assert run_script(out / "predict.py", ["--run", "cut", photo], tmp_path) != run_script(
        out / "predict.py", [photo], out
    )
    for options, words in (([], "unfinished run"), (["--resume", "--lr", 1], "was started with")):
        with pytest.raises(ScriptError, match=words):
            run_script(out / "train.py", ["--out", "cut", *options], tmp_path)

    run_script(out / "train.py", ["--out", "cut", "--resume"], tmp_path)
    whole, resumed = (load_file(tmp_path / run / "trained.safetensors") for run in ("whole", "cut"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert (tmp_path / "whole/log.csv").read_text() == (tmp_path / "cut/log.csv").read_text()


def fail_at(calls_left, function, *arguments):
    next(calls_left)
    return function(*arguments)


def test_the_project_trains_on_other_classes(ported, photos, tmp_path):
    _, out = ported
    for name in ("Cross", "disc"):
        shutil.copytree(photos / name, tmp_path / "other" / name.upper())
    run_script(out / "train.py", ["--data", "other", "--out", "run", "--epochs", 1], tmp_path)
    assert load_file(tmp_path / "run/trained.safetensors")["head.7.weight"].shape[0] == 2
    rows = rows_of(run_script(out / "predict.py", ["--run", "run", "other"], tmp_path))
    assert len(rows) == 12 and {row["label"] for row in rows} <= {"CROSS", "DISC"}


def test_other_classes_start_from_the_pretrained_weights_and_not_from_the_trained_ones(photos, tmp_path):
    learn = fastai.vision_learner(loaders(photos), "mobilenetv3_small_100.lamb_in1k")
    name, pretrained = "body.model.conv_stem.weight", learn.model[0].model.conv_stem.weight.detach().clone()
    with learn.no_bar(), learn.no_logging():
        learn.fine_tune(1)
    proved(learn, out := tmp_path / "out", one_epoch)
    run_script(out / "train.py", ["--data", photos, "--lr", 0], tmp_path)
    assert not torch.equal(load_file(out / "learner.safetensors")[name], pretrained)
    assert torch.equal(load_file(out / "trained.safetensors")[name], pretrained)


def test_a_project_that_has_moved_asks_for_its_photos_and_writes_files_that_others_can_read(ported, tmp_path):
    learn, out = ported
    moved = shutil.copytree(out, tmp_path / "moved")
    with pytest.raises(ScriptError, match="give its folder as --photos"):
        run_script(moved / "train.py", [], tmp_path)
    run_script(moved / "train.py", ["--photos", learn.dls.path, "--out", "run"], tmp_path)
    (tmp_path / "plain.txt").touch()
    modes = {file.name: file.stat().st_mode for file in (tmp_path / "run").iterdir()}
    usual = (tmp_path / "plain.txt").stat().st_mode
    assert modes == dict.fromkeys(["checkpoint.pt", "log.csv", "trained.safetensors"], usual)


def test_a_resumed_run_keeps_the_gradients_that_were_waiting_and_other_labels_must_be_numbers(photos, tmp_path):
    learn = EXAMPLES["regression"].build(photos)  # two batches of six in an epoch, so one waits after the second
    proved(learn, out := tmp_path / "out", lambda learn: learn.fit(3, cbs=fastai.GradientAccumulation(18)))
    (tmp_path / "labels.csv").write_text((out / "items.csv").read_text())
    train = partial(run_script, out / "train.py", folder=tmp_path)
    train(["--out", "whole"])
    with pytest.MonkeyPatch.context() as patches, pytest.raises(ScriptError):
        patches.setattr(torch, "manual_seed", partial(fail_at, iter(range(2)), torch.manual_seed))
        train(["--out", "cut"])
    train(["--out", "cut", "--resume"])
    assert (tmp_path / "whole/log.csv").read_text() == (tmp_path / "cut/log.csv").read_text()

    train(["--out", "other", "--data", "labels.csv", "--photos", photos, "--epochs", 1])
    with pytest.raises(ScriptError, match="stopped, and said: This model needs 1 number"):
        train(["--out", "other", "--data", photos])


def test_a_later_run_loses_nothing_and_a_bad_one_gets_a_sentence(ported, photos, tmp_path):
    _, out = ported
    train = partial(run_script, out / "train.py", folder=tmp_path)
    train(["--out", "run", "--epochs", 1])
    first = (tmp_path / "run/trained.safetensors").read_bytes()
    shutil.copytree(photos / "disc", tmp_path / "one/disc")
    (shutil.copytree(photos, tmp_path / "damaged") / "disc/disc_1.jpg").write_text("no photo")
    bad = {"diverged": ["--lr", 1e30], "only the class": ["--data", "one"], "disc_1.jpg": ["--data", "damaged"]}
    for words, options in (bad | {"cannot use": ["--device", "gpu"], "2 or more": ["--batch-size", 0]}).items():
        with pytest.raises(ScriptError, match=f"stopped, and said: .*{words}"):
            train(["--out", "run", *options])
    assert (tmp_path / "run/trained.safetensors").read_bytes() == first
    train(["--out", "run", "--epochs", 2])
    assert (tmp_path / "run/earlier_1/trained.safetensors").read_bytes() == first
