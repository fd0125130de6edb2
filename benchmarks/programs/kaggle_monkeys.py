"""After a Kaggle notebook for the 10 Monkey Species data set."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(train_name="train", valid_name="valid"),
    get_y=parent_label,
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32),
).dataloaders(source=Path("data/pair"), bs=6)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1)
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix(figsize=(4, 4))
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(1e-5, 3e-4))
    errors = ClassificationInterpretation.from_learner(learn)
    errors.plot_confusion_matrix(figsize=(4, 4))
    learn.show_results(max_n=4, figsize=(6, 4))
    errors.plot_top_losses(k=4, figsize=(6, 4))
