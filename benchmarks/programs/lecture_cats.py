"""After github.com/praivesi/dreAIm, deepLearningForCoders/lecture_2.py."""

from fastai.vision.all import *


def has_capital(name):
    return name[0].isupper()


photos = get_image_files("data/pets/images")
dls = ImageDataLoaders.from_name_func(".", photos, has_capital, valid_pct=0.2, seed=42, item_tfms=Resize(32), bs=8)
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.export("cats.pkl")
