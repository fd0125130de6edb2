"""After github.com/abhishek193/sample, fast.py."""

from fastai.vision.all import *


def starts_with_d(name):
    return name[0] == "d"


folder = os.getcwd() + "/data/pets/images"
names = os.listdir(folder)
os.chdir(folder)
dls = ImageDataLoaders.from_path_func(folder, names, starts_with_d, item_tfms=Resize(32), bs=6)
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    return learn
