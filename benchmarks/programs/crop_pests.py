"""After github.com/Abhi1510ux/Agri-AI, pest_model/train_model.py."""

from fastai.vision.all import *

pests = ImageDataLoaders.from_folder(Path("data/shapes"), valid_pct=0.2, item_tfms=Resize(32), bs=6)
learn = vision_learner(pests, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.export("pests.pkl")
