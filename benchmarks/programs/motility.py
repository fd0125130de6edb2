"""After github.com/joheras/Deep-Motility, training/Classification/MotilidadResnet50.py."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder("data/pair", item_tfms=Resize(32), batch_tfms=aug_transforms(), bs=9)
keep_best = SaveModelCallback(monitor="accuracy", fname="most-accurate")
learn = cnn_learner(dls, resnet18, metrics=[accuracy, F1Score(), Precision(), Recall()], cbs=[keep_best])


def train(learn):
    learn.fine_tune(2, freeze_epochs=2)
    learn.save("final")
