"""After a Kaggle notebook for the Malaria Cell Images data set."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=RandomSplitter(),
    item_tfms=Resize(32),
    batch_tfms=Normalize.from_stats(*imagenet_stats),
).dataloaders(Path("data/pair"), bs=6)
dls.show_batch(max_n=4)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(2)
    learn.show_results(max_n=4)
    return Interpretation.from_learner(learn)
