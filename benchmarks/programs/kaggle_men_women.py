"""After a Kaggle notebook for the Men/Women Classification data set."""

from fastai.vision.all import *


def folder_of(file):
    return file.parent.stem


dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=folder_of,
    splitter=RandomSplitter(seed=42),
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(max_warp=0.0),
).dataloaders(Path("data/pair"), bs=6)
dls.show_batch(max_n=4)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(1, 8e-3)
    learn.show_results()
    Interpretation.from_learner(learn).plot_top_losses(4, figsize=(6, 4))
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fine_tune(1, 5e-6)
