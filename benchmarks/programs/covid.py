"""After github.com/DeatoGit/DetectingCovid, src/train_fastai.py."""

from fastai.vision.all import *

scans = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=RandomSplitter(0.34, seed=42),
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(mult=1.0),
)
dls = scans.dataloaders(Path("data/pair").resolve(), bs=8, num_workers=0)
dls.show_batch(max_n=2)
learn = vision_learner(dls, resnet18, metrics=[accuracy, RocAucBinary()])


def train(learn):
    learn.fine_tune(2)
    learn.export(Path.cwd() / "export.pkl")
