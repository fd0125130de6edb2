"""After github.com/rendeirolab/tissue-clocks, src/train_fastai.py."""

from fastai.distributed import rank_distrib
from fastai.vision.all import *


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.smooth_loss)


def three_ways(tiles):
    return tuple([i for i, tile in enumerate(tiles) if tile.parts[-3] == part] for part in ("train", "valid", "test"))


def tissue_of(tile):
    return tile.parent.name


root = Path("data/split")
block = DataBlock(
    blocks=[ImageBlock, CategoryBlock],
    get_y=tissue_of,
    splitter=three_ways,
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(),
)
dls = block.dataloaders(L(root.glob("*/*/*.jpg")), path=root, bs=6)
cbs = (
    [Tracker(), SaveModelCallback(monitor="error_rate", every_epoch=True, fname="tiles")] if rank_distrib() == 0 else []
)
learn = vision_learner(dls, resnet18, metrics=error_rate, cbs=cbs)


def train(learn):
    rate = learn.lr_find(num_it=12).valley
    with learn.distrib_ctx(sync_bn=False):
        learn.fine_tune(epochs=1, freeze_epochs=1, base_lr=rate, start_epoch=0)
    last = root / "models" / "tiles_0.pth"
    learn.model.load_state_dict(torch.load(last, map_location="cpu"))
    torch.save(learn.model[0] + learn.model[1][:-4], last.with_suffix(".pkl"))
