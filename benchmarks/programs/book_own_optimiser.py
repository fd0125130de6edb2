"""After github.com/fastai/fastbook, clean/16_accel_sgd.ipynb."""

from fastai.vision.all import *


def track_squares(p, sqr_mom, squares=None, **_):
    before = torch.zeros_like(p.grad.data) if squares is None else squares
    return {"squares": sqr_mom * before + (1 - sqr_mom) * p.grad.data**2}


def scaled_step(p, lr, squares, eps, **_):
    p.data.addcdiv_(p.grad, squares.sqrt() + eps, value=-lr)


dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(valid_name="valid"),
    get_y=parent_label,
    item_tfms=Resize(40),
    batch_tfms=[*aug_transforms(min_scale=0.5, size=32), Normalize.from_stats(*imagenet_stats)],
).dataloaders("data/split", bs=6)
optimiser = partial(Optimizer, cbs=[track_squares, scaled_step], sqr_mom=0.99, eps=1e-7)
learn = vision_learner(dls, resnet18, pretrained=False, metrics=accuracy, opt_func=optimiser).to_fp16()


def train(learn):
    learn.fit_one_cycle(2, 0.003)
