"""After github.com/AravindRagav1010/RPI-Incentivebasedgarbagemanagement, Model.py."""

import joblib
from fastai.vision.all import *

kinds = os.listdir("data/shapes")
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=RandomSplitter(0.2, seed=0),
    item_tfms=[Resize(32, method="squish")],
)
dls = block.dataloaders("data/shapes", bs=6)
learn = vision_learner(dls, resnet18, normalize=True, n_out=len(kinds), lr=0.003, loss_func=FocalLossFlat())


def train(learn):
    learn.fine_tune(1, base_lr=0.001)
    kind, _, probabilities = learn.predict(PILImage.create("data/table/test/t0.jpg"))
    print(kind, probabilities)
    joblib.dump(learn, "learner.sav")
