"""After github.com/fastai/fastbook, clean/07_sizing_and_tta.ipynb."""

from fastai.vision.all import *


def loaders(batch_size, side):
    on_batches = [*aug_transforms(size=side, min_scale=0.75), Normalize.from_stats(*imagenet_stats)]
    block = DataBlock(
        blocks=(ImageBlock, CategoryBlock),
        get_items=get_image_files,
        get_y=parent_label,
        item_tfms=Resize(48),
        batch_tfms=on_batches,
    )
    return block.dataloaders(Path("data/shapes"), bs=batch_size)


learn = Learner(loaders(10, 32), xresnet18(), loss_func=CrossEntropyLossFlat(), metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1, 3e-3)
    learn.dls = loaders(8, 40)
    learn.fine_tune(1, 1e-3)
    probabilities, targets = learn.tta()
    print(accuracy(probabilities, targets).item())
