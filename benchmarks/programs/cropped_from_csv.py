"""After a script on GitHub, with German comments, that classifies cropped photos listed in a CSV file."""

from fastai.vision.all import *

root = Path.cwd()
pd.read_csv("data/table/train.csv")[["file", "label"]].to_csv("data/crops.csv", index=False)
dls = ImageDataLoaders.from_csv(
    path=root,
    csv_fname=root / "data/crops.csv",
    folder=root / "data/table/train",
    valid_pct=0.2,
    item_tfms=Resize(32),
    bs=6,
)
learn = vision_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2)
    learn.export(root / "crops.pkl")
