"""After github.com/MohamedKiouaz/fps_highlights, ml.py."""

from pathlib import Path

from fastai.metrics import RocAucBinary, accuracy
from fastai.vision.augment import RandomResizedCrop, Resize
from fastai.vision.data import ImageDataLoaders
from fastai.vision.learner import vision_learner
from fastai.vision.models import resnet18

root = Path("data/digits")
(root / "models").mkdir()
dls = ImageDataLoaders.from_folder(root, train="train", valid="valid", bs=6)
dls.add_tfms(Resize((32, 32), method="squish"), "after_item")
dls.add_tfms(RandomResizedCrop((32, 32), min_scale=0.9), "after_item")
learn = vision_learner(dls, resnet18, bn_final=True, model_dir="models", metrics=[accuracy, RocAucBinary()])
if (root / "models/latest.pth").exists():
    learn = learn.load("latest")


def train(learn):
    (root / "models/summary.txt").write_text(learn.summary())
    learn.show_results()
    for _ in range(2):
        learn.fit(1)
        print(learn.epoch)
        learn.save("latest")
