"""After a Kaggle notebook for Prostate Cancer Grade Assessment."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    splitter=RandomSplitter(),
    get_x=ColReader(0, pref=Path("data/table/train")),
    get_y=ColReader(1),
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(),
).dataloaders(pd.read_csv("data/table/train.csv")[["file", "colour", "score"]], bs=6)
dls.show_batch()
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1)
    errors = ClassificationInterpretation.from_learner(learn)
    errors.plot_confusion_matrix()
    errors.plot_top_losses(k=4)
