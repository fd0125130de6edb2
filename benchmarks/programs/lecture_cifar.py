"""After github.com/anthonyjclark/cs152fa21, lectures/l21-convolutional-neural-networks.py."""

from fastai.vision.all import ImageDataLoaders, accuracy, cnn_learner, resnet18

dls = ImageDataLoaders.from_folder("data/digits", valid="valid", bs=6)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2)
