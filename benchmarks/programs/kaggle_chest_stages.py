"""After a Kaggle notebook for the Chest X-Ray Images (Pneumonia) data set, which validates on its test folder."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(train_name="train", valid_name="test"),
    get_y=parent_label,
    item_tfms=Resize(40),
    batch_tfms=[*aug_transforms(size=32), Normalize.from_stats(*imagenet_stats)],
).dataloaders(source=Path("data/split"), bs=6)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=accuracy).to_fp16()


def train(learn):
    learn.fit_one_cycle(1)
    learn.show_results()
    errors = ClassificationInterpretation.from_learner(learn)
    errors.plot_confusion_matrix()
    errors.plot_top_losses(k=4, figsize=(6, 4))
    learn.save("head")
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(1e-6, 3e-4))
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix()
