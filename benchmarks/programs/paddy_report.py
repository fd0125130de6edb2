"""After github.com/paddydoc/paddy-doctor-dataset, resnet34-with-fastai.ipynb."""

from fastai.vision.all import *
from sklearn.metrics import accuracy_score, classification_report

set_seed(42)
dls = ImageDataLoaders.from_folder(
    Path("data/shapes"),
    valid_pct=0.2,
    seed=42,
    bs=6,
    item_tfms=Resize(48, method="squish"),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
)
learn = vision_learner(dls, resnet18, metrics=error_rate).to_fp16()


def train(learn):
    learn.fine_tune(2, 0.005)
    print(error_rate(*learn.get_preds(dl=dls.valid)))
    print(error_rate(*learn.tta(dl=dls.valid)))
    held_out = get_image_files("data/split/test").sorted()
    shares, _ = learn.tta(dl=dls.test_dl(held_out))
    truths, guesses = [file.parent.name for file in held_out], dls.vocab[shares.argmax(dim=1)]
    print(classification_report(truths, guesses, digits=5), accuracy_score(truths, guesses))
