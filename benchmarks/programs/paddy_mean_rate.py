"""After github.com/boazfr1/Paddy-Doctor-competition, paddy.py."""

from fastai.vision.all import *

set_seed(42)
dls = ImageDataLoaders.from_folder(
    "data/shapes",
    valid_pct=0.2,
    seed=42,
    bs=6,
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
)
print(dls.vocab, len(dls.train_ds), len(dls.valid_ds))
learn = vision_learner(dls, "resnet18.tv_in1k", metrics=error_rate, path="./models").to_fp16()


def train(learn):
    found = learn.lr_find(num_it=30, suggest_funcs=(valley, slide))
    learn.fine_tune(1, (found.valley + found.slide) / 2)
    _, truths = learn.get_preds(dl=learn.dls.valid)
    shares, _ = learn.tta(dl=learn.dls.valid)
    print(1 - error_rate(shares, truths).item())
