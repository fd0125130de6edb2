"""After github.com/dnth/dnth.github.io, content/portfolio/fastdup_manage_clean_curate/index.md."""

from fastai.vision.all import *

scenes = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(valid_pct=0.2, seed=42),
    get_y=parent_label,
    item_tfms=[Resize(24)],
    batch_tfms=aug_transforms(mult=1.5, size=40, min_scale=0.75),
)
learn = cnn_learner(scenes.dataloaders(Path("data/shapes"), bs=6), resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2, base_lr=1e-3)
