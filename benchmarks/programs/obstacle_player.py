"""After github.com/ClarityCoders/Fall-Guys-AI, training.py."""

import cv2
from fastai.vision.all import *


def key_pressed(screenshot):
    return screenshot.parent.name


root = Path("data/digits")
dls = ImageDataLoaders.from_path_func(root, get_image_files(root), key_pressed, bs=6, num_workers=0)
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2, base_lr=1e-2)
    learn.export()
    screen = cv2.imread("data/table/test/t0.jpg", cv2.IMREAD_GRAYSCALE)
    return learn.predict(cv2.resize(cv2.Canny(screen, 200, 300), (32, 32)))
