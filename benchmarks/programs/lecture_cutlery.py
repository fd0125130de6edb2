"""After github.com/anthonyjclark/cs152fa21, lectures/l02-fastai-SpoonOrFork-inclass.py."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder(Path("data/pair"), valid_pct=0.2, item_tfms=Resize(32), bs=6)
dls.show_batch()
print(len(dls.train_ds), len(dls.valid_ds))
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2, 1e-4)
