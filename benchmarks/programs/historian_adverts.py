"""After github.com/programminghistorian/jekyll, en/lessons/computer-vision-deep-learning-pt1.md."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_csv(
    path="data/table/",
    csv_fname="train.csv",
    folder="train/",
    fn_col="file",
    label_col="colour",
    item_tfms=Resize(32, ResizeMethod.Squish),
    seed=42,
    bs=6,
)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2)
