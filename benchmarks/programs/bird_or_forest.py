"""After github.com/AlessioBorzi/Is_it_a_bird-, train.py."""

from fastai.vision.all import *

scenes = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.2, seed=42),
    get_y=parent_label,
    item_tfms=[Resize(32, method="squish")],
)
learn = vision_learner(scenes.dataloaders(Path("data/pair"), bs=6), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    for name in ("t0", "t1"):
        verdict, _, chances = learn.predict(PILImage.create(f"data/table/test/{name}.jpg"))
        print(verdict, f"{chances[0]:.4f}")
