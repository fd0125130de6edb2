"""After github.com/fastai/fastai, nbs/examples/train_imagenette.py."""

from fastai.distributed import *
from fastai.vision.all import *


def loaders(side):
    block = DataBlock(
        blocks=(ImageBlock, CategoryBlock),
        splitter=GrandparentSplitter(),
        get_items=get_image_files,
        get_y=parent_label,
        item_tfms=[RandomResizedCrop(side, min_scale=0.35), FlipItem(0.5)],
        batch_tfms=[Normalize.from_stats(*imagenet_stats)],
    )
    return block.dataloaders("data/split", path="data/split", bs=4)


dls = rank0_first(loaders, 32)
net = xresnet18(n_out=dls.c, act_cls=Mish, sa=False, sym=0, pool=AvgPool)
optimiser = partial(ranger, mom=0.9, sqr_mom=0.99, eps=1e-6, beta=0.0)
learn = Learner(
    dls,
    net,
    opt_func=optimiser,
    metrics=[accuracy, partial(top_k_accuracy, k=2)],
    loss_func=LabelSmoothingCrossEntropy(),
)


def train(learn):
    with learn.parallel_ctx():
        learn.fit_flat_cos(2, 1e-2, wd=1e-2, cbs=[])
