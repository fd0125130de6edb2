"""After github.com/fastai/fastai, nbs/examples/distrib.py."""

from fastai.distributed import *
from fastai.vision.all import *

root = rank0_first(Path, "data/split")
dogs = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    splitter=GrandparentSplitter(valid_name="valid"),
    get_items=get_image_files,
    get_y=parent_label,
    item_tfms=[RandomResizedCrop(32), FlipItem(0.5)],
    batch_tfms=Normalize.from_stats(*imagenet_stats),
)
dls = dogs.dataloaders(root, path=root, bs=6)
learn = Learner(dls, xresnet18(n_out=10), metrics=[accuracy, top_k_accuracy]).to_fp16()


def train(learn):
    with learn.distrib_ctx():
        learn.fit_flat_cos(2, 1e-3, cbs=MixUp(0.1))
