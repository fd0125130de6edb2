"""After github.com/ninjalu/PropertySearch, main_fastai.py."""

from fastai.vision.all import *

rooms = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=RandomResizedCrop(32, min_scale=0.7),
)
learn = cnn_learner(rooms.dataloaders("data/shapes", bs=6), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
