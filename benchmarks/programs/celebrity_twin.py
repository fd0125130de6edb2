"""After github.com/lennardong/fastai-projects, 00_celebrityTwin/01_train.py."""

from pathlib import Path

import fastai.vision.all as fv
import matplotlib.pyplot as plt
import pandas as pd

faces = fv.DataBlock(
    blocks=(fv.ImageBlock, fv.CategoryBlock),
    get_items=fv.get_image_files,
    splitter=fv.RandomSplitter(0.2, seed=42),
    get_y=fv.parent_label,
    item_tfms=fv.RandomResizedCrop(32, min_scale=0.5),
    batch_tfms=fv.aug_transforms(),
)
dls = faces.dataloaders(Path.cwd() / "data/shapes", bs=6)
learn = fv.vision_learner(dls=dls, arch=fv.resnet18, metrics=fv.error_rate, cbs=[fv.CSVLogger(fname="epochs.csv")])


def keep_figure(name):
    plt.savefig(f"{name}.png")
    plt.close()


def train(learn):
    learn.fine_tune(2)
    pd.read_csv("epochs.csv").plot(x="epoch", y=["train_loss", "valid_loss", "error_rate"])
    keep_figure("curves")
    mistakes = fv.ClassificationInterpretation.from_learner(learn)
    mistakes.plot_top_losses(4, nrows=2)
    keep_figure("worst")
    mistakes.plot_confusion_matrix(figsize=(3, 3))
    keep_figure("confusion")
    if any(isinstance(callback, fv.CSVLogger) for callback in learn.cbs):
        learn.remove_cbs(fv.CSVLogger)
    learn.export(Path.cwd() / "faces.pkl")
