"""After github.com/anastasia-spb/OoDTool, tool/core/model_wrappers/models/timm_resnet/finetune.py."""

import pandas as pd
import torch
from fastai.vision.all import ImageDataLoaders, Resize, accuracy, vision_learner

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
names = ["cross", "disc", "square"]
table = pd.read_csv("data/table/train.csv")
table["label"] = table["label"].map(names.index)
dls = ImageDataLoaders.from_df(
    table,
    path="data/table/train",
    fn_col="file",
    valid_col="is_valid",
    bs=8,
    label_col="label",
    item_tfms=Resize(32),
    device=device,
)
learn = vision_learner(dls, "densenet121", pretrained=False, n_out=len(names), metrics=accuracy)


def train(learn):
    learn.fine_tune(1)
    learn.save("tuned")
