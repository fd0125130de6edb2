"""After github.com/allegroai/clearml, examples/frameworks/fastai/fastai_with_tensorboard_example.py."""

from fastai.callback.tensorboard import TensorBoardCallback
from fastai.vision.all import ImageDataLoaders, Path, Resize, error_rate, get_image_files, resnet18, vision_learner


def has_capital(name):
    return name[0].isupper()


root = Path("data/pets")
photos = get_image_files(root / "images")
dls = ImageDataLoaders.from_name_func(root, photos, has_capital, item_tfms=Resize(32), num_workers=0, bs=6)
dls.show_batch()
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1, cbs=[TensorBoardCallback()])
    learn.show_results()
