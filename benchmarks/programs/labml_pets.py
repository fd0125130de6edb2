"""After github.com/labmlai/labml, samples/fastai/pets.py."""

from contextlib import contextmanager

from fastai.vision.all import Callback, ImageDataLoaders, Resize, cnn_learner, error_rate, get_image_files, resnet18


class Tracker(Callback):
    def after_batch(self):
        print(self.training, self.loss)


@contextmanager
def experiment(name, settings):
    print(name, settings)
    yield
    print(name, "is done")


def has_capital(name):
    return name[0].isupper()


folder = "data/pets/images"
dls = ImageDataLoaders.from_name_func(
    folder, get_image_files(folder), valid_pct=0.2, seed=42, label_func=has_capital, item_tfms=Resize(32), bs=6
)
learn = cnn_learner(dls, resnet18, metrics=error_rate, cbs=Tracker())


def train(learn):
    with experiment("pets", {"lr": learn.lr, "batch size": learn.dls.bs}):
        learn.fine_tune(2)
