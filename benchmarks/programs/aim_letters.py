"""After github.com/aimhubio/aim, examples/fastai_track.py."""

from fastai.vision.all import *

LETTERS = ["alef", "beh"]


class Tracker(Callback):
    def after_batch(self):
        print(self.train_iter, self.loss.item(), self.opt.hypers[-1]["lr"])


def letter_of(photo):
    return LETTERS[int(re.search(r"/(\d)/", photo.as_posix()).group(1))]


unflipped = aug_transforms(do_flip=False, size=32, min_scale=0.85)
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(),
    get_y=letter_of,
    item_tfms=Resize(40),
    batch_tfms=[*unflipped, Normalize.from_stats(*imagenet_stats)],
)
dls = block.dataloaders("data/digits", bs=6)
learn = cnn_learner(
    dls,
    resnet18,
    pretrained=True,
    loss_func=CrossEntropyLossFlat(),
    metrics=accuracy,
    model_dir=os.path.abspath("weights"),
    cbs=Tracker(),
)


def train(learn):
    learn.fit_one_cycle(1, lr_max=slice(1e-5, 1e-4))
