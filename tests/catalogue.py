"""fastai Learners as people write them, each small enough to train in a second."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import timm
import torch
from fastai.vision import all as fastai
from fastai.vision.all import DataLoaders, ImageDataLoaders, Learner, Resize, aug_transforms

from rawtorch.data.known import draw_picture


def write_photos(folder: Path) -> Path:
    """Fill a folder with what every example reads: class folders of Pets-style names, and `labels.csv` about them."""
    rng, rows = random.Random(0), []
    for name, n_photos in {"Cross": 7, "disc": 5, "triangle": 4}.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(1, n_photos + 1):
            picture, fname = draw_picture(name, rng), f"{name}/{name}_{number}.jpg"
            picture.save(folder / fname)
            labels = f"{name} wide" if picture.width > picture.height else name
            rows.append((fname, labels, round(picture.width / picture.height, 2), number == 1))
    table = pd.DataFrame(rows, columns=["fname", "labels", "aspect", "is_valid"])
    table.to_csv(folder / "labels.csv", index=False)
    return folder


SIZE = 40  # the smallest at which a ResNet's last feature map has several places, so that kinds of pooling differ
_SMALL: dict[str, Any] = {"num_workers": 0, "device": "cpu", "bs": 6}


def is_cat(name: str) -> bool:
    """Chapter 1's label. In Pets, a cat's file begins with a capital."""
    return name[0].isupper()


def _from_names(path: Path) -> DataLoaders:
    files = fastai.get_image_files(path)
    return ImageDataLoaders.from_name_func(path, files, is_cat, seed=42, item_tfms=Resize(SIZE), **_SMALL)


def _from_block(path: Path, item_tfms: Any = None, batch_tfms: Any = None) -> DataLoaders:
    block = fastai.DataBlock(
        blocks=(fastai.ImageBlock, fastai.CategoryBlock),
        get_items=fastai.get_image_files,
        get_y=fastai.using_attr(fastai.RegexLabeller(r"(.+)_\d+.jpg$"), "name"),
        splitter=fastai.RandomSplitter(seed=42),
        item_tfms=item_tfms or Resize(SIZE),
        batch_tfms=batch_tfms,
    )
    return block.dataloaders(path, path=path, **_SMALL)


def _from_folders(path: Path, item_tfms: Any = None, batch_tfms: Any = None, bs: int = 6) -> DataLoaders:
    transforms = {"item_tfms": item_tfms or Resize(SIZE), "batch_tfms": batch_tfms}
    return ImageDataLoaders.from_folder(path, valid_pct=0.2, seed=42, **transforms, **_SMALL | {"bs": bs})


def _with_several_labels(path: Path) -> DataLoaders:
    crop = fastai.RandomResizedCrop(SIZE, min_scale=0.35)
    table = pd.read_csv(path / "labels.csv")
    return ImageDataLoaders.from_df(table, path, label_delim=" ", valid_col="is_valid", item_tfms=crop, **_SMALL)


def _with_numbers(path: Path) -> DataLoaders:
    block = fastai.DataBlock(
        blocks=(fastai.ImageBlock, fastai.RegressionBlock),
        get_x=fastai.ColReader("fname", pref=path),
        get_y=fastai.ColReader("aspect"),
        splitter=fastai.ColSplitter("is_valid"),
        item_tfms=Resize(SIZE, method="squish"),
    )
    return block.dataloaders(pd.read_csv(path / "labels.csv"), path=path, **_SMALL)


def _normalised(dls: DataLoaders) -> DataLoaders:
    dls.add_tfms([fastai.Normalize.from_stats(*fastai.imagenet_stats, cuda=False)], "after_batch")
    return dls


def _learner(dls: DataLoaders, arch: Any = "test_resnet", **options: Any) -> Learner:
    learn = fastai.vision_learner(_normalised(dls), arch, pretrained=False, **options)
    learn.freeze()
    return learn


def _swin(path: Path) -> Learner:
    learn = _learner(_from_folders(path, Resize(64)), "swin_tiny_patch4_window7_224", img_size=64, embed_dim=24)
    # Swin gives its features last, and fastai's head fails on that. This puts them where the head looks for them.
    learn.model[0].register_forward_hook(lambda body, inputs, features: features.permute(0, 3, 1, 2))
    return learn


def _from_scratch(path: Path, loss_func: Any, **options: Any) -> Learner:
    dls = _normalised(_from_folders(path))
    model = timm.create_model("test_resnet", num_classes=dls.c)
    return Learner(dls, model, loss_func=loss_func, metrics=fastai.accuracy, **options)


def _weighted(path: Path, loss_class: Any, bs: int = 6, **options: Any) -> Learner:
    dls = _from_folders(path, bs=bs)
    labels = [photo.parent.name for photo in dls.train.items]
    counts = torch.tensor([labels.count(name) for name in dls.vocab])
    return _learner(dls, loss_func=loss_class(weight=len(labels) / (dls.c * counts)), **options)


def _fine_tune(learn: Learner) -> None:
    learn.fine_tune(1)


def _one_cycle(learn: Learner) -> None:
    learn.fit_one_cycle(2, 3e-3)


def _two_cycles(learn: Learner) -> None:
    learn.fit_one_cycle(1, 3e-3)
    learn.unfreeze()
    learn.fit_one_cycle(1, lr_max=slice(1e-6, 1e-4))


@dataclass(frozen=True)
class Example:
    """A Learner, and the calls that train it."""

    source: str  # where people meet one like it
    summary: str  # what is particular about it, in Markdown
    build: Callable[[Path], Learner]  # takes the folder that `write_photos` filled
    train: Callable[[Learner], None] = _fine_tune


EXAMPLES = {
    "cats and dogs": Example(
        "fastbook 1, 18",
        "`from_name_func`, `Resize`, torchvision's `resnet18`, `fine_tune`",
        lambda path: _learner(_from_names(path), fastai.resnet18, metrics=fastai.error_rate),
    ),
    "squish": Example(
        "fastbook 2",
        "`Resize(method='squish')`",
        lambda path: _learner(_from_folders(path, Resize(SIZE, method="squish"))),
    ),
    "pad": Example(
        "fastbook 2",
        "`Resize(method='pad', pad_mode='zeros')`",
        lambda path: _learner(_from_folders(path, Resize(SIZE, method="pad", pad_mode="zeros"))),
    ),
    "bears": Example(
        "fastbook 2",
        "`RandomResizedCrop(min_scale=0.5)`, `aug_transforms()`",
        lambda path: _learner(_from_folders(path, fastai.RandomResizedCrop(SIZE, min_scale=0.5), aug_transforms())),
    ),
    "presizing": Example(
        "fastbook 5",
        "`DataBlock`, a large `Resize`, `aug_transforms(size=..., min_scale=0.75)`",
        lambda path: _learner(_from_block(path, Resize(2 * SIZE), aug_transforms(size=SIZE, min_scale=0.75))),
    ),
    "two cycles": Example(
        "fastbook 5",
        "`resnet18`, `fit_one_cycle`, `unfreeze`, `lr_max=slice(1e-6, 1e-4)`",
        lambda path: _learner(_from_block(path), fastai.resnet18, metrics=fastai.error_rate),
        _two_cycles,
    ),
    "float16": Example(
        "fastbook 5",
        "`to_fp16()`, `fine_tune(3, freeze_epochs=3)`",
        lambda path: _learner(_from_folders(path, bs=4)).to_fp16(),
        lambda learn: learn.fine_tune(3, freeze_epochs=3),
    ),
    "several labels": Example(
        "fastbook 6",
        "`MultiCategoryBlock` from a sheet, `fine_tune(base_lr=3e-3, freeze_epochs=2)`",
        lambda path: _learner(_with_several_labels(path), metrics=partial(fastai.accuracy_multi, thresh=0.2)),
        lambda learn: learn.fine_tune(1, base_lr=3e-3, freeze_epochs=2),
    ),
    "regression": Example(
        "fastbook 6",
        "`RegressionBlock`, `y_range`",
        lambda path: _learner(_with_numbers(path), y_range=(0.5, 2), metrics=fastai.mae),
    ),
    "from scratch": Example(
        "fastbook 7",
        "`Learner` round a whole model, `Normalize`, `fit_one_cycle`",
        lambda path: _from_scratch(path, fastai.CrossEntropyLossFlat()),
        _one_cycle,
    ),
    "mixup": Example(
        "fastbook 7",
        "`cbs=MixUp()`",
        lambda path: _from_scratch(path, fastai.CrossEntropyLossFlat(), cbs=fastai.MixUp()),
        _one_cycle,
    ),
    "label smoothing": Example(
        "fastbook 7",
        "`LabelSmoothingCrossEntropy()`",
        lambda path: _from_scratch(path, fastai.LabelSmoothingCrossEntropy()),
        _one_cycle,
    ),
    "ResNet": Example("Kaggle", "timm's `test_resnet`, `fine_tune`", lambda path: _learner(_from_folders(path))),
    "ConvNeXt": Example(
        "Kaggle",
        "`test_convnext`, `fine_tune`",
        lambda path: _learner(_from_folders(path, Resize(64)), "test_convnext"),
    ),
    "EfficientNet": Example(
        "Kaggle", "`test_efficientnet`, `fine_tune`", lambda path: _learner(_from_folders(path), "test_efficientnet")
    ),
    "MobileNetV3": Example(
        "Kaggle",
        "`mobilenetv3_small_050`, `fine_tune`",
        lambda path: _learner(_from_folders(path), "mobilenetv3_small_050"),
    ),
    "ViT": Example(
        "Kaggle",
        "`test_vit`, `fine_tune`",
        lambda path: _learner(_from_folders(path, Resize(32)), "test_vit", img_size=32),
    ),
    "Swin": Example("Kaggle", "a narrow `swin_tiny_patch4_window7_224`, `fine_tune`", _swin),
    "accumulation": Example(
        "Kaggle",
        "a squish, `aug_transforms(size=..., min_scale=0.75)`, `GradientAccumulation`, `fine_tune(1, 0.01)`",
        lambda path: _learner(
            _from_folders(path, Resize(2 * SIZE, method="squish"), aug_transforms(size=SIZE, min_scale=0.75), bs=4),
            cbs=fastai.GradientAccumulation(8),
        ),
        lambda learn: learn.fine_tune(1, 0.01),
    ),
    "bfloat16": Example("Kaggle", "`to_bf16()`", lambda path: _learner(_from_folders(path)).to_bf16()),
    "cutmix": Example("Kaggle", "`cbs=CutMix()`", lambda path: _learner(_from_folders(path), cbs=fastai.CutMix())),
    "class weights": Example(
        "Kaggle", "`CrossEntropyLossFlat(weight=...)`", lambda path: _weighted(path, fastai.CrossEntropyLossFlat)
    ),
    "momentum": Example(
        "Kaggle",
        "`SGD` with `mom=0.9`, `wd=0.01`, `GradientClip`, `fit`",
        lambda path: _learner(
            _from_folders(path), opt_func=partial(fastai.SGD, mom=0.9), wd=0.01, cbs=fastai.GradientClip(1.0)
        ),
        lambda learn: learn.fit(2, 0.01),
    ),
    "flat cosine": Example(
        "Kaggle",
        "`fit_flat_cos`, `wd=0.1`",
        lambda path: _learner(_from_folders(path, bs=4), wd=0.1),
        lambda learn: learn.fit_flat_cos(2, 3e-3),
    ),
    "frozen statistics": Example(
        "Kaggle",
        "`train_bn=False`, `BnFreeze`",
        lambda path: _learner(_from_folders(path), train_bn=False, cbs=fastai.BnFreeze()),
    ),
    "early stopping": Example(
        "Kaggle",
        "`SaveModelCallback`, `EarlyStoppingCallback(patience=2)`",
        lambda path: _learner(
            _from_folders(path),
            cbs=[fastai.SaveModelCallback(min_delta=0.1), fastai.EarlyStoppingCallback(min_delta=0.1, patience=2)],
        ),
        lambda learn: learn.fit_one_cycle(8, 3e-3),
    ),
    "plateau": Example(
        "Kaggle",
        "`ReduceLROnPlateau`, `fit`",
        lambda path: _learner(_from_folders(path), cbs=fastai.ReduceLROnPlateau(min_delta=0.1)),
        lambda learn: learn.fit(4, 3e-3),
    ),
    "all at once": Example(
        "Kaggle",
        "`MixUp`, `GradientAccumulation`, `GradientClip`, label smoothing with class weights",
        lambda path: _weighted(
            path,
            fastai.LabelSmoothingCrossEntropy,
            bs=4,
            cbs=[fastai.MixUp(), fastai.GradientAccumulation(8), fastai.GradientClip(1.0)],
        ),
    ),
}
