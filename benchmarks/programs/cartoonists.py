"""After github.com/yuval-gabay/fastai_projecy_cartoonists, training_data.py."""

from fastai.vision.all import *

drawings = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.2, seed=42),
    get_y=parent_label,
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32, min_scale=0.6, max_warp=0.2, max_rotate=25.0),
)
dls = drawings.dataloaders(Path("data/shapes"), bs=6)
print(len(dls.train_ds), len(dls.valid_ds))
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.export("styles.pkl")
    loss, wrong = learn.validate()
    print(f"{loss:.4f} {wrong:.4f} {1 - wrong:.4f}")
