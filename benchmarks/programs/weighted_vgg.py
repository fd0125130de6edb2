"""After a module on GitHub that gives a VGG class weights."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder("data/pair", item_tfms=Resize(32), bs=6)
learn = cnn_learner(dls, vgg11_bn, pretrained=False, metrics=[accuracy, Precision(), Recall(), F1Score()])
learn.loss_func = CrossEntropyLossFlat(weight=torch.FloatTensor([1.0, 3.0]))


def train(learn):
    learn.fine_tune(1)
    learn.export("weighted.pkl")
