"""After github.com/kris-dev-hub/fastai-pneumonia-project, train_model.py."""

from fastai.vision.all import *

chests = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.2, seed=42),
    get_y=parent_label,
    item_tfms=[RandomResizedCrop(32, min_scale=0.4)],
)
learn = vision_learner(chests.dataloaders(Path("data/pair"), bs=6), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.export("chests.pkl")
