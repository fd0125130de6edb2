"""After github.com/huangyingw/fastai_fastbook, exercise/cnn_learner.py."""

from fastai.vision.all import *

digits = ImageDataLoaders.from_folder(Path("data/digits"), bs=6)
learn = cnn_learner(digits, resnet18, metrics=accuracy, loss_func=F.cross_entropy, pretrained=False)


def train(learn):
    learn.fit_one_cycle(1, 0.1)
