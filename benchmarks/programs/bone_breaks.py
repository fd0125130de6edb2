"""After github.com/MrP539/Bone_Break_Classification_with_fastAI, training_img_classification_model.py."""

import fastai.vision.all as fv
import matplotlib.pyplot as plt
import pandas as pd
import torch

fractures = fv.DataBlock(
    blocks=(fv.ImageBlock, fv.CategoryBlock),
    get_items=fv.get_image_files,
    get_y=fv.parent_label,
    splitter=fv.RandomSplitter(0.2, seed=42),
    item_tfms=fv.RandomResizedCrop(32, min_scale=0.5),
    batch_tfms=fv.aug_transforms(),
)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
dls = fractures.dataloaders("data/shapes", device=device, num_workers=0, bs=6, shuffle=True)
logger = fv.CSVLogger("epochs.csv")
learn = fv.vision_learner(dls=dls, arch=fv.resnet18, metrics=[fv.error_rate, fv.accuracy], cbs=logger)


def train(learn):
    learn.fine_tune(epochs=1, freeze_epochs=1, base_lr=3e-3)
    learn.remove_cb(logger)
    learn.export("fractures.pkl")
    history = pd.read_csv(learn.path / "epochs.csv")
    for columns in (["train_loss", "valid_loss"], ["error_rate"], ["accuracy"]):
        history.plot(x="epoch", y=columns, marker="x")
        plt.show()
