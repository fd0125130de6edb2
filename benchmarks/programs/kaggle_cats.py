"""After github.com/motloch/cat_dog, train/train.py."""

from fastai.vision.all import *


def has_capital(name):
    return name[0].isupper()


folder = Path("data/pets/images")
dls = ImageDataLoaders.from_name_func(
    folder, get_image_files(folder), has_capital, valid_pct=0.2, seed=42, item_tfms=Resize(32), bs=6
)
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    learn.export(os.path.abspath("cats.pkl"))
