"""After github.com/GoodestUsername/fastai_experimentation, project/computer_vision/main.py."""

from pathlib import Path

from fastai.vision.all import ImageDataLoaders, Resize, aug_transforms, error_rate, get_image_files, vision_learner
from torchvision.models import resnet18


def initial(name):
    return name[0].upper()


store = Path("./models")
store.mkdir()
dls = ImageDataLoaders.from_name_func(
    store,
    get_image_files("data/pets/images"),
    valid_pct=0.2,
    seed=42,
    label_func=initial,
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
    num_workers=0,
    bs=6,
)
learn = vision_learner(dls, resnet18, metrics=error_rate, model_dir=store)


def train(learn):
    learn.fine_tune(1)
    learn.export("pets.pkl")
