"""After github.com/neptune-ai/neptune-fastai, examples/vision_classification.py."""

from fastai.basics import error_rate
from fastai.vision.all import Callback, ImageDataLoaders, Path, Resize, cnn_learner, get_image_files, resnet18


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.smooth_loss)


def has_capital(name):
    return name[0].isupper()


folder = Path("data/pets/images")
some = list(get_image_files(folder))[:20]
dls = ImageDataLoaders.from_name_func(
    folder, some, valid_pct=0.2, seed=42, label_func=has_capital, item_tfms=Resize(32), bs=8
)
learn = cnn_learner(dls, resnet18, metrics=error_rate, cbs=[Tracker()], pretrained=False)


def train(learn):
    learn.fit_one_cycle(1)
    learn.fine_tune(1)
    learn.fit(1)
