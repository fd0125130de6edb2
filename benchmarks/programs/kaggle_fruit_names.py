"""After a Kaggle notebook for Fruits 360 that merges the numbered varieties of each fruit."""

from fastai.vision.all import *


def fruit_of(file):
    return re.search(r"([a-z]+)( \d)?$", str(Path(file).parent))[1]


dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=fruit_of,
    splitter=RandomSplitter(seed=42, valid_pct=0.2),
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(),
).dataloaders(Path("data/split"), bs=6)
dls.show_batch()
dls.show_batch(unique=True)
learn = cnn_learner(dls, resnet18, metrics=[error_rate, accuracy])


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(epochs=2, freeze_epochs=1, base_lr=1e-2)
    learn.show_results()
    return [learn.predict(file)[0] for file in get_image_files("data/split/test")[:3]]
