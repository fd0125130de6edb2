"""After a script on GitHub that fine-tunes a ResNet-50 and saves only its weights, for Hugging Face."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(valid_pct=0.2, seed=42),
    get_y=parent_label,
    item_tfms=RandomResizedCrop(32, min_scale=0.5),
    batch_tfms=aug_transforms(),
).dataloaders(Path("data/shapes"), bs=8, num_workers=0)
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.save("weights")
