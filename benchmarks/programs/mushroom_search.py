"""After a module on GitHub that tunes a classifier of mushrooms with Optuna, one trial."""

from fastai.vision.all import *


class Pruner(TrackerCallback):
    def after_epoch(self):
        super().after_epoch()
        print(self.epoch, self.recorder.final_record[self.idx])


set_seed(42)
changes = aug_transforms(
    mult=1.25,
    do_flip=True,
    flip_vert=True,
    max_rotate=25.0,
    min_zoom=0.75,
    max_zoom=1.8,
    max_warp=0.15,
    p_affine=0.05,
    xtra_tfms=[RandomErasing(p=0.2, sl=0.0, sh=0.3)],
)
dls = ImageDataLoaders.from_folder(
    "data/shapes",
    valid_pct=0.2,
    seed=42,
    item_tfms=Resize(32),
    shuffle=False,
    batch_tfms=[*changes, Normalize.from_stats(*imagenet_stats)],
    num_workers=0,
    bs=6,
)
set_seed(42)
scores = [accuracy, *(F1Score(average=how) for how in ("weighted", "micro", "macro"))]
learn = vision_learner(dls, models.resnet18, metrics=scores, wd=1e-3, loss_func=LabelSmoothingCrossEntropy())


def train(learn):
    watchers = [Pruner(monitor="valid_loss"), EarlyStoppingCallback(monitor="valid_loss", patience=5)]
    set_seed(42)
    learn.fit_flat_cos(1, slice(3e-3), pct_start=0.99, cbs=watchers)
    learn.unfreeze()
    learn.fit_flat_cos(2, slice(3e-3 / 50, 3e-3), pct_start=0.4, cbs=watchers)
    return learn.recorder.final_record[3]
