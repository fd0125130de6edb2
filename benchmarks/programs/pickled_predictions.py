"""After github.com/AlgoveraAI/onshore, fast-classification.py."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder(
    Path("data/split"),
    train="train",
    valid="valid",
    item_tfms=RandomResizedCrop(32, min_scale=0.35),
    batch_tfms=Normalize.from_stats(*imagenet_stats),
    bs=2,
)
learn = cnn_learner(dls, resnet18, metrics=accuracy, pretrained=False)


def train(learn):
    learn.fit_one_cycle(1, 1e-3)
    chances, _ = learn.get_preds()
    Path("chances.pickle").write_bytes(pickle.dumps(chances))
