"""After github.com/kelcharge/FastAI-Asteroids, training.py."""

from datetime import datetime

from fastai.vision.all import *


def key_pressed(screenshot):
    return screenshot.parent.name


def stamp():
    return f"{datetime.now():%Y%m%d%H%M%S}"


root = Path("data/digits")
dls = ImageDataLoaders.from_path_func(root, get_image_files(root), key_pressed, bs=6, num_workers=0)
learn = vision_learner(dls, resnet18, metrics=accuracy)
if os.path.isfile("earlier.pth"):
    learn.load("earlier")


def train(learn):
    stop = EarlyStoppingCallback(monitor="accuracy", min_delta=0.01, patience=5)
    learn.fine_tune(2, base_lr=1e-2, cbs=[SaveModelCallback(fname=f"{stamp()}-best"), stop])
    learn.export(f"{stamp()}.pkl")
