"""After github.com/knlkshyp/bike_or_car, bike_or_car.py."""

from fastai.vision.all import *

root = Path("data/shapes")
for kind in ("cross", "disc"):
    resize_images(root / kind, max_size=40, dest=root / kind)

vehicles = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.2, seed=42),
    get_y=parent_label,
    item_tfms=[Resize(32)],
    batch_tfms=[Flip(), Rotate(10), Zoom(0.1)],
)
learn = vision_learner(vehicles.dataloaders(root, bs=6), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.validate()
    learn.save("vehicles")
