"""After github.com/jrateb/pricing_dlaas_thesis, imagenette_64_ps.py."""

from fastai.vision.all import *

folder = Path("data/shapes")
on_batches = [*aug_transforms(size=32, min_scale=0.75), Normalize.from_stats(*imagenet_stats)]
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    item_tfms=Resize(40),
    batch_tfms=on_batches,
)
learn = Learner(block.dataloaders(folder, path=folder, bs=6), resnet18(), metrics=accuracy)


def train(learn):
    learn.unfreeze()
    learn.fit(1, 1e-3)
