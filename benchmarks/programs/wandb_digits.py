"""After github.com/wandb/wandb, functional_tests/fastai/test_fastai.py."""

from fastai.vision.all import *


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.smooth_loss)


block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(),
    get_y=parent_label,
)
dls = block.dataloaders(Path("data/digits/train"), bs=6)  # as in the original, this leaves nothing to validate on
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fit(2, 1e-2, cbs=Tracker())
