"""After github.com/sorobh/pet-breed-classifier, train.py."""

from fastai.vision.all import *

root = Path("data/pets")
dls = ImageDataLoaders.from_name_re(
    root,
    get_image_files(root / "images"),
    pat=r"^(\w+)_\d+",
    bs=6,
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
)
learn = vision_learner(dls, models.resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(1)
    learn.path = Path(".")
    learn.export()
