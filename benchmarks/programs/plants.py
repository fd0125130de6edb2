"""After github.com/IvanFuentesR/plants-fastai-model-study-club, plants.py."""

from fastai.vision.all import *

block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=Resize(24),
)
block = block.new(item_tfms=RandomResizedCrop(32, min_scale=0.5), batch_tfms=aug_transforms())
learn = vision_learner(block.dataloaders(Path("data/shapes"), bs=8), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.export()
